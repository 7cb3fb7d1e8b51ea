// rhizome-scaling: times serialize and deserialize on lists of N and of ten times N nodes, and prints the ratios.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <list>
#include <numeric>
#include <rhizome/rhizome.hpp>
#include <stdexcept>
#include "tools/benchmarks/command_lines.hpp"

namespace rhizome::benchmark {
namespace {

constexpr int rounds = 5;

struct Node {
  long value = 0;
  Node* next = nullptr;
};

/// Nodes on the heap that only raw pointers connect.
struct RawList {
  Node* head = nullptr;

  explicit RawList(long length) {
    while (length > 0) head = new Node{--length, head};
  }
  RawList(const RawList&) = delete;
  ~RawList() {
    while (head) delete std::exchange(head, head->next);
  }
  bool countsTo(long length) const {
    const Node* node = head;
    for (long next = 0; next < length; ++next, node = node->next)
      if (!node || node->value != next) return false;
    return !node;
  }
};

struct StandardList {
  std::list<long> values;

  explicit StandardList(long length) : values(length) { std::iota(values.begin(), values.end(), 0); }
  bool countsTo(long length) const {
    long next = 0;
    for (const long value : values)
      if (value != next++) return false;
    return next == length;
  }
};

double processMegabytes(std::string_view field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field) continue;
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

/// Milliseconds to serialize and to deserialize; megabytes of the image, and of the peak beyond the list itself.
using Figures = std::array<double, 4>;

template <class List>
Figures measureOnce(long length) {
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;
  // Without this a short list would reuse the pages of the round before, and only a long one pay for fresh ones.
  malloc_trim(0);
  const List list(length);
  std::ofstream("/proc/self/clear_refs") << 5;  // Resets the peak.
  const double before = processMegabytes("VmRSS:");

  const auto start = Clock::now();
  const Image image = serialize(list);
  const auto middle = Clock::now();
  const Graph<List> copy = deserialize<List>(image);
  const auto end = Clock::now();
  if (!copy->countsTo(length)) throw std::runtime_error("the copy is not the list");
  return {Milliseconds(middle - start).count(), Milliseconds(end - middle).count(),
          static_cast<double>(image.bytes().size()) / 1e6, processMegabytes("VmHWM:") - before};
}

Figures medians(std::vector<Figures> samples) {
  Figures result{};
  for (std::size_t column = 0; column < result.size(); ++column) {
    std::ranges::sort(samples, {}, [&](const Figures& figures) { return figures[column]; });
    result[column] = samples[samples.size() / 2][column];
  }
  return result;
}

template <class List>
void printScaling(const char* name, long length) {
  std::vector<Figures> shortRounds;
  std::vector<Figures> longRounds;
  for (int round = 0; round < rounds; ++round) {
    shortRounds.push_back(measureOnce<List>(length));
    longRounds.push_back(measureOnce<List>(10 * length));
  }
  const Figures small = medians(shortRounds);
  const Figures large = medians(longRounds);
  Figures ratios{};
  std::ranges::transform(large, small, ratios.begin(), std::divides());
  fmt::print("{:13}{:10}{:16.1f}\n", name, length, fmt::join(small, ""));
  fmt::print("{:13}{:10}{:16.1f}\n", "", 10 * length, fmt::join(large, ""));
  fmt::print("{:13}{:>10}{:16.1f}\n", "", "ratio", fmt::join(ratios, ""));
}

}  // namespace
}  // namespace rhizome::benchmark

int main(int argc, char** argv) {
  namespace benchmark = rhizome::benchmark;
  long nodes = 1'000'000;
  rhizome::benchmark::parseScalingOptions(argc, argv, nodes);
  try {
    fmt::print("Medians of {} rounds.\n\n{:>23}{:>16}{:>16}{:>16}{:>16}\n", benchmark::rounds, "nodes", "serialize ms",
               "deserialize ms", "image MB", "peak MB");
    benchmark::printScaling<benchmark::RawList>("raw pointers", nodes);
    benchmark::printScaling<benchmark::StandardList>("std::list", nodes);
  } catch (const std::exception& error) {
    fmt::print(stderr, "rhizome-scaling: {}\n", error.what());
    return 1;
  }
}
