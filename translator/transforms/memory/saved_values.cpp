// Lays out the saved values as a record of aligned scalars, with the state in its last four bytes.
#include "translator/transforms/memory/saved_values.hpp"

#include "translator/transforms/memory/dynamic_stack.hpp"

namespace rhizome::translator {
namespace {

constexpr std::int64_t stateSize = 4;
constexpr std::uint64_t recordAlignment = 8;

/// One scalar of a variable. The emitter reads and writes memory in scalars only, and a `bool` as a byte.
struct SavedScalar {
  llvm::AllocaInst* variable;
  llvm::SmallVector<unsigned, 2> path;
  llvm::Type* type;
  std::uint64_t offset = 0;

  llvm::Type* storedType() const { return type->isIntegerTy(1) ? llvm::Type::getInt8Ty(type->getContext()) : type; }
  std::uint64_t size() const { return variable->getDataLayout().getTypeAllocSize(storedType()); }
};

void listScalars(const SavedScalar& part, std::vector<SavedScalar>& scalars) {
  if (!part.type->isAggregateType()) return scalars.push_back(part);
  const unsigned count = part.type->isStructTy() ? part.type->getStructNumElements() : part.type->getArrayNumElements();
  for (unsigned index = 0; index < count; ++index) {
    SavedScalar member = part;
    member.path.push_back(index);
    member.type = llvm::ExtractValueInst::getIndexedType(part.type, index);
    listScalars(member, scalars);
  }
}

struct SavedRecord {
  explicit SavedRecord(llvm::ArrayRef<llvm::AllocaInst*> variables) {
    for (llvm::AllocaInst* variable : variables) listScalars({variable, {}, variable->getAllocatedType()}, scalars);
    // Largest first, so that each is aligned without padding.
    llvm::sort(scalars, [](const SavedScalar& left, const SavedScalar& right) { return left.size() > right.size(); });
    for (SavedScalar& scalar : scalars) scalar.offset = std::exchange(size, size + scalar.size());
    size = llvm::alignTo(size + stateSize, recordAlignment);
  }

  std::vector<SavedScalar> scalars;
  std::uint64_t size = 0;
};

llvm::Value* bytesFrom(llvm::IRBuilderBase& builder, llvm::Value* base, std::int64_t offset) {
  return builder.CreateInBoundsPtrAdd(base, builder.getInt64(offset));
}

}  // namespace

void saveValues(llvm::Instruction& call, llvm::ArrayRef<llvm::AllocaInst*> variables, llvm::Value* state,
                FaultSites& faults) {
  const SavedRecord record(variables);
  llvm::IRBuilder<> builder(call.getContext());
  llvm::Value* start = pushBytes(call, builder.getInt64(record.size), faults);
  builder.SetInsertPoint(&call);
  for (const SavedScalar& scalar : record.scalars) {
    llvm::Value* value = builder.CreateLoad(scalar.variable->getAllocatedType(), scalar.variable);
    if (!scalar.path.empty()) value = builder.CreateExtractValue(value, scalar.path);
    builder.CreateStore(builder.CreateZExt(value, scalar.storedType()), bytesFrom(builder, start, scalar.offset));
  }
  builder.CreateStore(state, bytesFrom(builder, start, record.size - stateSize));
}

llvm::Value* savedState(llvm::IRBuilderBase& builder, llvm::Module& module) {
  llvm::Value* top = builder.CreateLoad(builder.getPtrTy(), stackTop(module));
  return builder.CreateLoad(builder.getInt32Ty(), bytesFrom(builder, top, -stateSize));
}

void restoreValues(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::AllocaInst*> variables) {
  const SavedRecord record(variables);
  llvm::GlobalVariable* top = stackTop(*builder.GetInsertBlock()->getModule());
  llvm::Value* start = bytesFrom(builder, builder.CreateLoad(builder.getPtrTy(), top), -record.size);
  start->setName("saved");
  builder.CreateStore(start, top);

  for (llvm::AllocaInst* variable : variables)
    builder.CreateStore(llvm::PoisonValue::get(variable->getAllocatedType()), variable);
  for (const SavedScalar& scalar : record.scalars) {
    llvm::Value* value = builder.CreateLoad(scalar.storedType(), bytesFrom(builder, start, scalar.offset));
    value = builder.CreateTrunc(value, scalar.type);
    if (!scalar.path.empty())
      value = builder.CreateInsertValue(builder.CreateLoad(scalar.variable->getAllocatedType(), scalar.variable), value,
                                        scalar.path);
    builder.CreateStore(value, scalar.variable);
  }
}

}  // namespace rhizome::translator
