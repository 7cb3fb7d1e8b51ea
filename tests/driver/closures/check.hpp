// What the programs of closures_test.cpp share. They print a line for each check that fails.
#pragma once

#include <cstdio>
#include <iostream>
#include <rhizome/rhizome.hpp>

#define CHECK(...) ((__VA_ARGS__) ? 0 : std::printf("%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__))

/// Runs one work-item on the device, and checks it against the host.
template <class Kernel>
void launch(Kernel&& kernel) {
  if (const rhizome::Report report = rhizome::verify(rhizome::Device::best(), kernel); !report.ok())
    std::cout << report;
}

/// A kernel class that holds the user's function object, as those of the algorithms do.
template <class Function, class Result>
struct RHIZOME_KERNEL Call {
  char before = 1;
  [[no_unique_address]] Function function;
  char after = 2;
  Result result = {};

  void gpuMethod() {
    const Function copy = function;
    result = Result(copy(before + after));
  }
};

/// `function(3)`, from the device.
template <class Result = long, class Function>
Result valueOf(Function function) {
  Call<Function, Result> call{.function = function};
  rhizome::Device::best().run(call);
  return call.result;
}
