// Host memory for copies of objects. Each block comes from the `operator new` that its owner will expect, so that
// containers can grow it or free it.
#pragma once

#include <new>
#include <span>
#include <vector>

#include "runtime/graph/memory.hpp"

namespace rhizome::graph {

struct BlockForm {
  std::uint8_t alignmentBits = 0;
  bool isArray = false;  ///< From `new[]`.
};

Address allocateBlock(std::uint64_t size, BlockForm form);
void freeBlock(Address address, BlockForm form) noexcept;

/// Blocks that are freed with this list, unless it lets go of them first.
class Blocks {
 public:
  Blocks() = default;
  Blocks(const Blocks&) = delete;
  Blocks& operator=(const Blocks&) = delete;
  ~Blocks();

  Address allocate(std::uint64_t size, BlockForm form);
  void adopt(Address address, BlockForm form) { blocks_.emplace_back(address, form); }
  void release() noexcept { blocks_ = {}; }

 private:
  std::vector<std::pair<Address, BlockForm>> blocks_;
};

}  // namespace rhizome::graph
