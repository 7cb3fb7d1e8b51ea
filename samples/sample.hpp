// What every sample does around its kernel: picks a device, and prints the comparison with the CPU.
#pragma once

#include <cstdlib>
#include <exception>
#include <iostream>
#include <rhizome/rhizome.hpp>

using Sample = rhizome::Report(const rhizome::Device& device);

/// Returns the program's exit status: success only if the device and the CPU agree.
inline int runSample(Sample& sample) {
  try {
    const auto device = rhizome::Device::best();
    std::cout << "Device: " << device.info() << '\n';
    const rhizome::Report report = sample(device);
    std::cout << "Against the CPU: " << report;
    return report.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
