// rhizome-cluster-benchmark: under mpirun, times the same launches on one device and on 2, 4, 8... ranks.
#include <fmt/format.h>

#include <deque>
#include <rhizome/mpi.hpp>
#include <thread>

#include "tools/benchmarks/command_lines.hpp"
#include "tools/benchmarks/harness/measure.hpp"
#include "tools/benchmarks/jobs/ray_tracer.hpp"

namespace rhizome::benchmark {
namespace {

/// Reads and writes every value, with as much arithmetic for each as is asked for.
struct RHIZOME_KERNEL Iterate {
  std::vector<float> values;
  int steps = 0;

  void gpuMethod() {
    float value = values[globalId()];
    for (int step = 0; step < steps; ++step) value = 3.9F * value * (1 - value);
    values[globalId()] = value;
  }
};

/// MPI_Barrier would spin, and take processor time from the ranks that are being timed.
void sleepUntilAllArrive() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
}

class Contest {
 public:
  Contest(int rounds, bool isSilent) : rounds_(rounds), isSilent_(isSilent || world_.rank() != 0) {
    for (int size = 2; size < 2 * world_.size(); size *= 2) {
      sizes_.push_back(std::min(size, world_.size()));
      MPI_Comm first = MPI_COMM_NULL;
      MPI_Comm_split(MPI_COMM_WORLD, world_.rank() < size ? 0 : MPI_UNDEFINED, 0, &first);
      clusters_.emplace_back();
      if (first == MPI_COMM_NULL) continue;
      clusters_.back().emplace(first, world_.device());
      MPI_Comm_free(&first);
    }
    const DeviceInfo& device = world_.device().info();
    print(fmt::format("{}, {} compute units, driver {}\n\n{:<34}{:>12}", device.name, device.computeUnits,
                      device.driverVersion, "Milliseconds, and speed-up", "one device"));
    for (const int size : sizes_) print(fmt::format("{:>12} ranks", size));
    print("\n");
  }

  /// Each contestant starts from `start`, and must end as one device does.
  template <class Kernel>
  void time(const std::string& name, const Kernel& start, const Range& range, const std::string& target = "") {
    Kernel expected;
    std::vector<Contestant> contestants{[&] {
      const bool isMine = world_.rank() == 0;
      return finish(isMine ? world_.device().run(expected = start, range) : Stats());
    }};
    for (std::optional<Cluster>& cluster : clusters_)
      contestants.emplace_back([&] {
        Kernel kernel = world_.rank() == 0 ? start : Kernel();
        const Timing timing = finish(cluster ? cluster->run(kernel, range) : Stats());
        require(world_.rank() != 0 || compare(expected, kernel).ok(), name + " on several ranks");
        return timing;
      });
    const std::vector<Timing> timings = race(rounds_, contestants);
    print(fmt::format("{:<34}{:>12.2f}", name, timings[0].total.count()));
    for (const Timing& timing : std::span(timings).subspan(1))
      print(fmt::format("{:>12.2f}{:>6.2f}", timing.total.count(), timings[0].total / timing.total));
    print(target + "\n");
  }

 private:
  static Timing finish(const Stats& stats) {
    sleepUntilAllArrive();
    return {stats.execute, stats.total};
  }

  void print(const std::string& text) const {
    if (!isSilent_) fmt::print("{}", text);
  }

  Cluster world_;
  int rounds_;
  bool isSilent_;
  std::vector<int> sizes_;
  std::deque<std::optional<Cluster>> clusters_;  ///< Empty where this rank is no member.
};

void runAll(int rounds, bool isQuick) {
  Contest contest(isQuick ? 1 : rounds, isQuick);
  const std::size_t height = isQuick ? 8 : 320;
  contest.time("Ray tracer", Trace{.pixels = std::vector<Trace::Pixel>(2 * height * height), .raysPerPixel = 8},
               Range(2 * height, height), "  (target on 2 ranks: 1.70)");
  contest.time("1 KiB, 1 step", Iterate{std::vector<float>(256, 0.3F), 1}, 256);
  const std::size_t count = isQuick ? 1 << 10 : 1 << 22;
  for (const int steps : {1, 16, 256})
    contest.time(fmt::format("16 MiB, {} steps for each float", steps), Iterate{std::vector<float>(count, 0.3F), steps},
                 count);
}

}  // namespace
}  // namespace rhizome::benchmark

int main(int argc, char** argv) {
  int rounds = 5;
  bool isQuick = false;
  rhizome::benchmark::parseClusterOptions(argc, argv, rounds, isQuick);
  int threadLevel = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threadLevel);
  rhizome::benchmark::runAll(rounds, isQuick);
  return MPI_Finalize();
}
