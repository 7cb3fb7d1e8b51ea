// Builds each version of a kernel for one device, once.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "rhizome/device_info.hpp"
#include "runtime/graph/module.hpp"
#include "runtime/opencl/api.hpp"
#include "runtime/opencl/capabilities.hpp"
#include "runtime/opencl/disk_cache.hpp"
#include "runtime/opencl/room.hpp"

namespace rhizome::opencl {

struct BuiltKernel {
  const format::Code* code = nullptr;
  cl::Kernel kernel;  ///< Its arguments may be set only by the launch that holds the device.
  std::size_t maxGroupSize = 0;
  Appetite appetite = {};  ///< Of its last launch; under the same rule as `kernel`.
};

/// May be used from any thread.
class ProgramCache {
 public:
  ProgramCache(cl::Context context, cl::Device device, const DeviceInfo& info);

  /// Throws a `DeviceError` with the driver's log if the program does not build.
  BuiltKernel& get(const graph::Subject& subject, const format::Code& code);

 private:
  struct Entry {
    std::mutex building;
    std::shared_ptr<const graph::Module> module;  ///< Keeps the key from being reused for another program.
    BuiltKernel built;
  };

  Entry& entryFor(const format::Code& code);
  BuiltKernel build(const format::Program& program, const format::Code& code);
  /// Null unless an earlier process left a binary that the driver accepts.
  cl::Kernel loadKernel(const std::string& key, const format::Code& code, const std::string& options) const;
  cl::Program compile(const format::Program& program, const format::Code& code, const std::string& options) const;

  cl::Context context_;
  cl::Device device_;
  const DeviceInfo& info_;
  Arithmetic arithmetic_;
  DiskCache files_;
  std::once_flag warnedOfInexactness_;
  std::mutex mutex_;
  std::map<const format::Code*, Entry> entries_;
};

}  // namespace rhizome::opencl
