// Each call packs its extra arguments into a local array, and the function gains a parameter that points to it.
#include "translator/transforms/prepare/variadics.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::Align slotAlignment = llvm::Align::Constant<8>();
constexpr llvm::Align listAlignment = llvm::Align::Constant<16>();

llvm::Value* packExtraArguments(llvm::CallBase& call) {
  const llvm::DataLayout& layout = call.getDataLayout();
  llvm::IRBuilder<> builder(&*call.getFunction()->getEntryBlock().getFirstInsertionPt());
  llvm::AllocaInst* array = builder.CreateAlloca(builder.getInt8Ty(), nullptr, "arguments");
  array->setAlignment(listAlignment);

  builder.SetInsertPoint(&call);
  std::uint64_t size = 0;
  for (unsigned index = call.getFunctionType()->getNumParams(); index < call.arg_size(); ++index) {
    llvm::Value* argument = call.getArgOperand(index);
    llvm::Type* inMemory = call.getParamByValType(index);
    llvm::Type* type = inMemory ? inMemory : argument->getType();
    size = llvm::alignTo(size, std::max(layout.getABITypeAlign(type), slotAlignment));
    llvm::Value* slot = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), array, size);
    if (inMemory)
      builder.CreateMemCpy(slot, slotAlignment, argument, call.getParamAlign(index), layout.getTypeAllocSize(type));
    else
      builder.CreateStore(argument, slot);
    size += layout.getTypeAllocSize(type);
  }
  array->setAllocatedType(llvm::ArrayType::get(builder.getInt8Ty(), llvm::alignTo(size, slotAlignment)));
  return array;
}

void startList(llvm::VAStartInst& start, llvm::Value* array) {
  constexpr std::uint32_t endOfIntegerRegisters = 48;
  constexpr std::uint32_t endOfVectorRegisters = 176;
  llvm::IRBuilder<> builder(&start);
  const auto member = [&](std::uint64_t offset) {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), start.getArgList(), offset);
  };
  builder.CreateStore(builder.getInt32(endOfIntegerRegisters), member(0));
  builder.CreateStore(builder.getInt32(endOfVectorRegisters), member(4));
  builder.CreateStore(array, member(8));
  start.eraseFromParent();
}

}  // namespace

void lowerVariadics(llvm::Module& module) {
  constexpr std::uint64_t listSize = 24;
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    for (llvm::VAEndInst* end : instructionsIn<llvm::VAEndInst>(function)) end->eraseFromParent();
    for (llvm::VACopyInst* copy : instructionsIn<llvm::VACopyInst>(function)) {
      llvm::IRBuilder<>(copy).CreateMemCpy(copy->getDest(), slotAlignment, copy->getSrc(), slotAlignment, listSize);
      copy->eraseFromParent();
    }
    if (!function.isVarArg() || function.isDeclaration()) continue;
    llvm::Function* fixed =
        appendParameter(function, llvm::PointerType::getUnqual(module.getContext()), "arguments", packExtraArguments);
    for (llvm::VAStartInst* start : instructionsIn<llvm::VAStartInst>(*fixed))
      startList(*start, fixed->getArg(fixed->arg_size() - 1));
  }
}

}  // namespace rhizome::translator
