#include "runtime/graph/blocks.hpp"

namespace rhizome::graph {
namespace {

std::align_val_t alignmentOf(BlockForm form) { return std::align_val_t{std::size_t{1} << form.alignmentBits}; }

bool isOverAligned(BlockForm form) { return alignmentOf(form) > std::align_val_t{__STDCPP_DEFAULT_NEW_ALIGNMENT__}; }

}  // namespace

Address allocateBlock(std::uint64_t size, BlockForm form) {
  if (!isOverAligned(form)) return addressOf(form.isArray ? ::operator new[](size) : ::operator new(size));
  return addressOf(form.isArray ? ::operator new[](size, alignmentOf(form)) : ::operator new(size, alignmentOf(form)));
}

void freeBlock(Address address, BlockForm form) noexcept {
  void* const block = hostBytes(address);
  if (isOverAligned(form) && form.isArray) return ::operator delete[](block, alignmentOf(form));
  if (isOverAligned(form)) return ::operator delete(block, alignmentOf(form));
  if (form.isArray) return ::operator delete[](block);
  ::operator delete(block);
}

Blocks::~Blocks() {
  for (const auto& [address, form] : blocks_) freeBlock(address, form);
}

Address Blocks::allocate(std::uint64_t size, BlockForm form) {
  adopt(0, form);
  return blocks_.back().first = allocateBlock(size, form);
}

}  // namespace rhizome::graph
