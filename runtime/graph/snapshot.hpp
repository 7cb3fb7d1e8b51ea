// One launch's object graph, laid out in the device's address space (see "format/heap.hpp").
//
// A launch goes: construct, check `endAddress`, `stage`, copy `uploads` and `rowUploads`, run the kernel, `fetch`,
// `prepare`, copy `directDownloads` and `rowDownloads`, `commit`. The host's objects do not change before those last
// copies, and until `prepare` the launch may be repeated from the uploads on.
#pragma once

#include <exception>
#include <memory>
#include <optional>

#include "runtime/graph/read_back.hpp"

namespace rhizome::graph {

class Snapshot {
 public:
  /// Finds what `kernel` and the program's variables reach, and gives it addresses. Copies nothing large.
  /// Throws `GraphError`.
  Snapshot(const Subject& subject, void* kernel, Rows rows);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  /// For a launch that is split, whose parts are read back one by one.
  [[nodiscard]] Staging& staging() { return staging_; }
  [[nodiscard]] const Staging& staging() const { return staging_; }

  [[nodiscard]] std::uint64_t selfAddress() const { return self_; }
  /// The first address after the graph; a multiple of 256.
  [[nodiscard]] std::uint64_t endAddress() const { return staging_.end(); }

  /// Translates the graph's pointers, and works out what the kernel will do to it.
  void stage();
  [[nodiscard]] const Forecast& forecast() const { return forecast_; }
  /// Together, everything that the device starts from, a zeroed `HeapHeader` included. Large arrays without pointers,
  /// and rows, come from the user's own memory.
  [[nodiscard]] std::span<const Upload> uploads() const { return uploads_; }
  [[nodiscard]] std::vector<Stream> rowUploads() const;
  [[nodiscard]] bool hasOnlyStagedUploads() const { return staging_.placement().direct().empty(); }
  /// Spares the upload of bytes that the kernel will overwrite unread, if they lie within one large array; otherwise
  /// all are sent. A repeated attempt overwrites them again, and nothing of a failed one comes back.
  void skipUpload(Address address, std::uint64_t size);

  /// Downloads the buffer's header and the staged results, in one request.
  format::HeapHeader fetch(const Outcome& outcome);
  /// Examines the results and gets ready all that `commit` needs. If it throws, the host is unchanged. Returns false if
  /// the kernel reshaped a graph with packed rows, in which case it must run again on one with `Rows::Apart`.
  [[nodiscard]] bool prepare(const Outcome& outcome);
  /// Where to put the remaining results: the user's own memory.
  [[nodiscard]] std::span<const Download> directDownloads() const { return readBack_->direct(); }
  [[nodiscard]] std::vector<Stream> rowDownloads() const;
  /// Updates the host's objects.
  Turnover commit() noexcept { return readBack_->commit(); }

  /// In place of `prepare` and what follows: the exception at the device address `object`. Throws `Obstacle`.
  [[nodiscard]] std::exception_ptr exceptionAt(const Outcome& outcome, std::uint64_t object);

 private:
  std::shared_ptr<const Module> module_;
  Staging staging_;
  Address self_;  ///< It may be a base of the first region.
  Forecast forecast_;
  std::vector<Upload> uploads_;
  std::optional<Results> results_;
  std::optional<ReadBack> readBack_;
};

}  // namespace rhizome::graph
