// PROGRAM [GRAPHS [SEED]] checks each of its kernels, or only that one, on so many graphs. It exits with 1 if any is
// wrong. The work is done in a child process, so that a crash is counted and the rest still runs.
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <system_error>

#include "judge.hpp"

namespace random_kernels {
namespace {

constexpr std::size_t defaultGraphCount = 6;
/// A kernel that reads what was never sent may loop for ever. A driver may wait for it without using the processor.
constexpr itimerval mostProcessorTime{.it_interval = {}, .it_value = {.tv_sec = 60, .tv_usec = 0}};
constexpr unsigned mostSeconds = 600;

/// In memory that both processes see.
struct Progress {
  std::size_t next = 0;  ///< Counts the graphs of all kernels.
  bool hasDevice = false;
  Tally tally;
};

/// One device twice makes two parts, and builds each kernel only once.
rhizome::DeviceGroup openDevices() {
  const rhizome::Device device = rhizome::Device::best();
  if (device.info().type != rhizome::DeviceType::Host) return {device, device};
  if (!std::getenv("RHIZOME_DEVICE")) throw std::runtime_error("there is no OpenCL device to compare the host with");
  return {device};
}

/// Returns early after an error, which may have left the driver unusable.
void work(const std::vector<Case>& kernels, std::size_t graphCount, Progress& progress) {
  const rhizome::DeviceGroup group = openDevices();
  if (!std::exchange(progress.hasDevice, true)) std::printf("device: %s\n", group.devices()[0].info().name.c_str());
  const std::size_t failed = progress.tally.failed;
  for (; progress.next < kernels.size() * graphCount && progress.tally.failed == failed; ++progress.next) {
    setitimer(ITIMER_PROF, &mostProcessorTime, nullptr);
    alarm(mostSeconds);
    judge(kernels[progress.next / graphCount], progress.next % graphCount, group, progress.tally);
  }
}

void print(const Tally& tally, std::size_t kernelCount) {
  std::printf(
      "total: %zu kernels, %zu trials agreed, %zu differed, %zu failed, %zu crashed, %zu refused, "
      "%zu graphs skipped, %zu ran version 0, %zu ran version 1, %zu ran version 2, "
      "%zu faulted rightly, %zu launches used derived copies, %zu launches dropped checks",
      kernelCount, tally.agreed, tally.differed, tally.failed, tally.crashed, tally.refused, tally.skippedGraphs,
      tally.byVersion[0], tally.byVersion[1], tally.byVersion[2], tally.faulted, tally.derivedLaunches,
      tally.provedLaunches);
  for (std::size_t kind = 0; kind < mistakeKinds.size(); ++kind)
    for (const auto& [counts, outcome] :
         {std::pair(tally.found, "found"), {tally.misnamed, "found under another name"}, {tally.missed, "missed"}})
      if (counts[kind] != 0) std::printf(", %zu %s %s", counts[kind], mistakeKinds[kind].name, outcome);
  std::puts("");
}

int supervise(const std::vector<Case>& kernels, std::size_t graphCount) {
  void* shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  Progress& progress = *new (shared) Progress;
  while (progress.next < kernels.size() * graphCount) {
    const pid_t child = fork();
    if (child == 0) {
      work(kernels, graphCount, progress);
      _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (!progress.hasDevice) return 1;
    if (status == 0) continue;
    ++progress.tally.crashed;
    const std::size_t last = std::min(progress.next++, kernels.size() * graphCount - 1);
    std::printf("kernel %lu graph %zu CRASHED: %s\n", kernels[last / graphCount].seed, last % graphCount,
                WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the process exited");
  }
  print(progress.tally, kernels.size());
  return progress.tally.wrongCount() == 0 && progress.tally.agreed != 0 ? 0 : 1;
}

}  // namespace
}  // namespace random_kernels

int main(int argc, char** argv) try {
  using namespace random_kernels;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::vector<Case> kernels;
  for (const Case& kernel : cases())
    if (argc <= 2 || kernel.seed == std::stoull(argv[2])) kernels.push_back(kernel);
  if (kernels.empty()) throw std::invalid_argument("this program has no kernel with that seed");
  return supervise(kernels, argc > 1 ? std::stoul(argv[1]) : defaultGraphCount);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
