// The options of the benchmark programs. They share one file, since CLI11 takes longer to compile than they do.
// Each function ends the process after `--help` or a mistake.
#pragma once

#include <string>
#include <vector>

namespace rhizome::benchmark {

struct Choices {
  std::vector<std::string> names;
  int rounds = 5;
  int shrink = 1;
  bool quick = false;
  bool large = false;
  bool source = false;
  std::string cudaPath;
  std::string baseline;
  std::vector<std::size_t> peakOf;  ///< The arguments of `peakInThisProcess`.
};

/// `known` are the names of the parts and their groups.
void parseBenchmarkOptions(int argc, char** argv, const std::vector<std::string>& known, Choices& choices);
void parseHostOptions(int argc, char** argv, bool& quick);
void parseScalingOptions(int argc, char** argv, long& nodes);
void parseClusterOptions(int argc, char** argv, int& rounds, bool& quick);

}  // namespace rhizome::benchmark
