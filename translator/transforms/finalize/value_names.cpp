// A value is named after its operands if they have names, else after its use, and else after its operation.
#include "translator/transforms/finalize/value_names.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

/// A longer name would hide more than it tells.
constexpr std::size_t longestDerivedName = 28;

/// How an operation reads between the names of its operands, and by itself.
struct OperationWords {
  llvm::StringRef between;
  llvm::StringRef alone;
};

OperationWords wordsFor(const llvm::Instruction& instruction) {
  using Op = llvm::Instruction;
  switch (instruction.getOpcode()) {
    case Op::Add:
    case Op::FAdd: return {"plus", "sum"};
    case Op::Sub:
    case Op::FSub: return {"minus", "difference"};
    case Op::Mul:
    case Op::FMul: return {"times", "product"};
    case Op::SDiv:
    case Op::UDiv:
    case Op::FDiv: return {"over", "quotient"};
    case Op::SRem:
    case Op::URem:
    case Op::FRem: return {"mod", "rest"};
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return {"", "shifted"};
    case Op::And:
    case Op::Or:
    case Op::Xor: return {"", instruction.getType()->isIntegerTy(1) ? "condition" : "bits"};
    case Op::ICmp:
    case Op::FCmp: return {"", "condition"};
    case Op::Alloca: return {"", "temporary"};
    case Op::AtomicRMW:
    case Op::AtomicCmpXchg: return {"", "previous"};
    case Op::Call: return {"", "result"};
    default: return {"", instruction.getType()->isPointerTy() ? "address" : "value"};
  }
}

llvm::StringRef typeWord(const llvm::Type& type) {
  if (type.isFloatingPointTy()) return type.isFloatTy() ? "float" : "double";
  if (!type.isIntegerTy()) return "";
  const unsigned bits = type.getIntegerBitWidth();
  return bits == 1 ? "bool" : bits == 8 ? "byte" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
}

class ValueNamer {
 public:
  void run(llvm::Function& function) {
    std::vector<llvm::Instruction*> pending;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function))
      for (llvm::Instruction& instruction : *block)
        if (!instruction.getType()->isVoidTy() && nameOf(instruction).empty()) pending.push_back(&instruction);

    // The second round sees the values that reach a loop's phis over its back edge.
    for (int round = 0; round < 2; ++round) {
      for (llvm::Instruction* instruction : pending) {
        if (derived_.contains(instruction)) continue;
        std::string name = fromOperands(*instruction);
        if (name.empty() || name.size() > longestDerivedName) name = fromUse(*instruction);
        if (!name.empty() && name.size() <= longestDerivedName) derived_[instruction] = name;
      }
    }

    // LLVM appends a number to a name that is taken. The dot lets the emitter drop that, and do its own numbering.
    for (llvm::Instruction* instruction : pending) {
      std::string name = derived_.lookup(instruction);
      if (name.empty() && instruction->getName().contains(partSuffix)) name = instruction->getName().split('.').first;
      // After a leading dot, the emitter prefers the name of any other value that shares the variable.
      if (name.empty()) name = "." + wordsFor(*instruction).alone.str();
      instruction->setName(name + ".");
    }
    for (llvm::Argument& parameter : function.args())
      if (!parameter.hasName()) parameter.setName("argument.");
  }

 private:
  /// The name that means something to the user; empty if there is none yet.
  std::string nameOf(const llvm::Value& value) const {
    if (const auto derived = derived_.find(&value); derived != derived_.end()) return derived->second;
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&value);
        call && calleeName(*call).starts_with(argumentPrefix))
      return calleeName(*call).rsplit('.').second.str();
    const llvm::StringRef name = value.getName();
    const bool isUsers =
        name.contains(variableSuffix) || name.contains(memberSuffix) || llvm::isa<llvm::Argument>(value);
    if (name.contains(partSuffix) || (!isUsers && clang_names::isTemporaryName(name))) return "";
    llvm::StringRef stem = name.split('.').first;
    if (stem.consume_front("_M_") || !isUsers) stem = stem.rtrim("0123456789");
    return stem.ltrim('_').str();
  }

  std::string nameOrNumber(const llvm::Value& value) const {
    const auto* number = llvm::dyn_cast<llvm::ConstantInt>(&value);
    return number && number->getValue().ult(1000) ? std::to_string(number->getZExtValue()) : nameOf(value);
  }

  /// `value`'s name and `word`; empty if `value` has no name.
  std::string extended(const llvm::Value& value, llvm::StringRef word) const {
    const std::string name = nameOf(value);
    return name.empty() ? "" : camelCase(name, word);
  }

  /// The name of the object that a load from `pointer` reads a part of.
  std::string objectAt(const llvm::Value& pointer) const {
    const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&pointer);
    const bool isMember = step && step->hasAllConstantIndices() && !step->getName().contains(variableSuffix);
    return nameOf(isMember ? *step->getPointerOperand() : pointer);
  }

  /// "rowBegin" and "rowCursor" both give "row".
  std::string arrayOf(const llvm::Value& pointer) const {
    const std::string name = nameOf(pointer);
    llvm::StringRef array = name;
    for (const char* suffix : {"Begin", "Data", "Cursor"}) array.consume_back(suffix);
    return array.str();
  }

  std::string fromOperands(const llvm::Instruction& instruction) const {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return ofLoad(*load);
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) return ofPhi(*phi);
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return ofCall(*call);
    if (const auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(&instruction)) return ofArithmetic(*operation);
    if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
      const std::string array = arrayOf(*step->getPointerOperand());
      return array.empty() || step->hasAllConstantIndices() ? "" : camelCase(array, "element");
    }
    if (llvm::isa<llvm::FreezeInst, llvm::PtrToIntInst, llvm::IntToPtrInst, llvm::ExtractValueInst>(instruction))
      return nameOf(*instruction.getOperand(0));
    if (llvm::isa<llvm::CastInst>(instruction))
      return extended(*instruction.getOperand(0), camelCase("as", typeWord(*instruction.getType())));
    return "";
  }

  std::string ofLoad(const llvm::LoadInst& load) const {
    const llvm::Value& address = *load.getPointerOperand();
    const std::string object = objectAt(address);
    if (load.getName().contains(partSuffix))
      return object.empty() || object == "this" ? "" : camelCase(object, load.getName().split('.').first);
    // The address of an element, a member or a variable is already named after what it points to.
    if (llvm::isa<llvm::GetElementPtrInst, llvm::GlobalVariable>(address) && !nameOf(address).empty())
      return nameOf(address);
    if (object.empty()) return "";
    return object == "self" || object == "this" ? "field" : camelCase(object, "value");
  }

  std::string ofPhi(const llvm::PHINode& phi) const {
    for (const llvm::User* user : phi.users())  // LLVM widens a counter, and the user's variable is then a cast of it.
      if (llvm::isa<llvm::CastInst>(user) && user->getName().contains(variableSuffix)) return nameOf(*user);

    const auto isOwnStep = [&](const llvm::Value* next) {
      const auto* step = llvm::dyn_cast<llvm::Instruction>(next);
      return step && (llvm::isa<llvm::GetElementPtrInst>(step) || wordsFor(*step).between == "plus") &&
             step->getOperand(0) == &phi;
    };
    if (phi.getNumIncomingValues() == 2 && llvm::any_of(phi.incoming_values(), isOwnStep)) {
      const llvm::Value& start = *phi.getIncomingValue(isOwnStep(phi.getIncomingValue(0)) ? 1 : 0);
      const auto& step = *llvm::cast<llvm::User>(phi.getIncomingValue(isOwnStep(phi.getIncomingValue(0)) ? 0 : 1));
      if (phi.getType()->isPointerTy()) return camelCase(arrayOf(start), "cursor");
      // LLVM keeps a field that a loop adds to in a register, which starts from a load of the field.
      if (start.getName().contains(memberSuffix) && !llvm::isa<llvm::Constant>(step.getOperand(1)))
        return nameOf(start);
      return llvm::isa<llvm::ConstantInt>(step.getOperand(1)) ? "counter" : "total";
    }

    std::set<std::string> names;
    for (const llvm::Value* incoming : phi.incoming_values())
      if (!llvm::isa<llvm::Constant>(incoming)) names.insert(nameOf(*incoming));
    return names.size() == 1 ? *names.begin() : "";
  }

  static std::string ofCall(const llvm::CallBase& call) {
    llvm::StringRef callee = calleeName(call);
    if (callee.consume_front("cl.get_")) return llvm::convertToCamelFromSnakeCase(callee);
    if (callee.consume_front(builtinPrefix) || callee.consume_front("support."))
      return camelCase(callee.split('.').first, "result");
    if (!call.getCalledFunction()) return "";
    const std::string qualified = sourceName(*call.getCalledFunction());
    const llvm::StringRef name = llvm::StringRef(qualified).substr(qualified.rfind(':') + 1).ltrim('_');
    const bool isIdentifier = llvm::all_of(name, [](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
    return isIdentifier ? camelCase(name, "result") : "";
  }

  std::string ofArithmetic(const llvm::BinaryOperator& operation) const {
    using namespace llvm::PatternMatch;
    // `end - begin` is a length in bytes, and dividing that by the element's size gives the container's size.
    const llvm::Value* begin = nullptr;
    const auto bytes = m_Sub(m_PtrToInt(m_Value()), m_PtrToInt(m_Value(begin)));
    if (match(&operation, bytes)) return camelCase(arrayOf(*begin), "bytes");
    if (match(&operation, m_Exact(m_BinOp(bytes, m_Constant())))) return camelCase(arrayOf(*begin), "size");

    const llvm::Value& left = *operation.getOperand(0);
    const llvm::Value& right = *operation.getOperand(1);
    const llvm::StringRef word = wordsFor(operation).between;
    if (word == "times" && &left == &right) return extended(left, "squared");
    if (const llvm::APInt* step = nullptr;
        match(&operation, m_Add(m_Value(), m_APInt(step))) && step->isNegative() && step->sgt(-1000))
      return extended(left, "minus" + std::to_string(-step->getSExtValue()));
    // A name that is itself an expression would make the result ambiguous: "aPlusBTimesC".
    const auto isCompound = [&](const llvm::Value& side) {
      return llvm::isa<llvm::BinaryOperator>(side) && derived_.contains(&side) &&
             !llvm::StringRef(nameOf(side)).ends_with("Size");
    };
    if (word.empty() || nameOrNumber(right).empty() || isCompound(left) || isCompound(right)) return "";
    return extended(left, camelCase(word, nameOrNumber(right)));
  }

  std::string fromUse(const llvm::Instruction& instruction) const {
    for (const llvm::User* user : instruction.users())
      if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
          step && step->getPointerOperand() != &instruction)
        if (const std::string array = arrayOf(*step->getPointerOperand()); !array.empty())
          return camelCase(array, step->getSourceElementType()->isIntegerTy(8) ? "offset" : "index");
    return "";
  }

  llvm::DenseMap<const llvm::Value*, std::string> derived_;
};

}  // namespace

void nameValues(llvm::Function& function) { ValueNamer().run(function); }

}  // namespace rhizome::translator
