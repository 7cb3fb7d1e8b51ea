// The main peer: OpenCL C written by hand, launched the plain way on the device that Rhizome uses, and in Rhizome's
// floating-point mode (no contraction, correctly rounded division).
#pragma once

#include "tools/benchmarks/harness/measure.hpp"
#include "tools/benchmarks/solver.hpp"

struct _cl_device_id;

namespace rhizome::benchmark {

struct OpenclSession;

_cl_device_id* openclDeviceOf(const Device& device);

/// A hand-written kernel with its buffers on the device, which are allocated once. Each call waits.
class OpenclKernel {
 public:
  OpenclKernel(const Device& device, HandWritten code);

  /// Flattens the objects, and sends the inputs.
  void upload() const;
  /// Returns the time by the device's clock.
  Milliseconds launch() const;
  /// Fetches the outputs, and puts them in the objects.
  void download() const;
  /// All three.
  Timing run() const;

 private:
  HandWritten code_;
  std::shared_ptr<OpenclSession> session_;
};

/// Runs the job's hand-written kernel, from the host's objects to the host's objects.
Contestant plainOpencl(const Device& device, const Job& job);

/// The length of `b` must be a multiple of 256.
std::unique_ptr<Solver> openclSolver(const Device& device, const std::vector<double>& b);

/// Launches an empty kernel and waits for it.
std::function<void()> rawLaunch(const Device& device);

}  // namespace rhizome::benchmark
