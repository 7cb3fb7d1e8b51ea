// The runtime's own worker threads. It loads no threading library, because a process has room for only one version of
// each, and a driver may need a newer one: Intel's does not load beside Debian's oneTBB.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>

namespace rhizome::runtime {

/// How many cores the process may use.
unsigned coreCount();

struct IndexRun {
  std::uint64_t first;
  std::uint64_t end;
};

/// Hands out the indices of a loop in rising order. The runs get shorter, so that the threads finish together.
class SharedIndices {
 public:
  SharedIndices(std::uint64_t count, unsigned threads) : count_(count), threads_(threads) {}

  std::optional<IndexRun> take();
  [[nodiscard]] bool areTaken() const { return next_ == count_; }
  void dropRest() { next_ = count_; }

 private:
  std::uint64_t count_;
  unsigned threads_;
  std::atomic<std::uint64_t> next_ = 0;
};

/// Calls `work` on this thread and on idle workers, `mostThreads` in all. Each call must take indices until none is
/// left. If one throws, no more are given out, and the first exception is rethrown here. Loops may nest.
void shareIndices(std::uint64_t count, const std::function<void(SharedIndices&)>& work,
                  unsigned mostThreads = coreCount());

/// While it lives, this thread's loops run on this thread alone, from their first index to their last.
class SerialScope {
 public:
  SerialScope();
  SerialScope(const SerialScope&) = delete;
  SerialScope& operator=(const SerialScope&) = delete;
  ~SerialScope();

 private:
  bool wasSerial_;
};

}  // namespace rhizome::runtime
