// Builds fault sites, and gives each distinct reason and position one entry in the catalog.
#include "translator/support/fault_sites.hpp"

#include "format/heap.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

constexpr std::size_t faultValueCount = std::extent_v<decltype(format::FaultRecord::values)>;

llvm::Function* declareFault(llvm::Module& module) {
  if (llvm::Function* declared = module.getFunction(faultName)) return declared;
  llvm::IRBuilder<> types(module.getContext());
  llvm::SmallVector<llvm::Type*> parameters(2, types.getInt32Ty());
  parameters.append(faultValueCount, types.getInt64Ty());
  llvm::Function* fault = llvm::Function::Create(llvm::FunctionType::get(types.getVoidTy(), parameters, false),
                                                 llvm::GlobalValue::ExternalLinkage, faultName, module);
  fault->setDoesNotReturn();
  fault->setDoesNotThrow();
  fault->setOnlyAccessesInaccessibleMemory();
  fault->addFnAttr(llvm::Attribute::Cold);
  return fault;
}

}  // namespace

std::uint32_t FaultSites::numberOf(const format::Reason& reason) {
  const auto [entry, isNew] =
      reasons_.try_emplace({reason.kind, reason.message + reason.exceptionType}, catalog_.reasons.size());
  if (isNew) catalog_.reasons.push_back(reason);
  return entry->second;
}

void FaultSites::record(llvm::IRBuilderBase& builder, const format::Reason& reason, llvm::Value* position) {
  llvm::SmallVector<llvm::Value*> arguments{builder.getInt32(numberOf(reason)), position};
  arguments.append(faultValueCount, builder.getInt64(0));
  builder.CreateCall(&supportFunction(*builder.GetInsertBlock()->getModule(), "support.recordFault"), arguments);
}

llvm::CallInst* FaultSites::raise(llvm::IRBuilderBase& builder, const format::Reason& reason,
                                  llvm::ArrayRef<llvm::Value*> values) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::SmallVector<llvm::Value*> arguments{builder.getInt32(numberOf(reason)),
                                            position(module, builder.getCurrentDebugLocation())};
  for (llvm::Value* value : values)
    arguments.push_back(value->getType()->isPointerTy() ? builder.CreatePtrToInt(value, builder.getInt64Ty())
                                                        : builder.CreateSExtOrTrunc(value, builder.getInt64Ty()));
  arguments.resize(2 + faultValueCount, builder.getInt64(0));
  llvm::CallInst* fault = builder.CreateCall(declareFault(module), arguments);
  builder.CreateUnreachable();
  return fault;
}

llvm::CallInst* FaultSites::replace(llvm::Instruction& instruction, const format::Reason& reason,
                                    llvm::ArrayRef<llvm::Value*> values) {
  llvm::IRBuilder<> builder(&instruction);
  llvm::CallInst* fault = raise(builder, reason, values);
  fault->getNextNode()->eraseFromParent();  // The next call puts in its own `unreachable`.
  llvm::changeToUnreachable(&instruction);
  return fault;
}

llvm::CallInst* FaultSites::guard(llvm::Instruction& instruction, llvm::Value* condition, const format::Reason& reason,
                                  llvm::ArrayRef<llvm::Value*> values) {
  return replace(*llvm::SplitBlockAndInsertIfThen(condition, &instruction, true), reason, values);
}

llvm::ConstantInt* FaultSites::position(llvm::Module& module, const llvm::DILocation* location) {
  llvm::IRBuilder<> constants(module.getContext());
  location = innermostIn(userFiles_, location);
  if (!location) return constants.getInt32(format::none);

  // Code that the compiler wrote, or merged from several lines, has line 0.
  const unsigned line = location->getLine() ? location->getLine() : location->getScope()->getSubprogram()->getLine();
  const std::string file = location->getFilename().str();
  const auto [entry, isNew] = positions_.try_emplace({file, line}, catalog_.positions.size());
  if (isNew) catalog_.positions.push_back({file, line});
  return constants.getInt32(entry->second);
}

bool FaultSites::isOfKind(const llvm::CallBase& site, format::Reason::Kind kind) const {
  const auto* reason = llvm::dyn_cast<llvm::ConstantInt>(site.getArgOperand(0));
  return reason && reason->getZExtValue() < catalog_.reasons.size() &&
         catalog_.reasons[reason->getZExtValue()].kind == kind;
}

void FaultSites::addUserCode(const llvm::Function& function) {
  if (const llvm::DISubprogram* source = function.getSubprogram()) userFiles_.insert(source->getFilename());
}

format::Reason hostOnlyReason(const llvm::Twine& message) {
  return {format::Reason::Kind::HostOnly, message.str(), ""};
}

format::Reason faultReason(const llvm::Twine& message) { return {format::Reason::Kind::Fault, message.str(), ""}; }

}  // namespace rhizome::translator
