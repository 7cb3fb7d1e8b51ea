#include "runtime/graph/snapshot.hpp"

#include <algorithm>
#include <optional>

#include "runtime/graph/read_back.hpp"
#include "runtime/graph/staging.hpp"
#include "runtime/graph/thrown.hpp"

namespace rhizome::graph {

struct Snapshot::State {
  State(const Subject& subject, void* kernel)
      : module(subject.module), staging(module->plans(subject.program), subject.type, kernel) {
    self = staging.placement().toDevice(staging.layout().segmentOf(0), addressOf(kernel));
    selfSize = staging.plans().of(subject.type).size;
  }

  std::shared_ptr<const Module> module;
  Staging staging;
  Address self = 0;  ///< It may be a base of the first region.
  std::uint64_t selfSize = 0;
  std::vector<Upload> uploads;
  std::optional<ReadBack> readBack;
};

Snapshot::Snapshot(const Subject& subject, void* kernel) : state_(std::make_unique<State>(subject, kernel)) {}

Snapshot::~Snapshot() = default;

std::uint64_t Snapshot::selfAddress() const { return state_->self; }

std::uint64_t Snapshot::endAddress() const { return state_->staging.placement().end(); }

std::span<const Upload> Snapshot::uploads() {
  if (state_->uploads.empty()) state_->uploads = state_->staging.write();
  return state_->uploads;
}

std::span<const std::byte> Snapshot::selfBytes() {
  const std::span<const Upload> extents = uploads();
  const Upload& holder = *std::prev(std::ranges::upper_bound(extents, selfAddress(), {}, &Upload::address));
  return holder.bytes.subspan(selfAddress() - holder.address,
                              std::min(state_->selfSize, holder.address + holder.bytes.size() - selfAddress()));
}

void Snapshot::prepare(const Outcome& outcome) { state_->readBack.emplace(state_->staging, outcome); }

std::span<const Download> Snapshot::directDownloads() { return state_->readBack->direct(); }

Turnover Snapshot::commit() noexcept { return state_->readBack->commit(); }

std::exception_ptr Snapshot::exceptionAt(const Outcome& outcome, std::uint64_t object) const {
  return copyException(state_->staging, outcome, object);
}

}  // namespace rhizome::graph
