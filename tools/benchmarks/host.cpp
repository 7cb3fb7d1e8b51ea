// rhizome-host-benchmark: times kernels on Device::host() beside a plain parallel loop, and prints the ratios.
#include <fmt/format.h>
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>

#include "tools/benchmarks/command_lines.hpp"
#include "tools/benchmarks/harness/measure.hpp"

namespace rhizome::benchmark::on_host {

/// So little work that any cost for each item shows.
struct Affine {
  static float of(float value) { return 3 * value + 1; }
};

struct LogisticMap {
  static float of(float value) {
    for (int step = 0; step < 16; ++step) value = 3.7F * value * (1 - value);
    return value;
  }
};

template <class Function>
struct RHIZOME_KERNEL Transform {
  std::vector<float> inputs, outputs;

  void gpuMethod() { outputs[globalId()] = Function::of(inputs[globalId()]); }
};

template <class Function>
void plainLoop(const std::vector<float>& inputs, std::vector<float>& outputs) {
  using Stretch = tbb::blocked_range<std::size_t>;
  tbb::parallel_for(Stretch(0, inputs.size()), [&](const Stretch& items) {
    for (std::size_t i = items.begin(); i < items.end(); ++i) outputs[i] = Function::of(inputs[i]);
  });
}

template <class Function>
void printRatio(const Setup& setup, const char* name, const Range& range) {
  std::vector<float> outputs(range.itemCount());
  Transform<Function> kernel{outputs, outputs};
  for (std::size_t i = 0; i < outputs.size(); ++i) kernel.inputs[i] = static_cast<float>(i % 1000) / 1000;

  const std::vector<Timing> times = race(setup.rounds, {timed([&] { setup.device.run(kernel, range); }),
                                                        timed([&] { plainLoop<Function>(kernel.inputs, outputs); })});
  require(kernel.outputs == outputs && outputs.back() == Function::of(kernel.inputs.back()), name);
  const Milliseconds ours = times[0].total;
  const Milliseconds theirs = times[1].total;
  fmt::print("{:28} {:10.3f} {:10.3f} {:6.2f}\n", name, ours.count(), theirs.count(), ours / theirs);
}

void printRatios(const Setup& setup) {
  fmt::print("The host, on {} threads. Medians of {} rounds, in milliseconds.\n\n{:28} {:>10} {:>10} {:>6}\n",
             setup.device.info().computeUnits, setup.rounds, "", "Rhizome", "oneTBB", "ratio");
  const Range plain(setup.scale == Scale::Quick ? 1 << 12 : 1 << 26);
  const Range grouped = Range(plain).groupedBy(256);
  printRatio<Affine>(setup, "scale", plain);
  printRatio<Affine>(setup, "scale, groups of 256", grouped);
  printRatio<LogisticMap>(setup, "logistic map", plain);
  printRatio<LogisticMap>(setup, "logistic map, groups of 256", grouped);
}

}  // namespace rhizome::benchmark::on_host

int main(int argc, char** argv) {
  bool quick = false;
  rhizome::benchmark::parseHostOptions(argc, argv, quick);
  try {
    using rhizome::benchmark::Scale;
    rhizome::benchmark::on_host::printRatios(
        {rhizome::Device::host(), quick ? Scale::Quick : Scale::Cpu, 21, 1, nullptr});
  } catch (const std::exception& error) {
    fmt::print(stderr, "rhizome-host-benchmark: {}\n", error.what());
    return 1;
  }
}
