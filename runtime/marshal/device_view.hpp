// The objects on a device as a `Memory`, so that a traversal can read them before anything on the host is changed.
#pragma once

#include <deque>

#include "runtime/marshal/address_map.hpp"
#include "runtime/marshal/buffer_cache.hpp"
#include "runtime/marshal/kernel_block.hpp"
#include "runtime/traverse/spare_elements.hpp"

namespace rhizome::runtime {

/// It serves one traversal, which tells it how each block that a kernel allocated is used.
class DeviceView : public Memory {
 public:
  DeviceView(const Plans& plans, const AddressMap& map, BufferCache& cache) : plans_(plans), map_(map), cache_(cache) {}

  [[nodiscard]] const Plans& plans() const { return plans_; }
  [[nodiscard]] BufferCache& cache() const { return cache_; }

  /// Downloads an arena, and lists its blocks.
  void addArena(Address arena);
  /// The block that a kernel allocated which holds `address` or ends there; null if there is none.
  [[nodiscard]] virtual KernelBlock* kernelBlockAt(Address address) const;
  /// Those that are known so far.
  [[nodiscard]] std::deque<KernelBlock>& kernelBlocks() const { return blocks_; }

  /// A pointer's value for the host. One to what has died with the launch, such as a local variable, becomes null.
  [[nodiscard]] virtual Address toHost(Word::Kind kind, Address value, Address anchor) const;

  /// The elements of `spare` in which a kernel has left a pointer. `shift` leads from its host address to the device's,
  /// and `sent` has its earlier bytes. Throws `GraphError` if such a pointer might be a number instead.
  [[nodiscard]] std::vector<Region> filledElements(const SpareElements& spare, std::uint64_t shift,
                                                   const std::byte* sent) const;

  [[nodiscard]] const std::byte* at(Address address, std::uint64_t size) const override {
    return cache_.read(AddressRange::of(address, size));
  }
  /// Admits only what lies in a kernel's block. Subclasses know which of the host's objects are alive.
  [[nodiscard]] bool admit(Region& region) const override;
  [[nodiscard]] Address hostVtable(Address value) const override { return toHost(Word::Kind::Vtable, value, value); }
  [[nodiscard]] Address hostFunction(Address value) const override {
    return toHost(Word::Kind::Function, value, value);
  }
  [[nodiscard]] std::optional<std::uint64_t> arrayLength(Address address, const Plan& element) const override;
  [[nodiscard]] std::optional<HeapAllocation> heapBlockAround(Address address) const override;
  [[nodiscard]] Address onHost(Address address) const override;
  void reachArray(const Region& pointer, Tracer& tracer) const override;

 protected:
  /// Returns the known block instead, if one starts at the same address.
  KernelBlock& addKernelBlock(const KernelBlock& block) const;

 private:
  const Plans& plans_;
  const AddressMap& map_;
  BufferCache& cache_;
  mutable std::deque<KernelBlock> blocks_;
  mutable SortedMap<KernelBlock*> blocksByAddress_;
};

}  // namespace rhizome::runtime
