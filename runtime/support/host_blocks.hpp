// Allocates host memory for copies of objects. Each block comes from the `operator new`, `malloc` or memory resource
// that its owner will expect, so that containers can grow it or free it.
#pragma once

#include <vector>

#include "format/arena.hpp"
#include "runtime/support/address.hpp"

namespace rhizome::runtime {

/// How a block is allocated, and so how it must be freed.
struct BlockForm {
  std::uint8_t alignmentBits = 0;
  format::BlockHeader::Form source = format::BlockHeader::Form::Object;
  bool hasAllocator = false;  ///< An allocator other than `std::allocator` stands between it and its owner.
  /// The `std::pmr::memory_resource` that takes the place of `source`, if any, and the size that it must be told.
  Address resource = 0;
  std::uint64_t size = 0;
};

struct Block {
  Address address = 0;
  BlockForm form;
};

inline BlockForm formOf(const format::BlockHeader& header) { return {header.alignmentLog, header.form}; }

/// How to free a block that was sent as `sent`, and that a kernel has freed.
inline BlockForm formOfFreed(const format::BlockHeader& header, BlockForm sent) {
  return sent.resource != 0 ? sent : formOf(header);
}

Address allocateBlock(std::uint64_t size, BlockForm form);
void freeBlock(Address address, BlockForm form) noexcept;

/// Blocks that are freed with this list, unless it lets go of them first.
class Blocks {
 public:
  Blocks() = default;
  Blocks(const Blocks&) = delete;
  Blocks& operator=(const Blocks&) = delete;
  ~Blocks();

  void reserve(std::size_t count) { blocks_.reserve(count); }
  Address allocate(std::uint64_t size, BlockForm form);
  void adopt(const Block& block) { blocks_.push_back(block); }
  void swap(Blocks& other) noexcept { blocks_.swap(other.blocks_); }
  void release() noexcept { blocks_ = {}; }
  template <class Test>
  void releaseIf(Test test) {
    std::erase_if(blocks_, [&](const Block& block) { return test(block.address); });
  }

 private:
  std::vector<Block> blocks_;
};

}  // namespace rhizome::runtime
