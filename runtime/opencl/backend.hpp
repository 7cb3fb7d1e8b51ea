// Launches kernels on one OpenCL device.
#pragma once

#include <memory>
#include <mutex>

#include "rhizome/errors.hpp"
#include "runtime/core/backend.hpp"
#include "runtime/opencl/heap.hpp"
#include "runtime/opencl/program_cache.hpp"

namespace rhizome::opencl {

/// Throws `DeviceError` if the driver refuses.
std::unique_ptr<detail::Backend> openBackend(const cl::Device& device, const DeviceInfo& info);

/// What a mirror, or a part of a split launch, shares with the other users of its device.
struct Workbench {
  const DeviceInfo& device;
  ProgramCache& programs;
  Courier& courier;
  std::mutex& busy;  ///< To be held while using the courier, or a kernel's arguments.
  Heap& heap;

  /// Calls `action` with the heap to itself.
  template <class Action>
  std::invoke_result_t<Action> withHeap(Action action) const {
    const std::scoped_lock lock(busy);
    try {
      return action();
    } catch (const cl::Error&) {
      heap.release();  // It may have been left mapped, or never have had memory behind it.
      throw;
    }
  }
};

/// `backend` must come from `openBackend`.
Workbench workbenchOf(detail::Backend& backend);

/// For a failure while results were going straight into the user's memory.
DeviceError finalDownloadError(const DeviceInfo& device, const cl::Error& error);

/// Calls the driver, whose failures become `DeviceError`s.
template <class Action>
std::invoke_result_t<Action> onDriver(const DeviceInfo& device, Action action) {
  try {
    return action();
  } catch (const cl::Error& error) {
    throw DeviceError(device.name + ": " + failureText(error));
  }
}

}  // namespace rhizome::opencl
