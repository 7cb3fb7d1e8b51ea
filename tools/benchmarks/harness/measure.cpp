// Takes the measurements.
#include "tools/benchmarks/harness/measure.hpp"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <thread>
#include <utility>

namespace rhizome::benchmark {
namespace {

Timing medianOf(std::vector<Timing>& timings) {
  const auto median = [&](Milliseconds Timing::* part) {
    std::ranges::sort(timings, {}, part);
    return timings[timings.size() / 2].*part;
  };
  return {median(&Timing::kernel), median(&Timing::total)};
}

double residentMebibytes() {
  double allPages = 0, residentPages = 0;
  std::ifstream("/proc/self/statm") >> allPages >> residentPages;
  return residentPages * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

}  // namespace

std::vector<Timing> race(int rounds, const std::vector<Contestant>& contestants) {
  for (const Contestant& contestant : contestants) contestant();
  std::vector<std::vector<Timing>> timings(contestants.size());
  for (int round = 0; round < rounds; ++round)
    for (std::size_t index = 0; index < contestants.size(); ++index) timings[index].push_back(contestants[index]());
  std::vector<Timing> medians(timings.size());
  std::ranges::transform(timings, medians.begin(), medianOf);
  return medians;
}

Contestant timed(std::function<void()> work) {
  return [work = std::move(work)] {
    const auto start = std::chrono::steady_clock::now();
    work();
    return Timing{.total = std::chrono::steady_clock::now() - start};
  };
}

Contestant inBursts(std::size_t calls, Contestant contestant) {
  return [calls, contestant = std::move(contestant)] {
    std::vector<Timing> timings(calls);
    std::ranges::generate(timings, std::cref(contestant));
    return medianOf(timings);
  };
}

Contestant paced(Contestant contestant) {
  return [contestant = std::move(contestant), turns = std::vector<Timing>(), spent = Milliseconds(),
          isWarm = false]() mutable {
    if (!std::exchange(isWarm, true)) return contestant();
    if (spent > std::chrono::seconds(2)) return medianOf(turns);
    Timing turn = contestant();
    if (turn.total < std::chrono::milliseconds(20)) turn = inBursts(9, contestant)();
    spent += turn.total;
    return turns.emplace_back(turn);
  };
}

Contestant launching(const Job& job, const Device& device, const Range& range) {
  return [&job, device, range] {
    const auto start = std::chrono::steady_clock::now();
    const Stats stats = job.launch(device, range);
    return Timing{stats.execute, std::chrono::steady_clock::now() - start};
  };
}

Range hostRange(const Job& job) {
  const Extent& size = job.range.size();
  return job.hasBarriers ? job.range : Range(size[0], size[1], size[2]);
}

double geometricMean(const std::vector<double>& values) {
  double product = 1;
  for (const double value : values) product *= value;
  return std::pow(product, 1 / static_cast<double>(values.size()));
}

void require(bool correct, const std::string& what) {
  if (!correct) throw std::runtime_error("wrong result from " + what);
}

Reference::Reference(const Job& job) {
  job.launch(Device::host(), hostRange(job));
  expected_.assign(job.result.begin(), job.result.end());
  require(std::ranges::any_of(expected_, [](std::byte byte) { return byte != std::byte{}; }), "the host: all zero");
}

Contestant Reference::checking(const std::string& who, const Job& job, Contestant contestant) const {
  return [this, who, &job, contestant = std::move(contestant)] {
    std::memset(job.result.data(), 0, job.result.size());
    const Timing timing = contestant();
    require(std::memcmp(job.result.data(), expected_.data(), expected_.size()) == 0, who);
    return timing;
  };
}

// Sampled, since sandboxes often lack Linux's own high-water mark, or the means to reset it.
double peakGrowth(const std::function<void()>& work) {
  malloc_trim(0);
  const double before = residentMebibytes();
  if (before == 0) throw std::runtime_error("/proc/self/statm does not give the resident memory");
  double peak = before;
  {
    const std::jthread sampler([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1)))
        peak = std::max(peak, residentMebibytes());
    });
    work();
  }
  return std::max(peak, residentMebibytes()) - before;
}

}  // namespace rhizome::benchmark
