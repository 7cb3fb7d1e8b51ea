// The parts of the benchmark other than kernel times. Each throws if a result is wrong.
#pragma once

#include "tools/benchmarks/algorithm.hpp"
#include "tools/benchmarks/harness/table.hpp"

namespace rhizome::benchmark {

void vectorAddEndToEnd(const Setup& setup, Table& table);
void sobelEndToEnd(const Setup& setup, Table& table);
void jaggedRowsEndToEnd(const Setup& setup, Table& table);
void rayTracerEndToEnd(const Setup& setup, Table& table);

struct NamedAlgorithm {
  const char* name;
  Algorithm algorithm;
  double mostOverCub;  ///< The target for Rhizome's time over CUB's.
};
void timeAlgorithm(const NamedAlgorithm& named, const Setup& setup, Table& table);
void solverStep(const Setup& setup, Table& table);

void standardPrograms(const Setup& setup, Table& table);

void extraMemory(const Setup& setup, Table& table);
void launchOverhead(const Setup& setup, Table& table);

/// Of the kernel at `index` of `checkedKernels()`.
void sanitizerCost(std::size_t index, const Setup& setup, Table& table);

void mirrorCalls(const Setup& setup, Table& table);

void graphRoundTrips(const Setup& setup, Table& table);
/// The peak memory of the graph at `index` of those, in this process.
double roundTripPeak(std::size_t index, std::size_t count, bool makesRoundTrip);

void translationTime(const Setup& setup, Table& table);
void smallProgramTime(const Setup& setup, Table& table);
void firstLaunches(const Setup& setup, Table& table);

}  // namespace rhizome::benchmark
