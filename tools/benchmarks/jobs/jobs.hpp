// The jobs that are timed end to end. They are built once, with checks.
#pragma once

#include <cstddef>
#include <functional>

#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

/// Its arguments start with two inputs and an output, all of `count` floats, which must be a multiple of 256.
Job vectorAdd(std::size_t count);
Job jaggedRows(std::size_t count);
/// Has no hand-written form.
Job rayTracer(Scale scale);

/// A kernel that does nothing, in a mirror.
std::function<void()> emptyMirrorLaunch(const Device& device);
/// A kernel that adds to each of a few numbers. The function returns whether they are right.
std::function<bool()> smallLaunch(const Device& device);

}  // namespace rhizome::benchmark
