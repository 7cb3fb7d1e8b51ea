// LLVM's scalarizer splits the arithmetic. The vectors that it leaves, which are only built, taken apart, passed or
// reinterpreted, become arrays.
#include "translator/legalize/vectors.hpp"

#include "translator/legalize/replace.hpp"
#include "translator/legalize/type_lowering.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

unsigned laneCount(const llvm::Type* vector) { return llvm::cast<llvm::FixedVectorType>(vector)->getNumElements(); }

/// Goes through one integer that holds all the bits.
llvm::Value* reinterpretByLanes(llvm::IRBuilderBase& builder, llvm::BitCastInst& cast) {
  llvm::Type* from = cast.getSrcTy();
  llvm::Type* to = cast.getDestTy();
  if (!from->isVectorTy() && !to->isVectorTy()) return nullptr;
  llvm::Type* whole = builder.getIntNTy(from->getPrimitiveSizeInBits());

  llvm::Value* bits =
      from->isVectorTy() ? llvm::Constant::getNullValue(whole) : builder.CreateBitCast(cast.getOperand(0), whole);
  for (std::uint64_t lane = 0, width = from->getScalarSizeInBits(); from->isVectorTy() && lane < laneCount(from);
       ++lane) {
    llvm::Value* part = builder.CreateFreeze(builder.CreateExtractElement(cast.getOperand(0), lane));
    part = builder.CreateZExt(builder.CreateBitCast(part, builder.getIntNTy(width)), whole);
    bits = builder.CreateOr(bits, builder.CreateShl(part, lane * width));
  }
  if (!to->isVectorTy()) return builder.CreateBitCast(bits, to);

  llvm::Value* result = llvm::PoisonValue::get(to);
  for (std::uint64_t lane = 0, width = to->getScalarSizeInBits(); lane < laneCount(to); ++lane) {
    llvm::Value* part = builder.CreateTrunc(builder.CreateLShr(bits, lane * width), builder.getIntNTy(width));
    result = builder.CreateInsertElement(result, builder.CreateBitCast(part, to->getScalarType()), lane);
  }
  return result;
}

class VectorsToArrays : public TypeLowering {
  llvm::Type* lowerLeafType(llvm::Type* type) const override {
    return type->isVectorTy() ? llvm::ArrayType::get(type->getScalarType(), laneCount(type)) : type;
  }

  llvm::Constant* lowerLeafConstant(llvm::Constant& constant) const override {
    llvm::SmallVector<llvm::Constant*> lanes;
    while (llvm::Constant* lane = constant.getAggregateElement(lanes.size())) lanes.push_back(lane);
    if (lanes.empty()) return nullptr;
    return llvm::ConstantArray::get(llvm::cast<llvm::ArrayType>(lowerLeafType(constant.getType())), lanes);
  }

  llvm::Value* lowerOperation(llvm::IRBuilderBase& builder, llvm::Instruction& operation) override {
    if (!llvm::isa<llvm::InsertElementInst, llvm::ExtractElementInst>(operation)) return nullptr;
    const auto* lane = llvm::dyn_cast<llvm::ConstantInt>(operation.getOperand(operation.getNumOperands() - 1));
    if (!lane) return nullptr;
    llvm::Value* array = lowered(operation.getOperand(0));
    if (llvm::isa<llvm::ExtractElementInst>(operation)) return builder.CreateExtractValue(array, lane->getZExtValue());
    return builder.CreateInsertValue(array, operation.getOperand(1), lane->getZExtValue());
  }
};

}  // namespace

void scalarizeVectors(llvm::Module& module) {
  for (llvm::Function& function : module) replaceEach<llvm::BitCastInst>(function, reinterpretByLanes);
  runLlvmPasses(module, "function(scalarizer)");
  VectorsToArrays().run(module);
}

}  // namespace rhizome::translator
