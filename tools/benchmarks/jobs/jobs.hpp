// The jobs that are timed end to end. They are built once, with checks.
#pragma once

#include <cstddef>
#include <functional>

#include "tools/benchmarks/algorithm.hpp"
#include "tools/benchmarks/job.hpp"
#include "tools/benchmarks/solver.hpp"

namespace rhizome::benchmark {

/// Its arguments start with two inputs and an output, all of `count` floats, which must be a multiple of 256.
Job vectorAdd(std::size_t count);
Job jaggedRows(std::size_t count);
/// Has no hand-written form.
Job rayTracer(Scale scale);

/// The calls that can be made with one kernel and its objects. Each launch changes them.
struct MirrorJob {
  std::function<void(const Device&)> run;
  std::function<void(Mirror&)> launch, push, forget;
  std::function<std::size_t()> digest;  ///< Of the host's objects.
};
struct NamedMirrorJob {
  const char* name;
  MirrorJob (*prepare)(std::size_t count);
};

/// For a kernel that builds its objects from their count, and has a `digest`.
template <class Kernel>
MirrorJob mirrorJobOf(std::size_t count) {
  const auto kernel = std::make_shared<Kernel>(count);
  return {[=](const Device& device) { device.run(*kernel, count); },
          [=](Mirror& mirror) { mirror.run(*kernel, count); }, [=](Mirror& mirror) { mirror.push(*kernel); },
          [=](Mirror& mirror) { mirror.forget(*kernel); }, [=] { return kernel->digest(); }};
}

/// Long arrays of objects.
std::vector<NamedMirrorJob> mirrorJobs();
/// Maps and pointer graphs.
std::vector<NamedMirrorJob> linkedJobs();

std::unique_ptr<AlgorithmLibrary> mirroredAlgorithms(const Device& device, const std::vector<unsigned>& input);
std::unique_ptr<Solver> mirroredSolver(const Device& device, const std::vector<double>& b);

/// A kernel that does nothing, in a mirror.
std::function<void()> emptyMirrorLaunch(const Device& device);
/// A kernel that adds to each of a few numbers. The function returns whether they are right.
std::function<bool()> smallLaunch(const Device& device);

}  // namespace rhizome::benchmark
