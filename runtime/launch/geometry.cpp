// The rules of thumb that size work-groups and waves.
#include "runtime/launch/geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "rhizome/errors.hpp"
#include "runtime/support/drivers.hpp"
#include "runtime/support/extents.hpp"
#include "runtime/support/text.hpp"

namespace rhizome::runtime {
namespace {

constexpr std::size_t fullGroup = 256;
constexpr std::size_t smallCpuGroup = 16;
constexpr std::size_t gpuLanes = 32;
constexpr std::size_t groupsPerCore = 8;  // Evens out items of unequal cost.

/// Small launches get small groups, so that they still occupy every compute unit. There are few steps, because a CPU
/// driver compiles the kernel again for each group size.
std::size_t preferredGroupItems(std::size_t items, const format::Code& code, const DeviceInfo& device) {
  // Larger groups would gain such a kernel little, and its builds take longest.
  if (code.isLarge && isPoclCpu(device)) return items < poclLongSide ? 1 : fullGroup;
  const std::size_t itemsPerUnit = items / std::max(device.computeUnits, 1U);
  if (device.type != DeviceType::Cpu) return itemsPerUnit >= fullGroup ? fullGroup : gpuLanes;
  for (const std::size_t candidate : {fullGroup, smallCpuGroup})
    if (itemsPerUnit >= candidate * groupsPerCore) return candidate;
  return 1;
}

/// The largest useful power of two for dimension `d` of a group.
std::size_t longestSide(std::size_t d, std::size_t size, const format::Code& code, const DeviceInfo& device) {
  const bool mayRoundUp = d < code.dimensions;
  const std::size_t side = mayRoundUp ? std::bit_ceil(size) : std::size_t{1} << std::countr_zero(size);
  return std::min(side, std::bit_floor(device.maxGroupExtent[d]));
}

}  // namespace

void checkGroupFits(const Extent& group, const format::Program& program, const DeviceInfo& device, std::size_t limit) {
  if (volume(group) > limit)
    throw DeviceError(fmt::format("a work-group of {} has {} items, but {} allows at most {} for {}", extentText(group),
                                  volume(group), device.name, limit, program.name));
  for (std::size_t d = 0; d < group.size(); ++d)
    if (group[d] > device.maxGroupExtent[d])
      throw DeviceError(fmt::format("a work-group of {} has {} items in dimension {}, but {} allows at most {}",
                                    extentText(group), group[d], d, device.name, device.maxGroupExtent[d]));
}

Extent chooseGroup(const Range& range, const format::Program& program, const format::Code& code,
                   const DeviceInfo& device, std::size_t limit) {
  if (range.group()) {
    checkGroupFits(*range.group(), program, device, limit);
    return *range.group();
  }
  if (program.hasBarriers) throw DeviceError(missingGroupText(program.name));
  const std::size_t items = std::bit_floor(std::min(limit, preferredGroupItems(range.itemCount(), code, device)));
  Extent group = {1, 1, 1};
  const auto widen = [&](std::size_t d, std::size_t most) {
    const std::size_t left = items / (volume(group) / group[d]);
    group[d] = std::min({most, left, longestSide(d, range.size()[d], code, device)});
  };
  // On a GPU a tile shares more cached data than a row does, as long as each row of it fills the lanes.
  widen(0, device.type == DeviceType::Cpu ? items : gpuLanes);
  widen(1, items);
  widen(2, items);
  widen(0, items);
  return group;
}

std::vector<Range> typicalRanges(const DeviceInfo& device) {
  const std::size_t groups = groupsPerCore * std::max(device.computeUnits, 1U);
  return {smallCpuGroup * groups, std::max(fullGroup * groups, poclLongSide), fullGroup * groups, 1};
}

std::size_t Portion::itemCount() const {
  std::size_t groups = 0;
  for (const Wave& box : boxes) groups += volume(box.groups);
  return groups * volume(group);
}

Waves::Waves(const Extent& groupCount, std::size_t maxGroups, const Extent& first)
    : groupCount_(groupCount), first_(first) {
  for (std::size_t d = 0; d < shape_.size(); ++d) {
    shape_[d] = std::min(groupCount[d], maxGroups);
    maxGroups /= shape_[d];
  }
}

std::size_t Waves::count() const { return volume(groupsCovering(groupCount_, shape_)); }

Wave Waves::operator[](std::size_t index) const {
  Wave wave = {positionAt(index, groupsCovering(groupCount_, shape_)), shape_};
  for (std::size_t d = 0; d < shape_.size(); ++d) {
    wave.firstGroup[d] *= shape_[d];
    wave.groups[d] = std::min(shape_[d], groupCount_[d] - wave.firstGroup[d]);
    wave.firstGroup[d] += first_[d];
  }
  return wave;
}

std::size_t Waves::groupsInLargest() const { return volume(shape_); }

std::size_t lanesOf(const DeviceInfo& device, std::size_t groupItems) {
  // A GPU moves memory in sectors of four words. Any more lanes would gain nothing where the items are at one depth,
  // and lose where they are not. A CPU runs one item after another.
  constexpr std::size_t wordsOfSector = 4;
  return device.type == DeviceType::Cpu ? 1 : std::gcd(groupItems, wordsOfSector);
}

std::size_t itemsPerGroup(std::size_t stackBytes) {
  constexpr std::size_t stacksOfAGroup = std::size_t{16} << 20;
  return std::max<std::size_t>(stacksOfAGroup / std::max<std::size_t>(stackBytes, 1), 1);
}

std::size_t groupsPerWave(const DeviceInfo& device, std::size_t bytesPerGroup, std::size_t room) {
  if (bytesPerGroup == 0) return std::numeric_limits<std::size_t>::max();
  // A CPU gains from stacks that stay in its cache; a GPU needs a great many items in flight.
  const std::size_t budget = device.type == DeviceType::Cpu ? std::size_t{32} << 20 : device.globalMemory / 64;
  const std::size_t wanted = std::max<std::size_t>(budget / bytesPerGroup, device.computeUnits);
  return std::max<std::size_t>(std::min(wanted, room / bytesPerGroup), 1);
}

}  // namespace rhizome::runtime
