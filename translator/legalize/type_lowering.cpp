// Rewrites signatures first, and then each affected instruction in reverse post-order. Phis are completed last.
#include "translator/legalize/type_lowering.hpp"

#include "translator/legalize/replace.hpp"
#include "translator/legalize/unsupported.hpp"

namespace rhizome::translator {
namespace {

bool onlyPassesValuesOn(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
    return call->getCalledFunction() && !call->getCalledFunction()->isIntrinsic();
  return llvm::isa<llvm::SelectInst, llvm::FreezeInst, llvm::ReturnInst, llvm::InsertValueInst, llvm::ExtractValueInst>(
      instruction);
}

/// The attributes of parameters and results may not suit their new types.
llvm::AttributeList functionAttributesOf(llvm::LLVMContext& context, const llvm::AttributeList& all) {
  return llvm::AttributeList::get(context, all.getFnAttrs(), {}, {});
}

}  // namespace

void TypeLowering::run(llvm::Module& module) {
  for (llvm::Function* function : llvm::to_vector(llvm::make_pointer_range(module)))
    if (!function->isDeclaration()) replaceSignature(*function);
  for (llvm::Function& function : module)
    if (!function.isDeclaration()) lowerBody(function);
  for (llvm::Function* function : replacedFunctions_) {
    function->replaceAllUsesWith(lowered_.at(function));
    function->eraseFromParent();
  }
}

llvm::Type* TypeLowering::lowerType(llvm::Type* type) const {
  if (!type->isAggregateType() && !type->isFunctionTy()) return lowerLeafType(type);
  llvm::SmallVector<llvm::Type*> parts;
  for (llvm::Type* part : type->subtypes()) parts.push_back(lowerType(part));
  if (type->subtypes() == llvm::ArrayRef(parts)) return type;
  if (type->isFunctionTy()) return llvm::FunctionType::get(parts[0], llvm::ArrayRef(parts).drop_front(), false);
  if (type->isArrayTy()) return llvm::ArrayType::get(parts[0], type->getArrayNumElements());
  return llvm::StructType::get(type->getContext(), parts);
}

llvm::Value* TypeLowering::lowered(llvm::Value* value) const {
  if (llvm::Value* known = lowered_.lookup(value)) return known;
  auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  return constant ? lowerConstant(*constant) : value;
}

llvm::Constant* TypeLowering::lowerConstant(llvm::Constant& constant) const {
  llvm::Type* type = lowerType(constant.getType());
  if (type == constant.getType()) return &constant;
  if (llvm::isa<llvm::PoisonValue>(constant)) return llvm::PoisonValue::get(type);
  if (llvm::isa<llvm::UndefValue>(constant)) return llvm::Constant::getNullValue(type);
  if (!constant.getType()->isAggregateType()) {
    if (llvm::Constant* leaf = lowerLeafConstant(constant)) return leaf;
    refuseOperation(*current_);
  }
  llvm::SmallVector<llvm::Constant*> parts;
  while (llvm::Constant* part = constant.getAggregateElement(parts.size())) parts.push_back(lowerConstant(*part));
  if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type)) return llvm::ConstantArray::get(array, parts);
  return llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(type), parts);
}

bool TypeLowering::isAffected(const llvm::Instruction& instruction) const {
  const auto changes = [this](const llvm::Value* value) { return lowerType(value->getType()) != value->getType(); };
  return changes(&instruction) || llvm::any_of(instruction.operand_values(), changes);
}

/// Moves the body to a function of the lowered type. The old one stays until its calls are gone.
void TypeLowering::replaceSignature(llvm::Function& function) {
  auto* type = llvm::cast<llvm::FunctionType>(lowerType(function.getFunctionType()));
  if (type == function.getFunctionType()) return;
  llvm::Function* successor = llvm::Function::Create(type, function.getLinkage(), "", function.getParent());
  successor->takeName(&function);
  successor->setCallingConv(function.getCallingConv());
  successor->setAttributes(functionAttributesOf(function.getContext(), function.getAttributes()));
  successor->copyMetadata(&function, 0);
  successor->splice(successor->begin(), &function);
  for (auto [before, after] : llvm::zip(function.args(), successor->args())) {
    after.takeName(&before);
    if (before.getType() == after.getType()) before.replaceAllUsesWith(&after);
    lowered_[&before] = &after;
  }
  lowered_[&function] = successor;
  replacedFunctions_.push_back(&function);
}

llvm::Value* TypeLowering::lowerInstruction(llvm::Instruction& instruction) {
  SimplifyingBuilder builder(instruction);
  if (llvm::isa<llvm::PHINode>(instruction)) return builder.CreatePHI(lowerType(instruction.getType()), 0);
  if (!onlyPassesValuesOn(instruction)) return lowerOperation(builder, instruction);

  llvm::Instruction* copy = builder.Insert(instruction.clone());
  copy->mutateType(lowerType(instruction.getType()));
  copy->dropUnknownNonDebugMetadata();
  for (llvm::Use& operand : copy->operands()) operand.set(lowered(operand));
  if (auto* call = llvm::dyn_cast<llvm::CallInst>(copy)) {
    if (!lowered_.contains(instruction.getOperand(call->arg_size()))) refuseOperation(instruction);
    call->mutateFunctionType(llvm::cast<llvm::Function>(call->getCalledOperand())->getFunctionType());
    call->setAttributes(functionAttributesOf(call->getContext(), call->getAttributes()));
  }
  return copy;
}

void TypeLowering::lowerBody(llvm::Function& function) {
  llvm::EliminateUnreachableBlocks(function);
  std::vector<llvm::Instruction*> affected;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function))
    for (llvm::Instruction& instruction : *block)
      if (isAffected(instruction)) affected.push_back(&instruction);

  for (llvm::Instruction* instruction : affected) {
    current_ = instruction;
    llvm::Value* result = lowerInstruction(*instruction);
    if (!result) refuseOperation(*instruction);
    if (llvm::isa<llvm::Instruction>(result) && !result->hasName() && instruction->hasName())
      result->takeName(instruction);
    if (result->getType() == instruction->getType()) instruction->replaceAllUsesWith(result);
    lowered_[instruction] = result;
  }
  for (llvm::Instruction* instruction : affected) {
    current_ = instruction;
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction))
      for (const auto [value, block] : llvm::zip(phi->incoming_values(), phi->blocks()))
        llvm::cast<llvm::PHINode>(lowered_.at(phi))->addIncoming(lowered(value), block);
    instruction->dropAllReferences();
  }
  for (llvm::Instruction* instruction : affected) {
    lowered_.erase(instruction);
    instruction->eraseFromParent();
  }
}

}  // namespace rhizome::translator
