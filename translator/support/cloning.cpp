// Declares all the copies first, so that definitions can refer to one another in any order.
#include "translator/support/cloning.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>

#include "translator/support/errors.hpp"

namespace rhizome::translator {
namespace {

/// Debug records may mention a global that no instruction uses, and that is therefore not copied.
class OmittedGlobals final : public llvm::ValueMaterializer {
 public:
  llvm::Value* materialize(llvm::Value* value) override {
    return llvm::isa<llvm::GlobalValue>(value) ? llvm::PoisonValue::get(value->getType()) : nullptr;
  }
};

llvm::GlobalObject* declareCopy(const llvm::GlobalValue& original, llvm::Module& module) {
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&original)) {
    llvm::Function* copy =
        llvm::Function::Create(function->getFunctionType(), function->getLinkage(), function->getName(), module);
    copy->copyAttributesFrom(function);
    return copy;
  }
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&original);
  if (!variable) throw InternalError("'" + original.getName().str() + "' is neither a function nor a variable");
  auto* copy = new llvm::GlobalVariable(module, variable->getValueType(), variable->isConstant(),
                                        variable->getLinkage(), nullptr, variable->getName(), nullptr,
                                        variable->getThreadLocalMode(), variable->getAddressSpace());
  copy->copyAttributesFrom(variable);
  return copy;
}

void defineCopy(const llvm::GlobalObject& original, llvm::GlobalObject& copy, llvm::ValueToValueMapTy& copies) {
  OmittedGlobals omitted;
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&original); function && !function->isDeclaration()) {
    for (auto [before, after] : llvm::zip(function->args(), llvm::cast<llvm::Function>(copy).args())) {
      after.setName(before.getName());
      copies[&before] = &after;
    }
    llvm::SmallVector<llvm::ReturnInst*> returns;
    llvm::CloneFunctionInto(&llvm::cast<llvm::Function>(copy), function, copies,
                            llvm::CloneFunctionChangeType::ClonedModule, returns, "", nullptr, nullptr, &omitted);
    return;
  }
  llvm::ValueMapper mapper(copies, llvm::RF_None, nullptr, &omitted);
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>> attachments;
  original.getAllMetadata(attachments);
  for (const auto& [kind, node] : attachments) copy.addMetadata(kind, *mapper.mapMDNode(*node));
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&original); variable && variable->hasInitializer())
    llvm::cast<llvm::GlobalVariable>(copy).setInitializer(mapper.mapConstant(*variable->getInitializer()));
}

}  // namespace

std::unique_ptr<llvm::Module> cloneGlobals(const llvm::Module& source,
                                           const llvm::SetVector<llvm::GlobalValue*>& globals,
                                           llvm::ValueToValueMapTy& copies) {
  auto module = std::make_unique<llvm::Module>(source.getModuleIdentifier(), source.getContext());
  module->setDataLayout(source.getDataLayout());
  module->setTargetTriple(source.getTargetTriple());
  module->IsNewDbgInfoFormat = source.IsNewDbgInfoFormat;

  std::vector<std::pair<const llvm::GlobalObject*, llvm::GlobalObject*>> declared;
  for (const llvm::GlobalValue& original : source.global_values()) {
    if (!globals.contains(const_cast<llvm::GlobalValue*>(&original))) continue;
    llvm::GlobalObject* copy = declareCopy(original, *module);
    copies[&original] = copy;
    declared.emplace_back(llvm::cast<llvm::GlobalObject>(&original), copy);
  }
  for (const auto& [original, copy] : declared) defineCopy(*original, *copy, copies);

  OmittedGlobals omitted;
  for (const llvm::NamedMDNode& list : source.named_metadata())
    for (const llvm::MDNode* node : list.operands())
      module->getOrInsertNamedMetadata(list.getName())
          ->addOperand(llvm::MapMetadata(node, copies, llvm::RF_None, nullptr, &omitted));
  return module;
}

std::string toBitcode(const llvm::Module& module) {
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  return bitcode;
}

std::unique_ptr<llvm::Module> fromBitcode(llvm::StringRef bitcode, llvm::LLVMContext& context) {
  llvm::Expected<std::unique_ptr<llvm::Module>> module = llvm::parseBitcodeFile({bitcode, "bitcode"}, context);
  if (!module) throw InternalError("unreadable bitcode: " + llvm::toString(module.takeError()));
  return std::move(*module);
}

std::string canonicalBitcode(const llvm::Module& module) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> copy = fromBitcode(toBitcode(module), context);
  copy->getFunctionList().sort(
      [](const llvm::Function& left, const llvm::Function& right) { return left.getName() < right.getName(); });
  for (llvm::GlobalVariable& variable : copy->globals())
    if (variable.hasPrivateLinkage()) variable.setName("");
  for (llvm::StructType* type : copy->getIdentifiedStructTypes()) type->setName("");
  return toBitcode(*copy);
}

}  // namespace rhizome::translator
