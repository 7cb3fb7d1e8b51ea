#include "runtime/graph/blocks.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace rhizome::graph {
namespace {

using Source = format::BlockHeader::Form;

std::align_val_t alignmentOf(BlockForm form) { return std::align_val_t{std::size_t{1} << form.alignmentBits}; }
bool isOverAligned(BlockForm form) { return alignmentOf(form) > std::align_val_t{__STDCPP_DEFAULT_NEW_ALIGNMENT__}; }

void* allocateLikeC(std::uint64_t size, BlockForm form) {
  const std::size_t alignment = std::max(static_cast<std::size_t>(alignmentOf(form)), alignof(std::max_align_t));
  void* const block = std::aligned_alloc(alignment, alignUp(std::max<std::uint64_t>(size, 1), alignment));
  if (!block) throw std::bad_alloc();
  return block;
}

}  // namespace

Address allocateBlock(std::uint64_t size, BlockForm form) {
  if (form.source == Source::Malloc) return addressOf(allocateLikeC(size, form));
  const bool isArray = form.source == Source::Array;
  if (!isOverAligned(form)) return addressOf(isArray ? ::operator new[](size) : ::operator new(size));
  return addressOf(isArray ? ::operator new[](size, alignmentOf(form)) : ::operator new(size, alignmentOf(form)));
}

void freeBlock(Address address, BlockForm form) noexcept {
  void* const block = hostBytes(address);
  if (form.source == Source::Malloc) return std::free(block);
  if (isOverAligned(form) && form.source == Source::Array) return ::operator delete[](block, alignmentOf(form));
  if (isOverAligned(form)) return ::operator delete(block, alignmentOf(form));
  if (form.source == Source::Array) return ::operator delete[](block);
  ::operator delete(block);
}

Blocks::~Blocks() {
  for (const auto& [address, form] : blocks_) freeBlock(address, form);
}

Address Blocks::allocate(std::uint64_t size, BlockForm form) {
  adopt({0, form});
  return blocks_.back().address = allocateBlock(size, form);
}

}  // namespace rhizome::graph
