// What a benchmark is: one job done by Rhizome and by a peer, in turns, with both results checked.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <rhizome/rhizome.hpp>
#include <string>
#include <vector>

namespace rhizome::benchmark {

struct Setup {
  Device device;
  int rounds = 9;
  bool quick = false;  ///< Small inputs: enough to check the results, too little to time.

  std::size_t size(std::size_t full, std::size_t small) const { return quick ? small : full; }
};

struct Timing {
  std::chrono::nanoseconds kernel{};  ///< By the device's clock.
  std::chrono::nanoseconds total{};   ///< From host objects to host objects.
};

struct Comparison {
  Timing rhizome;
  Timing peer;
};

/// Runs both once to warm up, then in turns, so that a busy machine slows both alike. Returns the medians.
Comparison race(const Setup& setup, const std::function<Stats()>& rhizome, const std::function<Timing()>& peer);

/// Stops the benchmark if a result is wrong.
void require(bool correct, const std::string& what);

struct Benchmark {
  std::string name;
  std::function<Comparison(const Setup&)> run;
};

std::vector<Benchmark>& suite();

/// A variable of this type adds a benchmark to the suite.
struct Registration {
  Registration(const char* name, Comparison (*run)(const Setup&)) { suite().push_back({name, run}); }
};

}  // namespace rhizome::benchmark
