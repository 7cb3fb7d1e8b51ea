// The interface of the library that is built from the .cu files. A function that returns text returns the error, or
// null.
#pragma once

#include <cstddef>

#include "../algorithm.hpp"
#include "../argument.hpp"

extern "C" {

/// `name` receives that of the first CUDA device, which the kernels run on.
const char* cudaPeerDevice(const char** name);

bool cudaPeerHas(const char* kernel);

/// Uploads the inputs, runs, and downloads the outputs. `size` and `group` have three dimensions. Buffers on the device
/// are kept for the next call.
const char* cudaPeerRun(const char* kernel, const rhizome::benchmark::Argument* arguments, std::size_t count,
                        const std::size_t* size, const std::size_t* group, float* kernelMilliseconds);

/// CUB, with `input` on the device. The caller deletes it. It and its calls throw their errors.
rhizome::benchmark::AlgorithmLibrary* cudaPeerAlgorithms(const std::vector<unsigned>& input);
}
