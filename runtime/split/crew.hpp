// The devices that share a launch, wherever they are.
#pragma once

#include "rhizome/device.hpp"
#include "runtime/graph/module.hpp"
#include "runtime/split/order.hpp"

namespace rhizome::split {

class Crew {
 public:
  virtual ~Crew() = default;

  [[nodiscard]] virtual std::span<const DeviceInfo> devices() const = 0;
  /// Runs a task on each device at the same time. A device with a null task gives an empty delta. If any throws, so
  /// does this, once all have ended.
  virtual std::vector<Delta> perform(const graph::Subject& subject, std::span<const Task* const> tasks) = 0;
};

/// Devices of this process.
class LocalCrew final : public Crew {
 public:
  explicit LocalCrew(std::vector<Device> devices);

  [[nodiscard]] std::span<const DeviceInfo> devices() const override { return infos_; }
  std::vector<Delta> perform(const graph::Subject& subject, std::span<const Task* const> tasks) override;

 private:
  std::vector<Device> devices_;
  std::vector<DeviceInfo> infos_;
};

}  // namespace rhizome::split
