// Builds fault sites, and gives each distinct reason and position one entry in the catalog.
#include "translator/support/fault_sites.hpp"

#include <llvm/Support/Regex.h>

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

std::uint32_t FaultSites::indexOf(const llvm::DILocation* location, bool hasCallers) {
  location = innermostIn(userFiles_, location);
  if (!location) return format::none;
  const llvm::DISubprogram& function = *location->getScope()->getSubprogram();
  // Code that the compiler wrote, or merged from several lines, has line 0.
  const format::Position position{
      .file = location->getFilename().str(),
      .line = location->getLine() ? location->getLine() : function.getLine(),
      .function = (function.getLinkageName().empty() ? function.getName() : function.getLinkageName()).str(),
      .caller = hasCallers ? indexOf(location->getInlinedAt(), hasCallers) : format::none};
  const auto [entry, isNew] = positions_.try_emplace({position.file, position.line, position.function, position.caller},
                                                     catalog_.positions.size());
  if (isNew) catalog_.positions.push_back(position);
  return entry->second;
}

llvm::ConstantInt* FaultSites::position(llvm::Module& module, const llvm::DILocation* location) {
  return llvm::IRBuilder<>(module.getContext()).getInt32(indexOf(location, isSanitized(module)));
}

void FaultSites::addInlinedCallers(llvm::CallBase& site) {
  const auto* before = llvm::dyn_cast<llvm::ConstantInt>(site.getArgOperand(faultPositionOperand));
  if (before &&
      (before->getZExtValue() == format::none || before->getZExtValue() == indexOf(site.getDebugLoc(), false)))
    site.setArgOperand(faultPositionOperand, position(*site.getModule(), site.getDebugLoc()));
}

bool FaultSites::isOfKind(const llvm::CallBase& site, format::Reason::Kind kind) const {
  const auto* reason = llvm::dyn_cast<llvm::ConstantInt>(site.getArgOperand(0));
  return reason && reason->getZExtValue() < catalog_.reasons.size() &&
         catalog_.reasons[reason->getZExtValue()].kind == kind;
}

void FaultSites::addUserCode(const llvm::Function& function) {
  llvm::DISubprogram* source = function.getSubprogram();
  if (!source) return;
  userFiles_.insert(source->getFilename());
  // Line tables have only the unqualified name, and they outlive a function that is inlined.
  const std::string name = sourceName(function);
  static const llvm::Regex lambda(R"(('lambda[0-9]*'(<.*>)?\(.*\)|\$_[0-9]+)::operator\(\)(<.*>)?$)");
  source->replaceLinkageName(llvm::MDString::get(function.getContext(), lambda.match(name) ? "a lambda" : name));
}

format::Reason hostOnlyReason(const llvm::Twine& message) {
  return {format::Reason::Kind::HostOnly, message.str(), ""};
}

format::Reason faultReason(const llvm::Twine& message) { return {format::Reason::Kind::Fault, message.str(), ""}; }

}  // namespace rhizome::translator
