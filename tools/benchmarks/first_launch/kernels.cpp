// rhizome-first-launch NAME: launches one kernel twice, checks it, and prints the seconds that each launch took.
// It uses only what release 47ca92a has, so that it can be built with that too, given -DWITHOUT_STREAMS.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iomanip>
#include <map>
#include <rhizome/rhizome.hpp>
#include <sstream>
#include <string>

#include "samples/ray_tracer.hpp"

namespace rhizome::benchmark::first_launch {

constexpr std::size_t items = 256;

/// What any build costs.
struct RHIZOME_KERNEL Empty{void gpuMethod(){}};

struct RHIZOME_KERNEL StableSort {
  std::vector<std::vector<std::pair<int, int>>> rows{items};

  StableSort() {
    for (std::size_t i = 0; i < items * 100; ++i) rows[i % items].emplace_back(i * 7919 % 13, i);
  }
  void gpuMethod() {
    std::stable_sort(rows[globalId()].begin(), rows[globalId()].end(),
                     [](const auto& left, const auto& right) { return left.first < right.first; });
  }
};

struct Lines {
  std::vector<std::string> lines{items};

  Lines() {
    for (std::size_t i = 0; i < items; ++i)
      lines[i] = std::to_string(static_cast<double>(i) / 7) + " apples and pears and " + std::to_string(i % 5);
  }
};

struct RHIZOME_KERNEL NumbersAndText : Lines {
  void gpuMethod() {
    std::string& line = lines[globalId()];
    char text[64];
    std::snprintf(text, sizeof text, "%zu: %.3f", globalId(), 2 * std::stod(line));
    line = text;
  }
};

#ifndef WITHOUT_STREAMS
struct RHIZOME_KERNEL StringStreams : Lines {
  void gpuMethod() {
    std::istringstream in(lines[globalId()]);
    double amount = 0;
    std::string fruit;
    in >> amount >> fruit;
    std::ostringstream out;
    out << globalId() << ' ' << fruit << ": " << std::setprecision(3) << 2 * amount;
    lines[globalId()] = out.str();
  }
};
#endif

struct RHIZOME_KERNEL MapOfStrings : Lines {
  std::vector<std::map<std::string, int>> counts{items};

  void gpuMethod() {
    const std::string& line = lines[globalId()];
    for (std::size_t start = 0; start < line.size();) {
      const std::size_t end = std::min(line.find(' ', start), line.size());
      ++counts[globalId()][line.substr(start, end - start)];
      start = end + 1;
    }
  }
};

struct RHIZOME_KERNEL RayTracer {
  tracing::Scene scene = tracing::marbles();
  std::vector<tracing::Colour> pixels{items};

  void gpuMethod() { pixels[globalId()] = scene.pixel(globalId() % 16, globalId() / 16, 16, items / 16, 2); }
};

template <class Kernel>
int launchTwice() {
  const Device device = Device::best();
  for (int launch = 0; launch < 2; ++launch) {
    Kernel kernel;
    std::printf("%f\n", std::chrono::duration<double>(device.run(kernel, items).total).count());
  }
  Kernel kernel;
  return verify(device, kernel, items).ok() ? 0 : 1;
}

int launch(std::string_view name) {
  if (name == "empty") return launchTwice<Empty>();
  if (name == "stable-sort") return launchTwice<StableSort>();
  if (name == "stod-and-snprintf") return launchTwice<NumbersAndText>();
#ifndef WITHOUT_STREAMS
  if (name == "string-streams") return launchTwice<StringStreams>();
#endif
  if (name == "map-of-strings") return launchTwice<MapOfStrings>();
  if (name == "ray-tracer") return launchTwice<RayTracer>();
  return 2;
}

}  // namespace rhizome::benchmark::first_launch

int main(int argc, char** argv) { return rhizome::benchmark::first_launch::launch(argc == 2 ? argv[1] : ""); }
