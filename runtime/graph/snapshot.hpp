// One launch's object graph, laid out in the device's address space (see "format/heap.hpp").
//
// A launch goes: construct, check `endAddress`, copy `uploads`, run the kernel, copy `stagedDownloads`, `prepare`,
// copy `directDownloads`, `commit`. The host's objects do not change before the direct downloads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "runtime/graph/module.hpp"

namespace rhizome::graph {

/// Host bytes and their device address. Never empty; lists of them rise by address and do not overlap.
template <class Byte>
struct Extent {
  std::uint64_t address = 0;
  std::span<Byte> bytes;
};
using Upload = Extent<const std::byte>;
using Download = Extent<std::byte>;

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
  /// user's own memory. May be copied again for a relaunch, until the first staged download is written.
  [[nodiscard]] std::span<const Upload> uploads();
  /// The kernel object as the device sees it before the launch.
  [[nodiscard]] std::span<const std::byte> selfBytes();

  /// Where to put the results that must be examined first. They belong to the snapshot.
  [[nodiscard]] std::span<const Download> stagedDownloads();
  /// Checks the staged results and gets ready all that `commit` needs. If it throws, the host is unchanged.
  void prepare();
  /// Where to put the remaining results: the user's own memory. Valid after `prepare`.
  [[nodiscard]] std::span<const Download> directDownloads();
  /// Updates the host's objects.
  void commit() noexcept;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace rhizome::graph
