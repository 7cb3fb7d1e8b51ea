#include "runtime/split/crew.hpp"

#include <future>

#include "runtime/split/perform.hpp"

namespace rhizome::split {

LocalCrew::LocalCrew(std::vector<Device> devices) : devices_(std::move(devices)) {
  for (const Device& device : devices_) infos_.push_back(device.info());
}

std::vector<Delta> LocalCrew::perform(const graph::Subject& subject, std::span<const Task* const> tasks) {
  std::vector<std::future<Delta>> running;
  running.reserve(tasks.size());
  for (std::size_t index = 0; index < tasks.size(); ++index)
    running.push_back(std::async(index == 0 || !tasks[index] ? std::launch::deferred : std::launch::async, [&, index] {
      return tasks[index] ? split::perform(devices_[index], subject, *tasks[index]) : Delta();
    }));
  std::vector<Delta> deltas;
  deltas.reserve(running.size());
  for (std::future<Delta>& one : running) deltas.push_back(one.get());
  return deltas;
}

}  // namespace rhizome::split
