#include "translator/analysis/indexed_pointers.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

/// What is done with a pointer that may take it past one element.
struct Stepping {
  std::uint64_t bytes;  ///< The size of an element, or the length of a bulk operation.
  bool isBulk;          ///< `memcpy` or one of its kin.

  auto operator<=>(const Stepping&) const = default;
};

/// One step of a trace: the pointer that `loads` loads starting at `value` would yield is stepped.
struct Lead {
  llvm::Value* value;
  unsigned loads;
  Stepping stepping;
  /// The trace has been through the user's code. A container's dealings with its own storage have not.
  bool isUsers;
  /// The calls whose result the trace has followed, so that it leaves a shared helper the way it came in.
  std::vector<llvm::CallBase*> calls;

  auto operator<=>(const Lead&) const = default;
};

class Tracer {
 public:
  Tracer(const FieldMarks& marks, const format::Catalog& catalog) : marks_(marks), catalog_(catalog) {}

  void trace(llvm::Value* pointer, Stepping stepping, const llvm::Function& function) {
    follow({pointer, 0, stepping, !isLibrary(function), {}}, pointer, 0);
    while (!pending_.empty()) step(pending_.pop_back_val());
  }

  IndexedPointers found;

 private:
  static constexpr unsigned mostLoads = 3;
  static constexpr std::size_t mostCalls = 8;

  void follow(Lead lead, llvm::Value* value, unsigned loads) {
    const bool mayHoldPointer = value->getType()->isPointerTy() || value->getType()->isAggregateType();
    if (loads > mostLoads || !mayHoldPointer || isVtableLoad(*value)) return;
    lead.value = value;
    lead.loads = loads;
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value))
      lead.isUsers |= !isLibrary(*instruction->getFunction());
    if (seen_.insert(lead).second) pending_.push_back(std::move(lead));
  }

  void step(const Lead& lead) {
    if (const llvm::StringRef label = FieldMarks::labelOf(*lead.value); !label.empty()) {
      if (lead.loads > 0) reachMember(lead, label);
    } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(lead.value)) {
      follow(lead, load->getPointerOperand(), lead.loads + 1);
    } else if (auto* element = llvm::dyn_cast<llvm::GEPOperator>(lead.value)) {
      if (lead.loads == 1 && element->getName().starts_with("memptr.offset")) reachAnyMember(lead);
      // The address of a member is a new pointer: stepping it stays inside the object.
      if (lead.loads > 0 || element->getNumIndices() == 1) follow(lead, element->getPointerOperand(), lead.loads);
    } else if (llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::ExtractValueInst, llvm::InsertValueInst>(lead.value)) {
      for (llvm::Value* choice : llvm::cast<llvm::User>(lead.value)->operand_values()) follow(lead, choice, lead.loads);
    } else if (auto* parameter = llvm::dyn_cast<llvm::Argument>(lead.value)) {
      leaveFunction(lead, *parameter);
    } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(lead.value)) {
      enterFunction(lead, *call);
    } else if (lead.loads > 0) {
      const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(lead.value);
      if (variable && (travels(*variable) || lead.loads > 1)) noteUnnamed(lead);
      if (llvm::isa<llvm::AllocaInst>(lead.value)) followStores(lead, *lead.value);
    }
  }

  void reachMember(const Lead& lead, llvm::StringRef label) {
    const std::optional<format::FieldId> id = marks_.field(label);
    // The mark of a reference is on what it refers to, which may be any pointer.
    if (lead.loads > 1 || (id && typeOf(*id).kind != format::Kind::Pointer)) return noteUnnamed(lead);
    if (id && stepsElementsOf(typeOf(*id), lead.stepping)) found.fields.insert(*id);

    // What the kernel stores in the member, say in a local span, is indexed as well.
    for (llvm::CallBase* access : marks_.accesses(label)) followStores({access, 1, lead.stepping, false, {}}, *access);
  }

  /// Through a pointer to a member.
  void reachAnyMember(const Lead& lead) {
    for (const format::FieldId id : marks_.usedFields())
      if (typeOf(id).kind == format::Kind::Pointer && stepsElementsOf(typeOf(id), lead.stepping))
        found.fields.insert(id);
  }

  const format::Type& typeOf(format::FieldId id) const {
    return catalog_.types[catalog_.types[id.type].fields[id.index].type];
  }

  /// Converting to a base class is arithmetic too, but in bytes.
  bool stepsElementsOf(const format::Type& pointer, Stepping stepping) const {
    if (pointer.element == format::none) return true;
    const format::Type& element = catalog_.types[pointer.element];
    if (stepping.isBulk) return stepping.bytes > element.size;
    return element.kind != format::Kind::Record || element.size == stepping.bytes;
  }

  void noteUnnamed(const Lead& lead) {
    if (lead.isUsers) found.sizes.insert(lead.stepping.isBulk ? 1 : lead.stepping.bytes);
  }

  void followStores(const Lead& lead, llvm::Value& address) {
    for (llvm::User* user : address.users()) {
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user); store && store->getPointerOperand() == &address)
        follow(lead, store->getValueOperand(), lead.loads - 1);
      if (llvm::isa<llvm::GetElementPtrInst>(user)) followStores(lead, *user);
    }
  }

  void enterFunction(Lead lead, llvm::CallBase& call) {
    llvm::Function* callee = call.getCalledFunction();
    if (!callee || call.returnDoesNotAlias() || callee->getName().starts_with("_Zn")) return;  // A new array.
    if (lead.calls.size() == mostCalls) lead.calls.clear();  // Leaving by every call is safe, and ends a recursion.
    lead.calls.push_back(&call);
    for (llvm::ReturnInst* exit : instructionsIn<llvm::ReturnInst>(*callee))
      follow(lead, exit->getReturnValue(), lead.loads);
  }

  void leaveFunction(Lead lead, llvm::Argument& parameter) {
    if (lead.calls.empty()) {
      for (llvm::CallBase* call : callsOf(parameter.getParent()))
        follow(lead, call->getArgOperand(parameter.getArgNo()), lead.loads);
      return;
    }
    llvm::Value* argument = lead.calls.back()->getArgOperand(parameter.getArgNo());
    lead.calls.pop_back();
    follow(lead, argument, lead.loads);
  }

  const FieldMarks& marks_;
  const format::Catalog& catalog_;
  llvm::SmallVector<Lead, 0> pending_;
  std::set<Lead> seen_;
};

bool isZero(const llvm::Value* index) { return llvm::PatternMatch::match(index, llvm::PatternMatch::m_Zero()); }

}  // namespace

IndexedPointers findIndexedPointers(llvm::Module& module, const FieldMarks& marks, const format::Catalog& catalog) {
  Tracer tracer(marks, catalog);
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
        if (element->getNumIndices() == 0 || isZero(element->getOperand(1))) continue;
        if (element->getOperand(1)->getName().starts_with("vbase.offset")) continue;
        const std::uint64_t stride = module.getDataLayout().getTypeAllocSize(element->getSourceElementType());
        tracer.trace(element->getPointerOperand(), {stride, false}, function);
      } else if (auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
        if (bulk->hasMetadata(llvm::LLVMContext::MD_tbaa_struct)) continue;  // Clang's copy of one object.
        const auto* length = llvm::dyn_cast<llvm::ConstantInt>(bulk->getLength());
        const std::uint64_t bytes = length ? length->getZExtValue() : std::numeric_limits<std::uint64_t>::max();
        for (llvm::Value* pointer : bulk->args()) tracer.trace(pointer, {bytes, true}, function);
      }
    }
  }
  return std::move(tracer.found);
}

}  // namespace rhizome::translator
