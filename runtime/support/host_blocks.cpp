#include "runtime/support/host_blocks.hpp"

#include <cstdlib>
#include <memory_resource>
#include <mutex>
#include <new>

#include "runtime/support/heap_blocks.hpp"

namespace rhizome::runtime {
namespace {

using Source = format::BlockHeader::Form;

std::align_val_t alignmentOf(BlockForm form) { return std::align_val_t{std::size_t{1} << form.alignmentBits}; }
bool isOverAligned(BlockForm form) { return alignmentOf(form) > std::align_val_t{__STDCPP_DEFAULT_NEW_ALIGNMENT__}; }

/// Most resources serve one thread at a time, but the parts of a split launch are read back together.
std::mutex resourceMutex;

Address allocateFromResource(BlockForm form) {
  const std::scoped_lock lock(resourceMutex);
  auto& resource = *reinterpret_cast<std::pmr::memory_resource*>(form.resource);
  return addressOf(resource.allocate(form.size, static_cast<std::size_t>(alignmentOf(form))));
}

void returnToResource(void* block, BlockForm form) {
  const std::scoped_lock lock(resourceMutex);
  auto& resource = *reinterpret_cast<std::pmr::memory_resource*>(form.resource);
  resource.deallocate(block, form.size, static_cast<std::size_t>(alignmentOf(form)));
}

/// Not `aligned_alloc`, which wants the size rounded up: the size that is noted must be the block's own.
void* allocateLikeC(std::uint64_t size, BlockForm form) {
  void* block = nullptr;
  if (!isOverAligned(form))
    block = std::malloc(size);
  else if (posix_memalign(&block, static_cast<std::size_t>(alignmentOf(form)), size) != 0)
    block = nullptr;
  if (!block) throw std::bad_alloc();
  return block;
}

void* allocateWithNew(std::uint64_t size, BlockForm form) {
  const bool isArray = form.source == Source::Array;
  if (!isOverAligned(form)) return isArray ? ::operator new[](size) : ::operator new(size);
  return isArray ? ::operator new[](size, alignmentOf(form)) : ::operator new(size, alignmentOf(form));
}

}  // namespace

Address allocateBlock(std::uint64_t size, BlockForm form) {
  if (form.resource != 0) return allocateFromResource(form);
  if (form.source == Source::Malloc) return addressOf(allocateLikeC(size, form));
  const Address block = addressOf(allocateWithNew(size, form));
  noteHeapBlockForm({block, size, form.source});
  return block;
}

void freeBlock(Address address, BlockForm form) noexcept {
  void* const block = hostBytes(address);
  if (form.resource != 0) return returnToResource(block, form);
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
  adopt({0, {}});
  return (blocks_.back() = {allocateBlock(size, form), form}).address;
}

}  // namespace rhizome::runtime
