// One launch's object graph, laid out in the device's address space (see "format/heap.hpp").
//
// A launch goes: construct, check `endAddress`, copy `uploads`, run the kernel, `prepare`, copy `directDownloads`,
// `commit`. The host's objects do not change before the direct downloads.
#pragma once

#include <exception>
#include <memory>

#include "runtime/graph/module.hpp"
#include "runtime/graph/transfers.hpp"
#include "runtime/graph/turnover.hpp"

namespace rhizome::graph {

class Snapshot {
 public:
  /// Finds what `kernel` and the program's variables reach, and gives it addresses. Copies nothing large.
  /// Throws `GraphError`.
  Snapshot(const Subject& subject, void* kernel);
  ~Snapshot();

  [[nodiscard]] std::uint64_t selfAddress() const;
  /// The first address after the graph; a multiple of 256.
  [[nodiscard]] std::uint64_t endAddress() const;

  /// Everything that the device starts from, a zeroed `HeapHeader` included. Large arrays without pointers are the
  /// user's own memory. May be copied again for a relaunch, until `prepare`.
  [[nodiscard]] std::span<const Upload> uploads();
  /// The kernel object as the device sees it before the launch.
  [[nodiscard]] std::span<const std::byte> selfBytes();

  /// Examines the results and gets ready all that `commit` needs. If it throws, the host is unchanged.
  void prepare(const Outcome& outcome);
  /// Where to put the remaining results: the user's own memory. Valid after `prepare`.
  [[nodiscard]] std::span<const Download> directDownloads();
  /// Updates the host's objects.
  Turnover commit() noexcept;

  /// In place of the last three: the exception at the device address `object`. Throws `Obstacle`.
  [[nodiscard]] std::exception_ptr exceptionAt(const Outcome& outcome, std::uint64_t object) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rhizome::graph
