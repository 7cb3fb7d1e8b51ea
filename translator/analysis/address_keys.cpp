// Searches the call graph below each container's lookup functions for an instruction that observes an address.
#include "translator/analysis/address_keys.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/libstdcxx.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/storage_marks.hpp"

namespace rhizome::translator {
namespace {

/// Whether `function` is library code whose result does not depend on the addresses that it handles.
bool worksByValue(const llvm::Function& function) {
  if (!isLibrary(function)) return false;
  if (!function.getName().starts_with("_Z")) return true;
  const std::string name = sourceName(function);
  return name.starts_with("rhizome::device::") || libstdcxx::ignoresAddresses(name);
}

const llvm::Value* baseOf(const llvm::Value* pointer) {
  for (;;) {
    const auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer);
    if (!step) return pointer;
    pointer = step->getPointerOperand();
  }
}

/// Whether a loop moves `pointer` through an array.
bool isCursor(const llvm::Value* pointer) {
  const auto* merged = llvm::dyn_cast<llvm::PHINode>(baseOf(pointer));
  return merged && llvm::any_of(merged->incoming_values(), [](const llvm::Value* next) {
           return baseOf(next) != next && llvm::isa<llvm::PHINode>(baseOf(next));
         });
}

bool isEquality(const llvm::User* user) {
  const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(user);
  return comparison && comparison->isEquality();
}

/// Whether this use of a pointer's integer value gives the same result after a copy. That holds for a subtraction of
/// pointers, which C++ allows only within one array, for a test of alignment, which only picks a faster path, and for
/// equality.
bool hidesAddress(const llvm::User* user) {
  namespace match = llvm::PatternMatch;
  if (match::match(user, match::m_Sub(match::m_PtrToInt(match::m_Value()), match::m_PtrToInt(match::m_Value()))))
    return clang_names::isPointerSubtraction(*user);
  const llvm::APInt* mask = nullptr;
  constexpr std::uint64_t widestLoad = 64;
  if (match::match(user, match::m_And(match::m_Value(), match::m_APInt(mask))))
    return mask->ult(widestLoad) && llvm::all_of(user->users(), isEquality);
  return isEquality(user);
}

bool readsAddress(const llvm::Instruction& instruction) {
  if (instruction.hasMetadata(llvm::LLVMContext::MD_nosanitize)) return false;  // It only serves a check.
  if (llvm::isa<llvm::PtrToIntInst>(instruction)) return !llvm::all_of(instruction.users(), hidesAddress);
  if ((storageMarkOf(instruction) & exposesObject) != 0) return !llvm::all_of(instruction.users(), isEquality);
  const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&instruction);
  if (!comparison || comparison->isEquality() || !comparison->getOperand(0)->getType()->isPointerTy()) return false;
  const llvm::Value* left = comparison->getOperand(0);
  const llvm::Value* right = comparison->getOperand(1);
  return baseOf(left) != baseOf(right) && !isCursor(left) && !isCursor(right);
}

class AddressReaders {
 public:
  explicit AddressReaders(llvm::Module& module) : module_(module) {}

  /// Whether `search` calls a comparator or hash that observes addresses. Those are among its callees that return an
  /// integer.
  bool isCalledBy(llvm::Function& search) {
    llvm::SetVector<std::pair<llvm::Function*, unsigned>> reached;  // With whether the caller ignores addresses.
    for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(search))
      if (call->getType()->isIntegerTy())
        for (llvm::Function* callee : calleesOf(*call))
          if (!callee || metadataString(*callee, keySearchMetadata) != metadataString(search, keySearchMetadata))
            reached.insert({callee, false});
    for (std::size_t next = 0; next < reached.size();) {
      const auto [function, isInsideValueCode] = reached[next++];
      if (!function) return true;
      const bool isDispatcher = function->hasFnAttribute(dispatcherAttribute);
      const bool isByValue = (isInsideValueCode && (isLibrary(*function) || isDispatcher)) || worksByValue(*function);
      if (!isByValue && !isDispatcher && readsAddresses(*function)) return true;
      for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(*function))
        for (llvm::Function* callee : calleesOf(*call))
          if (callee || !isByValue) reached.insert({callee, isByValue});
    }
    return false;
  }

 private:
  /// The functions that `call` may reach. Null stands for an unknown one.
  llvm::SmallVector<llvm::Function*> calleesOf(const llvm::CallBase& call) const {
    if (llvm::Function* callee = call.getCalledFunction()) return {callee};
    const std::optional<llvm::OperandBundleUse> signature = call.getOperandBundle(llvm::LLVMContext::OB_kcfi);
    llvm::SmallVector<llvm::Function*> callees;
    for (llvm::Function& function : module_) {
      if (function.getFunctionType() != call.getFunctionType() || !function.hasAddressTaken()) continue;
      const llvm::MDNode* own = function.getMetadata(llvm::LLVMContext::MD_kcfi_type);
      if (!signature || (own && llvm::mdconst::extract<llvm::Constant>(own->getOperand(0)) == signature->Inputs[0]))
        callees.push_back(&function);
    }
    if (callees.empty()) callees.push_back(nullptr);
    return callees;
  }

  bool readsAddresses(llvm::Function& function) {
    // Intrinsics, and the translator's own built-ins, have a dot in their names.
    if (function.isDeclaration()) return !isLibrary(function) && !function.getName().contains('.');
    const auto [known, isNew] = readers_.try_emplace(&function, false);
    if (!isNew) return known->second;
    llvm::ValueToValueMapTy copies;
    llvm::Function& promoted = *llvm::CloneFunction(&function, copies);
    runLlvmPasses(promoted, "sroa");
    known->second = llvm::any_of(llvm::instructions(promoted), readsAddress);
    promoted.eraseFromParent();
    return known->second;
  }

  llvm::Module& module_;
  std::map<const llvm::Function*, bool> readers_;
};

/// The comparator or the hash of a container; null for any other type.
const format::Type* functorOf(const format::Type& type, const format::Catalog& catalog) {
  const std::optional<unsigned> index = libstdcxx::keyFunctorArgument(type.libraryName);
  return index && *index < type.arguments.size() ? &catalog.types[type.arguments[*index].type] : nullptr;
}

/// Whether a key is or holds a raw or smart pointer. A container's own pointers do not count; its elements do.
bool holdsPointer(format::TypeId key, const format::Catalog& catalog) {
  llvm::SetVector<format::TypeId> types;
  types.insert(key);
  for (std::size_t next = 0; next < types.size();) {
    const format::Type& type = catalog.types[types[next++]];
    if (type.kind == format::Kind::Pointer || type.kind == format::Kind::FunctionPointer ||
        type.libraryName.ends_with("_ptr"))
      return true;
    if (type.element != format::none) types.insert(type.element);
    for (const format::TemplateArgument& argument : type.arguments)
      if (argument.type != format::none) types.insert(argument.type);
    if (type.libraryName.empty())
      for (const format::Field& field : type.fields) types.insert(field.type);
  }
  return false;
}

}  // namespace

std::vector<format::TypeId> findAddressKeyedTypes(llvm::Module& module, const format::Catalog& catalog,
                                                  Unsearched unsearched) {
  llvm::StringMap<llvm::SmallVector<llvm::Function*>> searches;
  for (llvm::Function& function : module)
    if (const llvm::StringRef note = metadataString(function, keySearchMetadata); !note.empty())
      searches[note].push_back(&function);

  AddressReaders readers(module);
  std::vector<format::TypeId> found;
  for (const auto& [id, type] : llvm::enumerate(catalog.types)) {
    const format::Type* functor = functorOf(type, catalog);
    if (!functor) continue;
    const auto& callers = searches[catalog.types[type.arguments[0].type].key + " " + functor->key];
    if (callers.empty() ? unsearched == Unsearched::AssumeAddressKeyed &&
                              (functor->libraryName.empty() || holdsPointer(type.arguments[0].type, catalog))
                        : llvm::any_of(callers, [&](llvm::Function* search) { return readers.isCalledBy(*search); }))
      found.push_back(id);
  }
  return found;
}

}  // namespace rhizome::translator
