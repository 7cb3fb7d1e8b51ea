// Applies one function to many inputs, on a device and on the host, for the tests of the device library.
#pragma once

#include <rhizome/gtest.hpp>
#include <type_traits>
#include <vector>

namespace rhizome::testing {

template <class Function, class Input>
struct RHIZOME_KERNEL Mapping {
  std::vector<Input> inputs;
  std::vector<std::invoke_result_t<Function, const Input&>> results;

  void gpuMethod() { results[globalId()] = Function{}(inputs[globalId()]); }
};

/// Whether `Function`, a lambda without captures, gives the host's result for each of `inputs`.
template <class Function, class Input>
::testing::AssertionResult MapsLikeHost(const std::vector<Input>& inputs, Function, Tolerance tolerance = {}) {
  Mapping<Function, Input> kernel{inputs, {}};
  kernel.results.resize(inputs.size());
  return MatchesHost(Device::best(), kernel, inputs.size(), tolerance);
}

}  // namespace rhizome::testing
