// One round of a split launch over MPI. Whatever fails, every rank sends and receives all that the others expect.
#pragma once

#include "runtime/split/mpi/messages.hpp"
#include "runtime/split/worker_pool.hpp"

namespace rhizome::runtime::mpi {

/// Rank 0's end.
class RankWorkers final : public split::WorkerPool {
 public:
  RankWorkers(Channel& channel, const Device& own, std::vector<DeviceInfo> devices)
      : channel_(channel), own_(own), devices_(std::move(devices)) {}

  [[nodiscard]] std::span<const DeviceInfo> devices() const override { return devices_; }
  std::vector<split::Delta> launch(const TypeHandle& handle, std::span<const split::Task* const> tasks) override;

  /// The first part of the last round in which a work-item failed, if any.
  std::optional<split::Delta> takeFailedPart() { return std::exchange(failedPart_, std::nullopt); }

 private:
  void assign(const TypeHandle& handle, std::span<const split::Task* const> tasks, bool hasStopToken);

  Channel& channel_;
  Device own_;
  std::vector<DeviceInfo> devices_;
  std::optional<split::Delta> failedPart_;
};

/// Any other rank's end: does its part of each round, until there are no more.
void serveRounds(Channel& channel, const Device& device, const detail::Root* kernel);

}  // namespace rhizome::runtime::mpi
