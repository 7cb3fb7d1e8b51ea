#include "runtime/marshal/reader.hpp"

#include <fmt/format.h>

#include "format/memory_resources.hpp"
#include "runtime/marshal/graph_lock.hpp"
#include "runtime/support/byte_diff.hpp"
#include "runtime/types/key_order.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime {

void Reader::allocateKernelBlocks(std::span<const Region> regions) {
  for (const Region& region : regions) {
    KernelBlock* const block =
        region.hasAllocator && region.isBlock() ? device_.kernelBlockAt(region.address) : nullptr;
    if (block && region.resource != 0) block->form = region.blockForm();
    if (block) block->form.hasAllocator = true;
  }
  for (const KernelBlock& block : device_.kernelBlocks()) {
    if (block.use == KernelBlock::Use::Unreached || block.form.source != format::resourceForm) continue;
    const auto isInIt = [&](const Region& region) { return region.address - block.address <= block.size; };
    Paths(device_.plans(), device_, regions)
        .refuseHolder(*std::ranges::find_if(regions, isInIt),
                      CopyError("the kernel took it from one of the host's standard memory resources, but no std::pmr "
                                "container with that resource owns it"));
  }
  for (KernelBlock& block : device_.kernelBlocks()) {
    if (block.use == KernelBlock::Use::Unreached) continue;
    block.host = newBlocks.allocate(block.size, block.form);
    if (block.use == KernelBlock::Use::Borrowed || block.use == KernelBlock::Use::Whole)
      allocations.unowned.push_back({{block.host, block.form}, block.size});
  }
}

void Reader::restoreKeyOrders(std::span<const Region> regions, const std::function<std::uint64_t(Address)>& rankOf,
                              AddressSet& seen) {
  const auto onHost = [&](Address value) { return value == 0 ? 0 : device_.toHost(Word::Kind::Object, value, value); };
  forEachKeyedContainer(device_.plans(), device_, regions, [&](std::uint32_t, const KeyOrder& order, auto& container) {
    container.pointerAt = [&](Address word) { return onHost(device_.read(word)); };
    container.rankOf = rankOf;
    for (const auto& [word, value, isPointer] : order.relink(container))
      if (seen.insert(word, 0)) pointers_.emplace_back(word, isPointer ? onHost(value) : value);
  });
}

void Reader::relocate(std::span<const Region> regions, const std::function<std::uint64_t(Address)>& rankOf) {
  allocateKernelBlocks(regions);
  AddressSet seen;  // Regions overlap.
  restoreKeyOrders(regions, rankOf, seen);
  for (std::uint32_t index = 0; index < regions.size(); ++index) {
    const Region& region = regions[index];
    if (region.plan->words.empty() || region.count == 0 || region.isPacked) continue;
    try {
      forEachWord(region, device_.at(region.address, region.size()),
                  [&](std::uint64_t offset, Word::Kind kind, Address value, Address anchor) {
                    if (value == 0 || !seen.insert(region.address + offset, 0)) return;
                    const Address host = device_.toHost(kind, value, anchor);
                    if (host == 0 && kind != Word::Kind::Object)
                      throw CopyError("the kernel pointed it to a class or a function that the host's program lacks");
                    pointers_.emplace_back(region.address + offset, host);
                  });
    } catch (const CopyError& error) {
      Paths(device_.plans(), device_, regions).refuse(index, region.address, error);
    }
  }
}

void Reader::swapPointers() noexcept {
  for (auto& [word, value] : pointers_) {
    std::byte* const cached = device_.cache().at(word);
    store(cached, std::exchange(value, load(cached)));
  }
}

void Reader::apply() {
  try {
    device_.cache().source().download(direct, streams);
  } catch (const DriverError& error) {
    throw PartialDownload(
        fmt::format("{} in the final download, so array contents may be partly updated", error.what()));
  }
  const ShapeLock lock(changesShape);
  swapPointers();
  for (const auto& [device, host, before] : copies) {
    if (before)
      writeChanges(hostBytes(host), before, device_.cache().at(device.start), device.size());
    else
      std::memcpy(hostBytes(host), device_.cache().at(device.start), device.size());
  }
  newBlocks.release();
  for (const CountChange& one : counts) adjustCounts(one.controlBlock, one.change);
  for (const auto& [block, size] : allocations.freed) freeBlock(block.address, block.form);
}

}  // namespace rhizome::runtime
