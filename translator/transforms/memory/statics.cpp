// Assigns addresses in the order of first use, and turns each constant's initializer into bytes.
#include "translator/transforms/memory/statics.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Demangle/Demangle.h>

#include "format/heap.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"

namespace rhizome::translator {
namespace {

/// A type_info that only the host defines is compared by address, but must be large enough to be read.
constexpr std::uint64_t unknownConstantSize = 32;

void writeConstant(llvm::Constant* constant, const llvm::DataLayout& layout, char* bytes) {
  llvm::Type* type = constant->getType();
  if (constant->isNullValue() || llvm::isa<llvm::UndefValue>(constant)) return;
  if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(constant)) {
    llvm::copy(data->getRawDataValues(), bytes);
  } else if (llvm::isa<llvm::ConstantAggregate>(constant)) {
    auto* record = llvm::dyn_cast<llvm::StructType>(type);
    for (const llvm::Use& element : constant->operands()) {
      const unsigned index = element.getOperandNo();
      const std::uint64_t offset = record ? layout.getStructLayout(record)->getElementOffset(index)
                                          : layout.getTypeAllocSize(element->getType()) * index;
      writeConstant(llvm::cast<llvm::Constant>(element), layout, bytes + offset);
    }
  } else {
    auto* bitsType = llvm::IntegerType::get(type->getContext(), layout.getTypeSizeInBits(type));
    const auto conversion = type->isPointerTy() ? llvm::Instruction::PtrToInt : llvm::Instruction::BitCast;
    const auto* bits = llvm::dyn_cast<llvm::ConstantInt>(
        llvm::ConstantFoldConstant(llvm::ConstantExpr::getCast(conversion, constant, bitsType), layout));
    if (!bits) throw InternalError("a constant has no value that is known at build time");
    llvm::StoreIntToMemory(bits->getValue(), reinterpret_cast<std::uint8_t*>(bytes), layout.getTypeStoreSize(type));
  }
}

std::string initialBytes(llvm::GlobalVariable& variable, std::uint64_t size) {
  std::string bytes(size, '\0');
  if (variable.hasInitializer()) writeConstant(variable.getInitializer(), variable.getDataLayout(), bytes.data());
  return bytes;
}

std::uint64_t sizeOfStatic(const format::Catalog& catalog, const llvm::GlobalVariable& variable) {
  if (isCopiedFromHost(variable)) return catalog.types[typeIdOf(catalog, variable)].size;
  return variable.isDeclaration() ? unknownConstantSize
                                  : variable.getDataLayout().getTypeAllocSize(variable.getValueType()).getFixedValue();
}

/// A key that is equal for the same global in two kernels' modules. Empty if the global cannot be shared.
std::string identityOf(llvm::GlobalVariable& variable, std::uint64_t size) {
  if (variable.hasExternalLinkage()) return "named " + variable.getName().str();
  const bool isPlainData = variable.isConstant() && globalsNamedBy(variable).empty();
  if (!isPlainData) return "";
  return llvm::formatv("aligned {0}: {1}", variable.getAlign().valueOrOne().value(), initialBytes(variable, size));
}

}  // namespace

std::vector<std::uint32_t> StaticLayout::place(llvm::Module& module) {
  llvm::MapVector<llvm::GlobalVariable*, std::uint32_t> placed;
  for (llvm::GlobalVariable& variable : module.globals())
    if (!variable.isThreadLocal() && variable.getAddressSpace() == heapSpace) placed[&variable] = indexOf(variable);

  llvm::IRBuilder<> constants(module.getContext());
  for (const auto& [variable, index] : placed)
    variable->replaceAllUsesWith(
        llvm::ConstantExpr::getIntToPtr(constants.getInt64(catalog_.statics[index].address), variable->getType()));

  std::set<std::uint32_t> indices;
  for (const auto& [variable, index] : placed) {
    format::Static& entry = catalog_.statics[index];
    if (entry.type == format::none) entry.bytes = initialBytes(*variable, entry.size);
    indices.insert(index);
    variable->eraseFromParent();
  }
  return {indices.begin(), indices.end()};
}

std::uint32_t StaticLayout::indexOf(llvm::GlobalVariable& variable) {
  const std::uint64_t size = sizeOfStatic(catalog_, variable);
  const std::uint32_t index = catalog_.statics.size();
  if (const std::string identity = identityOf(variable, size); !identity.empty())
    if (const auto [known, isNew] = indices_.try_emplace(identity, index); !isNew) return known->second;

  // A byte is left between neighbours, so that a pointer past the end of one is not a pointer to the next.
  const std::uint64_t free =
      index == 0 ? format::staticsAddress : catalog_.statics.back().address + catalog_.statics.back().size + 1;
  const bool isThrown = !isCopiedFromHost(variable) && !metadataString(variable, typeKeyMetadata).empty();
  constexpr llvm::Align widestScalar = llvm::Align::Constant<16>();
  catalog_.statics.push_back({.name = nameOfStatic(variable),
                              .address = llvm::alignTo(free, std::max(variable.getAlign().valueOrOne(), widestScalar)),
                              .size = size,
                              .symbol = hostSymbolId(catalog_, variable),
                              .type = isCopiedFromHost(variable) ? typeIdOf(catalog_, variable) : format::none,
                              .bytes = {},
                              .thrownType = isThrown ? typeIdOf(catalog_, variable) : format::none,
                              .isConstant = variable.isConstant()});
  return index;
}

std::string nameOfStatic(const llvm::GlobalVariable& variable) {
  return llvm::demangle(variable.getName().split('.').first);
}

format::SymbolId hostSymbolId(format::Catalog& catalog, const llvm::GlobalObject& object) {
  const llvm::StringRef symbol = metadataString(object, hostSymbolMetadata);
  if (symbol.empty()) return format::none;
  const format::SymbolId id = llvm::find(catalog.symbols, symbol) - catalog.symbols.begin();
  if (id == catalog.symbols.size()) catalog.symbols.push_back(symbol.str());
  return id;
}

format::TypeId typeIdOf(const format::Catalog& catalog, const llvm::GlobalObject& object) {
  const llvm::StringRef key = metadataString(object, typeKeyMetadata);
  const auto type = llvm::find_if(catalog.types, [&](const format::Type& each) { return each.key == key; });
  if (type == catalog.types.end()) throw InternalError("the type of " + object.getName().str() + " is not described");
  return type - catalog.types.begin();
}

}  // namespace rhizome::translator
