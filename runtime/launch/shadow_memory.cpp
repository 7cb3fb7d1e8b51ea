#include "runtime/launch/shadow_memory.hpp"

#include <fmt/format.h>

#include <bit>

#include "rhizome/detail/steps.hpp"
#include "runtime/support/extents.hpp"

namespace rhizome::runtime {
namespace {

using format::granule;
using format::MapEntry;

constexpr std::uint64_t shadowAlignment = 256;

std::uint64_t cellBytesOf(AddressRange bytes) {
  return (alignUp(bytes.end, format::shadowWordBytes) - (bytes.start & -format::shadowWordBytes)) *
         format::cellBytesPerByte;
}

MapEntry entryOf(KnownBlock::Use use, std::uint32_t index) {
  if (use == KnownBlock::Use::Freed) return MapEntry::of(MapEntry::Kind::Freed, MapEntry::largestValue);
  return MapEntry::of(use == KnownBlock::Use::ReadOnly ? MapEntry::Kind::ReadOnly : MapEntry::Kind::Writable, index);
}

}  // namespace

ShadowMemory::ShadowMemory(const LaunchRequest& request, const format::Code& code, const ScratchLayout& scratch,
                           const Groups& groups, Address start)
    : groups_(groups), end_(start) {
  listBlocks(request, code, scratch);
  chooseCellFields(request, code);
  const auto take = [&](std::uint64_t bytes) {
    end_ = alignUp(end_, shadowAlignment) + bytes;
    return end_ - bytes;
  };
  layout_.mappedBytes = alignUp(start + 1, granule);
  layout_.globalSize = request.range.size();
  layout_.groupSize = groups.size;
  layout_.groupCount = groups.count;
  layoutAddress_ = take(sizeof layout_);
  layout_.blocks = take(blocks_.size() * sizeof(format::ShadowBlock));
  layout_.map = take(layout_.mappedBytes / granule * sizeof(MapEntry));

  constexpr std::uint64_t itemsPerClock = 16;
  if (code.synchronizes)
    layout_.clockCount =
        std::clamp<std::uint64_t>(std::bit_ceil(request.itemCount() / itemsPerClock), 1 << 12, 1 << 18);
  layout_.atomicClocks = take(layout_.clockCount * sizeof(std::uint32_t));
  layout_.itemClocks = take(layout_.clockCount * sizeof(std::uint32_t));
  layout_.groupClocks = take(layout_.clockCount * sizeof(format::GroupClocks));
  clocks_ = {layout_.atomicClocks, end_};

  cells_.start = groupCells_ = take(0);
  for (const auto& [bytes, use, isOwned] : blocks_) {
    const bool hasCells = use == KnownBlock::Use::Shared;
    table_.push_back({bytes.start, bytes.size(), hasCells ? end_ : 0, isOwned});
    if (hasCells) end_ += cellBytesOf(bytes);
    if (bytes.start < scratch.waveAddress()) groupCells_ = end_;
  }
  cells_.end = end_;
  const AddressRange arenas = scratch.sharedArenas();
  layout_.arenaCells = take(cellBytesOf(arenas)) - arenas.start * format::cellBytesPerByte;
}

void ShadowMemory::listBlocks(const LaunchRequest& request, const format::Code& code, const ScratchLayout& scratch) {
  using enum KnownBlock::Use;
  blocks_.assign(request.blocks.begin(), request.blocks.end());
  for (const std::uint32_t index : request.kernel.program->statics)
    if (const format::Static& entry = request.kernel.module->catalog().statics[index]; entry.type == format::none)
      blocks_.push_back({AddressRange::of(entry.address, entry.size), entry.isConstant ? ReadOnly : Internal});

  const auto addScratch = [&](AddressRange bytes, KnownBlock::Use use) {
    if (!bytes.empty()) blocks_.push_back({bytes, use});
  };
  // Where two of these meet, the later one gets the granule.
  addScratch(AddressRange::of(format::headerAddress + offsetof(format::HeapHeader, returned), sizeof(std::uint64_t)),
             Internal);
  addScratch({scratch.outputAddress(), scratch.workingAddress()}, Internal);
  if (const detail::Steps* const steps = request.range.steps())
    addScratch(AddressRange::of(scratch.workingAddress(), steps->workingBytes), Shared);
  addScratch({scratch.environmentAddress(), scratch.waveAddress()}, Internal);
  for (std::uint64_t group = 0; group < groups_.inWave && code.groupBlockBytes != 0; ++group)
    for (const format::SharedVariable& variable : code.sharedVariables)
      addScratch(
          AddressRange::of(scratch.waveAddress() + group * code.groupBlockBytes + variable.offset, variable.size),
          Shared);
  std::ranges::sort(blocks_, {}, &KnownBlock::bytes);
}

void ShadowMemory::chooseCellFields(const LaunchRequest& request, const format::Code& code) {
  constexpr std::int64_t usualHashBits = 8;
  constexpr std::int64_t mostTimeBits = 24;
  const std::uint64_t steps = request.range.steps() ? request.range.steps()->list.size() : 1;
  layout_.positionBits = std::bit_width(request.kernel.module->catalog().positions.size());
  layout_.localBits = std::bit_width(volume(groups_.size) - 1);
  layout_.itemBits = layout_.localBits + std::bit_width(steps * volume(groups_.count));
  const auto left = static_cast<std::int64_t>(format::freeCellBits - layout_.positionBits - layout_.itemBits);
  if (left <= usualHashBits)
    throw DeviceError(fmt::format("a launch of {} items is too large for SANITIZE; try {} on fewer",
                                  request.range.itemCount(), request.kernel.program->name));
  layout_.timeBits = code.synchronizes ? std::min(left - usualHashBits, mostTimeBits) : 1;
}

void ShadowMemory::sendLayout(DeviceMemory& buffer, std::uint64_t stepsBefore) const {
  format::ShadowLayout layout = layout_;
  layout.firstGroup = stepsBefore * volume(groups_.count);
  buffer.upload(std::array{Upload{layoutAddress_, std::as_bytes(std::span(&layout, 1))}}, {});
}

void ShadowMemory::initialize(DeviceMemory& buffer) const {
  buffer.zero({layout_.map, cells_.end});
  buffer.upload(std::array{Upload{layout_.blocks, std::as_bytes(std::span(table_))}}, {});
  sendMap(buffer);
  sendLayout(buffer, 0);
}

/// Sends runs of entries, and leaves out the long gaps, such as arenas.
void ShadowMemory::sendMap(DeviceMemory& buffer) const {
  constexpr std::uint64_t longestGap = 4096;
  const auto granulesOf = [](AddressRange bytes) {
    return AddressRange{bytes.start / granule, bytes.end / granule + 1};
  };
  std::vector<AddressRange> runs;
  for (const KnownBlock& block : blocks_) appendRange(runs, granulesOf(block.bytes), longestGap);

  std::uint32_t index = 0;
  for (const AddressRange& run : runs) {
    std::vector<MapEntry> entries(run.size());
    for (; index < blocks_.size() && run.contains(granulesOf(blocks_[index].bytes)); ++index) {
      const AddressRange own = granulesOf(blocks_[index].bytes);
      std::fill_n(&entries[own.start - run.start], own.size(), entryOf(blocks_[index].use, index));
    }
    buffer.upload(std::array{Upload{layout_.map + run.start * sizeof(MapEntry), std::as_bytes(std::span(entries))}},
                  {});
  }
}

void ShadowMemory::startStep(DeviceMemory& buffer, std::uint64_t stepsBefore) const {
  if (!clocks_.empty()) buffer.zero(clocks_);
  sendLayout(buffer, stepsBefore);
}

void ShadowMemory::startWave(DeviceMemory& buffer) const {
  if (groupCells_ < cells_.end) buffer.zero({groupCells_, cells_.end});
}

}  // namespace rhizome::runtime
