#include "runtime/backends/opencl/copy_strategy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "rhizome/errors.hpp"
#include "runtime/support/environment.hpp"
#include "runtime/support/parallel.hpp"

namespace rhizome::runtime::opencl {

bool sharesHostMemory(const cl::Device& device) {
  const auto forced = environmentVariable("RHIZOME_TRANSFERS");
  if (!forced) return device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE;
  if (forced != "mapped" && forced != "ring")
    throw DeviceError(fmt::format("RHIZOME_TRANSFERS is \"{}\", but the choices are ring and mapped", *forced));
  return forced == "mapped";
}

void ParallelCopy::add(const Window& window) {
  const auto& [stream, address, bytes] = window;
  for (std::uint64_t done = 0; done < bytes.size(); done += bytesPerTask)
    tasks_.push_back({stream, address + done, bytes.subspan(done, std::min(bytesPerTask, bytes.size() - done))});
}

void ParallelCopy::run() const {
  inParallelOrAlone(tasks_.size(), [&](std::uint64_t index) {
    const auto& [stream, address, bytes] = tasks_[index];
    stream->copy(address, bytes);
  });
}

}  // namespace rhizome::runtime::opencl
