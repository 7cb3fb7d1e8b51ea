// Cuts a graph into parts and encodes them on all cores. The cuts depend only on the graph, and shared objects are
// numbered between the rounds, by one thread, so equal graphs give equal parts.
#pragma once

#include <deque>

#include "runtime/image/write/encoder.hpp"

namespace rhizome::runtime::image {

class PartWriter {
 public:
  enum class Goal : std::uint8_t {
    Digest,  ///< Values may be dropped once they are hashed. Like the next, it may throw `NeedsPlaces`.
    OwnersOnly,
    WithPlaces,
  };

  PartWriter(const HostTypes& types, Address root, Goal goal)
      : context_{types, numbers_, embeddings_, root, goal == Goal::WithPlaces}, goal_(goal) {}

  /// Writes a shared object even if no pointer in the blocks leads to it.
  void include(Address controlBlock) { numbers_.add(controlBlock); }
  /// Writes the blocks and all that they own. Throws `Unwritable`.
  void write(const LooseBlocks& blocks);

  [[nodiscard]] std::deque<OutputPart>& parts() { return parts_; }
  [[nodiscard]] PlaceIndex indexRegions() const;
  [[nodiscard]] std::array<std::uint64_t, 2> digest();

 private:
  /// What one encoder adds to a part.
  struct Job {
    std::uint32_t part = 0;
    std::span<const LooseBlock> blocks = {};
    std::uint64_t firstShared = 0;
    std::uint64_t sharedCount = 0;
    std::vector<Slice> slices = {};
  };

  Job& addJob(PartKind kind, std::uint32_t parent = 0);
  void addBlockJobs(std::span<const LooseBlock> blocks);
  void addSharedJobs();
  void addDeferredJobs(std::uint32_t parent);
  void runJobs();
  void run(const Job& job);
  /// Returns those that must wait longer.
  std::vector<LooseBlock> writeNextStage(std::span<const LooseBlock> waiting, std::uint32_t firstOfLastStage);

  SharedNumbers numbers_;
  Embeddings embeddings_;
  WriteContext context_;
  Goal goal_;
  std::deque<OutputPart> parts_;
  std::vector<Job> jobs_;
  std::uint32_t stage_ = 0;
  std::uint64_t sharedStarted_ = 0;
  std::uint32_t lastSharedPart_ = format::none;
};

}  // namespace rhizome::runtime::image
