// rhizome-benchmark: runs Rhizome beside its peers, checks every result, and prints ratios beside their targets.
#include <fmt/format.h>
#include <fmt/ostream.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <optional>

#include "tools/benchmarks/command_lines.hpp"
#include "tools/benchmarks/harness/kernel_times.hpp"
#include "tools/benchmarks/harness/objects.hpp"
#include "tools/benchmarks/harness/parts.hpp"
#include "tools/benchmarks/harness/peak_memory.hpp"
#include "tools/benchmarks/peers/cuda.hpp"

namespace rhizome::benchmark {
namespace {

struct Part {
  std::string name;
  std::string group;
  std::function<void(const Setup&, Table&)> run;
  std::function<void(Table&)> summarize{};  ///< Called if no other part of the group follows.
};

bool includes(const Choices& choices, const std::string& name, const std::string& group) {
  const std::vector<std::string>& names = choices.names;
  return names.empty() || std::ranges::count(names, name) > 0 || std::ranges::count(names, group) > 0;
}

Part algorithmPart(const NamedAlgorithm& named) {
  return {named.name, "algorithms", std::bind_front(timeAlgorithm, named)};
}

std::vector<Part> allParts() {
  // First, since later launches reuse the memory that the first one takes.
  std::vector<Part> parts{{"memory", "overheads", extraMemory}};
  const auto kernels = std::make_shared<KernelTimes>();
  for (std::size_t index = 0; index < checkedKernels().size(); ++index)
    parts.push_back({checkedKernels()[index].name, "kernels", std::bind_front(&KernelTimes::measure, kernels, index),
                     std::bind_front(&KernelTimes::summarize, kernels)});
  for (std::size_t index = 0; index < checkedKernels().size(); ++index)
    parts.push_back({fmt::format("sanitized-{}", checkedKernels()[index].name), "sanitizer",
                     std::bind_front(sanitizerCost, index)});
  const auto objects = std::make_shared<ObjectTimes>();
  for (const NamedObjectJob& named : objectKernels())
    parts.push_back({named.name, "objects", std::bind_front(&ObjectTimes::measure, objects, named),
                     std::bind_front(&ObjectTimes::summarize, objects)});
  for (const NamedObjectJob& named : objectKernels())
    parts.push_back({fmt::format("run-{}", named.name), "run-objects", std::bind_front(objectsEndToEnd, named)});
  parts.insert(parts.end(), {{"vector-add", "end-to-end", vectorAddEndToEnd},
                             {"sobel-end-to-end", "end-to-end", sobelEndToEnd},
                             {"jagged-rows", "end-to-end", jaggedRowsEndToEnd},
                             {"ray-tracer", "end-to-end", rayTracerEndToEnd},
                             algorithmPart({"reduce", Algorithm::Reduce, 1.3}),
                             algorithmPart({"exclusive-scan", Algorithm::ExclusiveScan, 1.7}),
                             algorithmPart({"copy-if", Algorithm::CopyIf, 2.0}),
                             algorithmPart({"sort", Algorithm::Sort, 2.5}),
                             algorithmPart({"sort-by-comparison", Algorithm::SortByComparison, 2.0}),
                             {"conjugate-gradients", "algorithms", solverStep},
                             {"stdpar", "standard", standardPrograms},
                             {"launch", "overheads", launchOverhead},
                             {"mirrors", "overheads", mirrorCalls},
                             {"graph-memory", "overheads", graphMemory},
                             {"round-trip", "overheads", graphRoundTrips},
                             {"translation", "build", translationTime},
                             {"small-program", "build", smallProgramTime},
                             {"first-launch", "build", firstLaunches}});
  return parts;
}

void printSources(const Choices& choices) {
  for (const auto& [variant, kernels] : {std::pair{"checked", checkedKernels()}, {"UNCHECKED", uncheckedKernels()}})
    for (const NamedJob& kernel : kernels)
      if (includes(choices, kernel.name, "kernels"))
        fmt::print("// {}, {}\n{}\n", kernel.name, variant, kernel.prepare(Scale::Quick).fastestSource);
  for (const NamedObjectJob& named : objectKernels())
    if (includes(choices, named.name, "objects"))
      fmt::print("// {}\n{}\n", named.name, named.prepare(named.counts.quick).fastestSource);
}

/// A part that fails does not stop the others. Returns whether all passed.
bool runParts(std::vector<Part> parts, const Choices& choices) {
  const Device device = Device::best();
  if (device.info().type == DeviceType::Host) throw std::runtime_error("the benchmark needs an OpenCL device");
  const bool onCpu = device.info().type == DeviceType::Cpu;
  std::optional<CudaLibrary> cuda;
  if (!choices.cudaPath.empty() && !onCpu) cuda.emplace(choices.cudaPath);
  const Scale scale = choices.quick ? Scale::Quick : onCpu && !choices.large ? Scale::Cpu : Scale::Gpu;
  const Setup setup{device,          scale, choices.quick ? 1 : choices.rounds, choices.shrink, cuda ? &*cuda : nullptr,
                    choices.baseline};

  Table table(setup);
  fmt::print("Device: {}, driver {}\nHost: {} cores\nCUDA: {}\n", fmt::streamed(device.info()),
             device.info().driverVersion, Device::host().info().computeUnits,
             cuda ? cuda->deviceName() : "skipped; it needs a GPU, and nvcc when building or else --cuda");
  table.line(
      fmt::format("Medians of {} rounds, at the sizes for a {}.", setup.rounds, scale == Scale::Cpu ? "CPU" : "GPU"));
#ifndef __OPTIMIZE__
  table.line("This build is not optimised: only kernel times on the device mean anything.");
#endif

  bool passed = true;
  std::erase_if(parts, [&](const Part& part) { return !includes(choices, part.name, part.group); });
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Part& part = parts[index];
    try {
      part.run(setup, table);
      if (choices.quick) fmt::print("{}: ok\n", part.name);
    } catch (const std::exception& error) {
      fmt::print("{}: FAILED: {}\n", part.name, error.what());
      passed = false;
    }
    if (part.summarize && (index + 1 == parts.size() || parts[index + 1].group != part.group)) part.summarize(table);
    std::fflush(stdout);
  }
  return passed;
}

}  // namespace
}  // namespace rhizome::benchmark

int main(int argc, char** argv) {
  namespace benchmark = rhizome::benchmark;
  const std::vector<benchmark::Part> parts = benchmark::allParts();
  std::vector<std::string> known;
  for (const benchmark::Part& part : parts) {
    if (std::ranges::count(known, part.group) == 0) known.push_back(part.group);
    known.push_back(part.name);
  }

  benchmark::Choices choices;
  if (std::filesystem::exists(CUDA_PEER)) choices.cudaPath = CUDA_PEER;  // A copied program may lack it.
  benchmark::parseBenchmarkOptions(argc, argv, known, choices);

  try {
    if (const std::vector<std::size_t>& peakOf = choices.peakOf; !peakOf.empty()) {
      fmt::print("{}\n", benchmark::peakInThisProcess(peakOf[0], peakOf[1], static_cast<benchmark::Use>(peakOf[2])));
      return 0;
    }
    if (!choices.source) return benchmark::runParts(parts, choices) ? 0 : 1;
    benchmark::printSources(choices);
  } catch (const std::exception& error) {
    fmt::print(stderr, "rhizome-benchmark: {}\n", error.what());
    return 1;
  }
}
