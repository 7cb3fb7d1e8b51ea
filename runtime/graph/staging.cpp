#include "runtime/graph/staging.hpp"

#include <algorithm>

#include "format/heap.hpp"
#include "runtime/graph/control_block.hpp"
#include "runtime/graph/guards.hpp"
#include "runtime/graph/parallel.hpp"
#include "runtime/graph/path.hpp"
#include "runtime/graph/symbols.hpp"

namespace rhizome::graph {

Staging::Staging(const Plans& plans, format::TypeId type, const void* kernel, Rows rows)
    : Staging(plans, takeCensus(plans, rootsOf(plans, type, kernel), rows)) {}

Staging::Staging(const Plans& plans, Census census)
    : plans_(plans),
      layout_(std::move(census.layout)),
      tables_(std::move(census.tables)),
      vacancies_(std::move(census.vacancies)),
      placement_(plans.module().catalog(), layout_, plans.program()->allocates),
      end_(placement_.end()) {
  for (Table& table : tables_) {
    table.placeAt(end_);
    end_ += table.size() + Table::alignment;
  }
  if (plans.program()->guarded) guardedRanges_ = guardedRanges(layout_, placement_, census.unbounded);
  guardsAddress_ = end_;
  end_ += alignUp(std::span(guardedRanges_).size_bytes(), Table::alignment);
}

Address Staging::deviceAddressOf(std::size_t region) const {
  return placement_.toDevice(layout_.segmentOf(region), layout_.regions()[region].address);
}

std::vector<Upload> Staging::write() {
  buffer_ = scratchBytes(placement_.stagedEnd());
  std::vector<Upload> uploads;
  std::memset(bytes(), 0, format::staticsAddress);
  store(bytes() + format::headerAddress + offsetof(format::HeapHeader, guardedRanges),
        format::GuardedRanges{guardsAddress_, guardedRanges_.size()});
  addStaged(uploads, bytes(), format::headerAddress, sizeof(format::HeapHeader));

  // Constants come from the catalog, since the linker may have made several of them one segment of the host.
  std::span<const std::uint32_t> segments = placement_.order();
  for (const std::uint32_t index : plans_.program()->statics) {
    const format::Static& entry = plans_.module().catalog().statics[index];
    for (; !segments.empty() && placement_.addressOf(segments[0]) < entry.address; segments = segments.subspan(1))
      writeSegment(segments[0], uploads);
    if (entry.type == format::none) writeConstant(entry, uploads);
  }
  for (const std::uint32_t index : segments) writeSegment(index, uploads);
  for (const Table& table : tables_)
    table.stage(bytes() + deviceAddressOf(table.region()), deviceAddressOf(table.region()));
  translatePointers();
  if (isGuarded()) uploads.push_back({guardsAddress_, std::as_bytes(std::span(guardedRanges_))});
  return uploads;
}

std::string Staging::pathToGuarded(Address device) const {
  const std::uint32_t segment = placement_.find(device);
  if (segment == format::none) return "";
  const std::span<const std::uint32_t> regions = layout_.regionsOf(segment);
  const auto indexed =
      std::ranges::find_if(regions, [&](std::uint32_t one) { return layout_.regions()[one].isIndexed; });
  const Region& region = layout_.regions()[indexed == regions.end() ? regions.front() : *indexed];
  return region.parent == format::none
             ? ""
             : Paths(plans_, Memory(), layout_.regions()).to(region.parent, region.from).text();
}

void Staging::writeConstant(const format::Static& constant, std::vector<Upload>& uploads) {
  std::memcpy(bytes() + constant.address, constant.bytes.data(), constant.bytes.size());
  addStaged(uploads, bytes(), constant.address, constant.bytes.size());
}

void Staging::writeSegment(std::uint32_t index, std::vector<Upload>& uploads) {
  const Segment& segment = layout_.segments()[index];
  const Address address = placement_.addressOf(index);
  if (placement_.headerBytes() != 0 && !segment.isStatic()) writeHeader(segment, address, uploads);
  if (segment.hold == Hold::Constant || segment.used == 0) return;
  if (Placement::isDirect(segment)) return uploads.push_back({address, {hostBytes(segment.address), segment.used}});
  const std::uint64_t done =
      segment.hold == Hold::Shared ? copyControlHeader(bytes() + address, hostBytes(segment.address)) : 0;
  if (!layout_.regions()[segment.owner].isTable)
    copyInParallel(bytes() + address + done, hostBytes(segment.address + done), segment.used - done);
  addStaged(uploads, bytes(), address, segment.used);
}

/// Any segment may be a block that the kernel frees, even one that the graph only borrows.
void Staging::writeHeader(const Segment& segment, Address address, std::vector<Upload>& uploads) {
  const format::BlockHeader header{segment.size, 0, 0, {}, format::BlockHeader::State::FromHost};
  const Address start = address - sizeof header;
  if (Placement::isDirect(segment))
    return uploads.push_back({start, std::as_bytes(std::span(&directHeaders_.emplace_front(header), 1))});
  store(bytes() + start, header);
  addStaged(uploads, bytes(), start, sizeof header);
}

void Staging::translatePointers() {
  const Symbols& symbols = plans_.module().symbols();
  layout_.forEachPointer([&](const Pointer& pointer) {
    const Address value = pointer.target == format::none ? symbols.toDevice(pointer.kind, pointer.value)
                                                         : placement_.toDevice(pointer.target, pointer.value);
    if (pointer.kind == Word::Kind::Vtable && plans_.program()->readsVtables && Symbols::isForeign(value))
      Paths(plans_, Memory(), layout_.regions())
          .refuse(pointer.region, layout_.segments()[pointer.segment].address + pointer.offset,
                  Obstacle("no translated file defines the virtual functions of its class; call "
                           "rhizome_add_kernels() on the target that does"));
    store(bytes() + placement_.addressOf(pointer.segment) + pointer.offset, value);
  });
}

const std::byte* Staging::restoredCopy() {
  const std::scoped_lock lock(restoring_);
  if (!restored_) {
    restored_ = scratchBytes(placement_.stagedEnd());
    std::memcpy(restored_.get(), bytes(), placement_.stagedEnd());
    restorePointersIn(restored_.get());
  }
  return restored_.get();
}

void Staging::restorePointersIn(std::byte* buffer) const noexcept {
  layout_.forEachPointer([&](const Pointer& pointer) {
    store(buffer + placement_.addressOf(pointer.segment) + pointer.offset, pointer.value);
  });
}

}  // namespace rhizome::graph
