// Small programs that use the standard's parallel algorithms, and nothing of Rhizome's.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace rhizome::benchmark {

struct StandardProgram {
  const char* name;
  bool isForDevice;
  std::shared_ptr<const std::vector<float>> results;  ///< The same on either side, after as many steps.
  std::function<void()> step;
};

struct ProgramSizes {
  std::size_t bodies;
  std::size_t longArray;
  std::size_t shortCalls;  ///< In one step.
};

/// The same source, compiled without and with STDPAR.
std::vector<StandardProgram> plainPrograms(const ProgramSizes& sizes);
std::vector<StandardProgram> stdparPrograms(const ProgramSizes& sizes);

}  // namespace rhizome::benchmark
