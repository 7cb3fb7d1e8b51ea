#include "runtime/graph/snapshot.hpp"

#include <algorithm>

#include "runtime/graph/byte_storage.hpp"
#include "runtime/graph/staged_residents.hpp"
#include "runtime/graph/thrown.hpp"

namespace rhizome::graph {

Snapshot::Snapshot(const Subject& subject, void* kernel, Rows rows)
    : module_(subject.module),
      staging_(module_->plans(subject.program), subject.type, kernel, rows),
      self_(staging_.placement().toDevice(staging_.layout().segmentOf(0), addressOf(kernel))) {}

void Snapshot::stage() {
  uploads_ = staging_.write();
  forecast_ = graph::forecast(module_->catalog(), *staging_.plans().program(), StagedResidents(staging_), self_);
  refuseHostObjectsInBytes(staging_.plans(), staging_.layout(),
                           [&](std::uint32_t segment) { return forecast_.writes.mayHoldObjects(segment); });
}

void Snapshot::skipUpload(Address address, std::uint64_t size) {
  const auto found = std::ranges::find_if(uploads_, [&](const Upload& upload) {
    return upload.address <= address && address + size <= upload.address + upload.bytes.size();
  });
  if (found == uploads_.end() || address < staging_.placement().stagedEnd()) return;
  const Upload after{address + size, found->bytes.subspan(address + size - found->address)};
  found->bytes = found->bytes.first(address - found->address);
  uploads_.insert(std::next(found), after);
  std::erase_if(uploads_, [](const Upload& upload) { return upload.bytes.empty(); });
}

std::vector<Stream> Snapshot::rowUploads() const {
  std::vector<Stream> streams;
  for (const Table& table : staging_.tables())
    if (table.size() != 0) streams.push_back({table.address(), table.size(), std::bind_front(&Table::gather, &table)});
  return streams;
}

format::HeapHeader Snapshot::fetch(const Outcome& outcome) {
  return results_.emplace(staging_, forecast_.writes, outcome).header();
}

bool Snapshot::prepare(const Outcome& outcome) {
  if (!staging_.tables().empty() && !ReadBack::hasKeptItsShape(staging_, *results_)) return false;
  readBack_.emplace(staging_, *results_, outcome);
  return true;
}

std::vector<Stream> Snapshot::rowDownloads() const {
  const StagedResidents residents(staging_);
  std::vector<Stream> streams;
  for (const Table& table : staging_.tables())
    if (table.size() != 0 && forecast_.writes.mayChange(residents.segmentOfRows(table)))
      streams.push_back({table.address(), table.size(), std::bind_front(&Table::scatter, &table)});
  return streams;
}

std::exception_ptr Snapshot::exceptionAt(const Outcome& outcome, std::uint64_t object) {
  results_->addUnchanged();
  results_->fetchArena(outcome);
  return copyException(staging_.plans(), *results_, outcome, object, endAddress());
}

}  // namespace rhizome::graph
