// The same programs under STDPAR and on oneTBB, once their call sites have had a few steps to learn.
#include "tools/benchmarks/harness/parts.hpp"
#include "tools/benchmarks/stdpar/programs.hpp"

namespace rhizome::benchmark {

void standardPrograms(const Setup& setup, Table& table) {
  constexpr int learningSteps = 10;
  const ProgramSizes sizes{.bodies = Sizes{64, 1 << 12, 1 << 16}.at(setup.scale),
                           .longArray = Sizes{1 << 10, 1 << 24, 1 << 26}.at(setup.scale),
                           .shortCalls = Sizes{10, 100'000, 100'000}.at(setup.scale)};
  const std::vector<StandardProgram> ours = stdparPrograms(sizes);
  const std::vector<StandardProgram> theirs = plainPrograms(sizes);
  for (std::size_t index = 0; index < ours.size(); ++index) {
    const std::vector contestants{timed(ours[index].step), timed(theirs[index].step)};
    race(learningSteps, contestants);
    const std::vector<Timing> times = race(setup.rounds, contestants);
    require(*ours[index].results == *theirs[index].results, ours[index].name);
    const std::string what = std::string("STDPAR: ") + ours[index].name;
    if (ours[index].isForDevice)
      table.speedUp(what, times[0].total, "oneTBB", times[1].total, Target::onGpu(10));
    else
      table.ratio(what, times[0].total, "oneTBB", times[1].total, Target::anywhere(1.1));
  }
}

}  // namespace rhizome::benchmark
