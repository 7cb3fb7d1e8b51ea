#include "runtime/launch/scratch_layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "format/environment.hpp"
#include "format/shadow.hpp"
#include "rhizome/errors.hpp"
#include "runtime/support/extents.hpp"
#include "runtime/support/text.hpp"

namespace rhizome::runtime {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;
constexpr std::uint64_t partAlignment = 256;
/// Few run at once there, and more free lists would only keep more blocks out of the cache.
constexpr std::uint64_t mostItemsOnCpu = 4096;

/// Raises `size` well past `wanted`, so that repeats are few. Returns false if it is at `most` already.
bool enlarge(std::uint64_t& size, std::uint64_t wanted, std::uint64_t most) {
  if (size >= most) return false;
  size = std::min(most, std::max(8 * size, 2 * std::min(wanted, most)));
  return true;
}

/// In the block map, a block also has the granule after its end.
std::uint64_t withEndGranule(std::uint64_t bytes, const format::Program& program) {
  return program.isSanitized && bytes != 0 ? bytes + format::granule : bytes;
}

}  // namespace

ScratchLayout::ScratchLayout(const format::Program& program, const format::Code& code, const Options& options,
                             std::uint64_t items, AddressRange space, const ScratchSizes& earlier,
                             std::uint64_t workingBytes, DeviceType device)
    : program_(program),
      options_(options),
      items_(items),
      contendingItems_(device == DeviceType::Cpu ? std::min(items, mostItemsOnCpu) : items),
      space_(space),
      workingBytes_(roundUp(withEndGranule(workingBytes, program), partAlignment)) {
  constexpr std::uint64_t leastGrowth = 2048;
  sizes_.arenaBytes = earlier.arenaBytes;
  if (program.allocates) sizeArena();
  if (code.hasItemHeap && code.withBufferHeap.empty())
    sizes_.itemHeapBytes = std::max(leastGrowth, earlier.itemHeapBytes);
  if (program.prints) sizes_.outputBytes = std::max(mebibyte, earlier.outputBytes);
  sizes_.stackBytes = code.stackBytes;
  if (code.growsStack) {
    const std::uint64_t guess = code.stackBytes + std::max(leastGrowth, mebibyte / items);
    sizes_.stackBytes = std::max(code.stackBytes, std::min(std::max(guess, earlier.stackBytes), options.stackBytes));
  }
}

void ScratchLayout::sizeArena() {
  constexpr std::uint64_t arenaPerItem = 256;
  const std::uint64_t guess = std::clamp(std::min(items_, mebibyte) * arenaPerItem, 4 * mebibyte, 256 * mebibyte);
  sizes_.arenaBytes = std::min(std::max(guess, sizes_.arenaBytes), largestPart());
}

void ScratchLayout::giveUpItemHeaps() {
  hasGivenUpItemHeaps_ = true;
  if (!program_.allocates) sizeArena();
}

format::ArenaHeader ScratchLayout::arenaHeader() const {
  // An arena that is no larger than the cap keeps it without counting.
  const bool mayPassCap = sizes_.arenaBytes > options_.allocationBytes;
  return format::planArena(sizes_.arenaBytes, contendingItems_,

                           mayPassCap ? std::max<std::uint64_t>(options_.allocationBytes, 1) : 0);
}

AddressRange ScratchLayout::ownArena() const {
  const bool hasOwn = (program_.allocates || hasGivenUpItemHeaps_) && arenaElsewhere_ == 0;
  return AddressRange::of(space_.start,
                          hasOwn ? roundUp(withEndGranule(arenaHeader().totalBytes(), program_), partAlignment) : 0);
}

void ScratchLayout::useArenaAt(Address arena, Address start, AddressRange all) {
  allArenas_ = all;
  arenaElsewhere_ = arena;
  space_.start = start;
}

Address ScratchLayout::workingAddress() const { return outputAddress() + roundUp(sizes_.outputBytes, partAlignment); }

Address ScratchLayout::waveAddress() const {
  constexpr std::uint64_t environmentBytes = format::probeTableOffset + sizeof(format::ProbeTable);
  return environmentAddress() + (program_.itemState.needsEnvironment() ? roundUp(environmentBytes, partAlignment) : 0);
}

std::uint64_t ScratchLayout::largestPart() const {
  const std::uint64_t part =
      space_.empty() || space_.size() < workingBytes_ ? 0 : (space_.size() - workingBytes_) / 8 * 7;
  return program_.isSanitized ? part / (2 * format::cellBytesPerByte) : part;  // The graph has cells too.
}

std::optional<std::string> ScratchLayout::grow(format::Reason::Kind lack, std::uint64_t wanted) {
  if (lack == format::Reason::Kind::StackFull) {
    if (enlarge(sizes_.stackBytes, 0, options_.stackBytes)) return std::nullopt;
    return fmt::format("the stack passed the cap of {} bytes set by Options::stackBytes", options_.stackBytes);
  }
  if (lack == format::Reason::Kind::ItemHeapFull) {
    // There is no cap, since heaps that are too large are given up.
    sizes_.itemHeapBytes = roundUp(std::max(4 * sizes_.itemHeapBytes, 2 * wanted), partAlignment);
    return std::nullopt;
  }
  if (lack == format::Reason::Kind::ArenaFull) {
    if (enlarge(sizes_.arenaBytes, wanted, largestPart() - sizes_.outputBytes)) return std::nullopt;
    return fmt::format(
        "allocations filled the {} bytes that the device has for them, within the cap of {} set by "
        "Options::allocationBytes",
        sizes_.arenaBytes, options_.allocationBytes);
  }
  if (enlarge(sizes_.outputBytes, wanted, std::min(1024 * mebibyte, largestPart() - sizes_.arenaBytes)))
    return std::nullopt;
  return fmt::format("the launch printed more than {} bytes", sizes_.outputBytes);
}

void checkFits(std::string_view user, std::uint64_t bytes, const DeviceInfo& device) {
  if (bytes > device.maxAllocation)
    throw TooLarge(fmt::format("{} needs a buffer of {} bytes ({}), but the largest on {} is {} bytes ({})", user,
                               bytes, bytesText(bytes), device.name, device.maxAllocation,
                               bytesText(device.maxAllocation)));
}

}  // namespace rhizome::runtime
