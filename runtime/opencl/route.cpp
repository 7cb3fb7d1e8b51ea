#include "runtime/opencl/route.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "rhizome/errors.hpp"
#include "runtime/core/environment.hpp"
#include "runtime/graph/parallel.hpp"

namespace rhizome::opencl {

bool sharesHostMemory(const cl::Device& device) {
  const auto forced = core::environmentVariable("RHIZOME_TRANSFERS");
  if (!forced) return device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE;
  if (forced != "mapped" && forced != "ring")
    throw DeviceError(fmt::format("RHIZOME_TRANSFERS is \"{}\", but the choices are ring and mapped", *forced));
  return forced == "mapped";
}

void Copying::add(const Window& window) {
  const auto& [stream, offset, bytes] = window;
  for (std::uint64_t done = 0; done < bytes.size(); done += graph::bytesPerTask)
    tasks_.push_back({stream, offset + done, bytes.subspan(done, std::min(graph::bytesPerTask, bytes.size() - done))});
}

void Copying::run() const {
  graph::inParallelOrAlone(tasks_.size(), [&](std::uint64_t index) {
    const auto& [stream, offset, bytes] = tasks_[index];
    stream->copy(offset, bytes);
  });
}

}  // namespace rhizome::opencl
