// The devices that share a launch, wherever they are.
#pragma once

#include "rhizome/device.hpp"
#include "runtime/split/part_request.hpp"
#include "runtime/types/module.hpp"

namespace rhizome::runtime::split {

class WorkerPool {
 public:
  virtual ~WorkerPool() = default;

  [[nodiscard]] virtual std::span<const DeviceInfo> devices() const = 0;
  /// Runs a task on each device at the same time. A device with a null task gives an empty delta. If any throws, so
  /// does this, once all have ended.
  virtual std::vector<Delta> launch(const TypeHandle& handle, std::span<const Task* const> tasks) = 0;
};

/// Devices of this process.
class LocalWorkers final : public WorkerPool {
 public:
  explicit LocalWorkers(std::vector<Device> devices);

  [[nodiscard]] std::span<const DeviceInfo> devices() const override { return infos_; }
  std::vector<Delta> launch(const TypeHandle& handle, std::span<const Task* const> tasks) override;

 private:
  std::vector<Device> devices_;
  std::vector<DeviceInfo> infos_;
};

}  // namespace rhizome::runtime::split
