#include "runtime/split/load_balancer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/support/extents.hpp"

namespace rhizome::runtime::split {

LoadBalancer::LoadBalancer(std::span<const DeviceInfo> devices) {
  constexpr double gpuAdvantage = 8;  // One of a GPU's compute units has about this many times a core's lanes.
  for (const DeviceInfo& device : devices) {
    speeds_.push_back(std::max(device.computeUnits, 1U) * (device.type == DeviceType::Gpu ? gpuAdvantage : 1));
    computeUnits_ += std::max(device.computeUnits, 1U);
  }
}

std::vector<std::size_t> LoadBalancer::divide(std::size_t units) const {
  const std::size_t least = units >= speeds_.size() ? 1 : 0;
  const auto rest = static_cast<long double>(units - least * speeds_.size());
  const double total = std::accumulate(speeds_.begin(), speeds_.end(), 0.0);
  std::vector<std::size_t> starts{0};
  double before = 0;
  for (const double speed : speeds_) {
    before += speed;
    starts.push_back(least * starts.size() + static_cast<std::size_t>(std::round(rest * (before / total))));
  }
  return starts;
}

std::vector<std::vector<Wave>> LoadBalancer::deal(const Extent& groupCount) const {
  constexpr std::size_t mostRounds = 8;
  constexpr std::size_t layersPerDevice = 8;  // In a round. Fewer would make the shares coarse.
  constexpr std::size_t groupsPerUnit = 16;   // In a round. Fewer would leave units idle at its end.
  const std::size_t leastLayers = layersPerDevice * speeds_.size();
  // Layers of the last dimension usually lie together in memory.
  std::size_t across = std::ranges::max_element(groupCount) - groupCount.begin();
  for (std::size_t d = across; d < groupCount.size(); ++d)
    if (groupCount[d] >= leastLayers) across = d;

  const std::size_t layers = groupCount[across];
  const std::size_t rounds = std::clamp<std::size_t>(
      std::min(layers / leastLayers, volume(groupCount) / (groupsPerUnit * computeUnits_)), 1, mostRounds);
  std::vector<std::vector<Wave>> boxes(speeds_.size());
  for (std::size_t round = 0, first = 0; round < rounds; ++round) {
    const std::vector<std::size_t> starts = divide((layers - first) / (rounds - round));
    for (std::size_t device = 0; device < boxes.size(); ++device) {
      Wave box{{0, 0, 0}, groupCount};
      box.firstGroup[across] = first + starts[device];
      box.groups[across] = starts[device + 1] - starts[device];
      if (box.groups[across] != 0) boxes[device].push_back(box);
    }
    first += starts.back();
  }
  return boxes;
}

void LoadBalancer::note(std::span<const Timing> timings) {
  if (std::ranges::any_of(timings, [](const Timing& timing) { return timing.items == 0 || timing.time.count() <= 0; }))
    return;
  for (std::size_t device = 0; device < timings.size(); ++device) {
    const double speed = static_cast<double>(timings[device].items) / static_cast<double>(timings[device].time.count());
    // The geometric mean damps noise, and keeps the ratios right when all items become dearer or cheaper.
    speeds_[device] = isMeasured_ ? std::sqrt(speeds_[device] * speed) : speed;
  }
  isMeasured_ = true;
}

}  // namespace rhizome::runtime::split
