#include "runtime/split/worker_pool.hpp"

#include <future>

#include "runtime/split/part_request.hpp"

namespace rhizome::runtime::split {

LocalWorkers::LocalWorkers(std::vector<Device> devices) : devices_(std::move(devices)) {
  for (const Device& device : devices_) infos_.push_back(device.info());
}

std::vector<Delta> LocalWorkers::launch(const TypeHandle& handle, std::span<const Task* const> tasks) {
  std::vector<std::future<Delta>> running;
  running.reserve(tasks.size());
  for (std::size_t index = 0; index < tasks.size(); ++index)
    running.push_back(std::async(index == 0 || !tasks[index] ? std::launch::deferred : std::launch::async, [&, index] {
      return tasks[index] ? launchPart(devices_[index], handle, *tasks[index]) : Delta();
    }));
  std::vector<Delta> deltas;
  deltas.reserve(running.size());
  for (std::future<Delta>& one : running) deltas.push_back(one.get());
  return deltas;
}

}  // namespace rhizome::runtime::split
