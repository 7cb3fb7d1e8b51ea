// The main peer: OpenCL C written by hand, launched the plain way on the device that Rhizome uses, and in Rhizome's
// floating-point mode (no contraction, correctly rounded division).
#pragma once

#include "tools/benchmarks/harness/measure.hpp"
#include "tools/benchmarks/solver.hpp"

struct _cl_device_id;

namespace rhizome::benchmark {

_cl_device_id* openclDeviceOf(const Device& device);

/// Flattens, uploads the inputs, runs, and downloads the outputs. The device's buffers are allocated once, beforehand.
Contestant plainOpencl(const Device& device, const Job& job);

/// The length of `b` must be a multiple of 256.
std::unique_ptr<Solver> openclSolver(const Device& device, const std::vector<double>& b);

/// Launches an empty kernel and waits for it.
std::function<void()> rawLaunch(const Device& device);

}  // namespace rhizome::benchmark
