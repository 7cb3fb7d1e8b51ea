#include "runtime/marshal/snapshot.hpp"

#include "runtime/marshal/byte_storage.hpp"
#include "runtime/marshal/kernel_block.hpp"
#include "runtime/support/parallel.hpp"
#include "runtime/types/key_order.hpp"

namespace rhizome::runtime {
namespace {

class PackingMemory final : public Memory {
 public:
  explicit PackingMemory(Rows rows) : rows_(rows) {}

  [[nodiscard]] bool packs(const Region& holder) const override {
    return !holder.plan->isFlat() && PackedRows::suits(holder, rows_);
  }

 private:
  Rows rows_;
};

}  // namespace

/// The code of a target may use more variables and members, and those may hold more targets.
Snapshot::ViewedGraph Snapshot::findGraph(const TypeHandle& kernel, void* object, Rows rows) {
  for (TargetSet held;;) {
    const Plans& plans = kernel.module->plans(&kernel.module->narrowed(*kernel.program, held));
    GraphLayout graph(plans, traverse(plans, PackingMemory(rows), rootsOf(plans, kernel.type, object)),
                      /*hasHeaders=*/false);
    TargetSet more = plans.program()->targetUses.empty() ? TargetSet() : graph.markedTargets();
    if (more.empty()) return {plans, std::move(graph)};
    held.merge(more);
  }
}

Snapshot::Snapshot(const TypeHandle& kernel, void* object, Rows rows)
    : Snapshot(kernel, object, findGraph(kernel, object, rows)) {}

Snapshot::Snapshot(const TypeHandle& kernel, void* object, ViewedGraph found)
    : module_(kernel.module),
      plans_(found.plans),
      graph_(std::move(found.graph)),
      // Under SANITIZE, the headers keep two blocks from sharing an entry of the block map.
      placement_(module_->catalog(), layout(), graph_.packed, kernel.program->allocates || kernel.program->isSanitized),
      self_(addressOf(object) + shiftOf(layout().segmentOf(0))) {
  if (kernel.program->guarded) guardedRanges_ = placement_.guardedRanges(graph_.unbounded);
}

Address Snapshot::deviceAddressOf(std::size_t region) const {
  return layout().regions()[region].address + shiftOf(layout().segmentOf(region));
}

Address Snapshot::end() const { return alignUp(placement_.end() + std::span(guardedRanges_).size_bytes(), 256); }

std::optional<std::string> Snapshot::pathTo(Address device, PathEnd wanted) const {
  const std::uint32_t segment = placement_.find(device);
  if (segment == format::none) return std::nullopt;
  return Paths(plans_, Memory(), layout().regions()).find(device - shiftOf(segment), wanted);
}

void Snapshot::stage() {
  staged_ = pooledBytes(placement_.stagedEnd());
  std::memset(staged_.get(), 0, format::staticsAddress);
  store(bytesFor(AddressRange::of(format::headerAddress, sizeof(format::HeapHeader))),
        format::HeapHeader{{}, 0, {placement_.end(), guardedRanges_.size()}});

  // Constants come from the catalog, since the linker may have made several of them one segment of the host.
  std::span<const std::uint32_t> segments = placement_.order();
  for (const std::uint32_t index : plans_.program()->statics) {
    const format::Static& entry = module_->catalog().statics[index];
    for (; !segments.empty() && placement_.addressOf(segments[0]) < entry.address; segments = segments.subspan(1))
      stageSegment(segments[0]);
    if (entry.type == format::none && !entry.bytes.empty())
      std::memcpy(bytesFor(AddressRange::of(entry.address, entry.bytes.size())), entry.bytes.data(),
                  entry.bytes.size());
  }
  for (const std::uint32_t index : segments) stageSegment(index);
  relocatePointers(plans_, layout());
  relinkKeyedContainers();
  for (const PackedRows& rows : graph_.packed)
    if (!isLongArray(rows.holder())) rows.stageHolder(&staged_[rows.holderOnDevice().start]);
  accesses_ = summarizeAccesses(module_->catalog(), *plans_.program(), *this, self_);

  stagedRows_.resize(graph_.packed.size());
  for (const PackedRows& rows : graph_.packed) {
    if (isLongArray(rows.holder()) && accesses_.writes.mayChange(layout().find(rows.holder().address)))
      stageLongArray(rows);
    else if (isLongArray(rows.holder()))
      rowUploads_.push_back(rows.holderUpload());
    const PackedRows::Facts& facts = rows.facts();
    if (mayChange(rows) && (!facts.isSimple || (facts.hasWords && accesses_.writes.mayChangePointers(segmentOf(rows)))))
      stageRows(rows);
    else if (!rows.onDevice().empty())
      rowUploads_.push_back(rows.upload());
  }
  if (isGuarded()) uploads_.push_back({placement_.end(), std::as_bytes(std::span(guardedRanges_))});
  if (!graph_.packed.empty()) std::ranges::sort(uploads_, {}, &Upload::address);
  refuseHostObjectsInBytes(plans_, layout(),
                           [&](std::uint32_t segment) { return accesses_.writes.mayHoldObjects(segment); });
}

void Snapshot::relinkKeyedContainers() {
  const auto onDevice = [&](Address host) { return host == 0 ? 0 : host + shiftOf(layout().find(host)); };
  forEachKeyedContainer(plans_, Memory(), layout().regions(),
                        [&](std::uint32_t, const KeyOrder& order, auto& container) {
                          if (!order.isNeededByCopy()) return;
                          container.pointerAt = [&](Address word) { return load(&staged_[onDevice(word)]); };
                          for (const auto& [word, value, isPointer] : order.relink(container)) {
                            relinked_.emplace_back(onDevice(word), load(hostBytes(word)));
                            store(&staged_[onDevice(word)], isPointer ? onDevice(value) : value);
                          }
                        });
}

void Snapshot::stageSegment(std::uint32_t index) {
  const Segment& segment = layout().segments()[index];
  const Address address = placement_.addressOf(index);
  if (placement_.headerBytes() != 0 && !segment.isStatic()) {
    const AddressRange header{address - placement_.headerBytes(), address};
    if (Placement::isDirect(segment))
      uploads_.push_back(
          {header.start, std::as_bytes(std::span(&directHeaders_.emplace_front(headerOfHostBlock(segment.size)), 1))});
    else
      store(bytesFor(header), headerOfHostBlock(segment.size));
  }
  if (isLongArray(layout().regions()[segment.owner])) return;
  if (layout().regions()[segment.owner].isPacked)
    std::ignore = bytesFor(AddressRange::of(address, segment.used));  // Its `PackedRows` fills that in.
  else if (segment.ownership != Ownership::Constant)
    copySegment(layout(), index);
}

/// Also lists the bytes for upload. They come by rising address.
std::byte* Snapshot::bytesFor(AddressRange copy) {
  const auto extends = [&](const Upload& last) {
    return last.bytes.data() == staged() + last.address && copy.start <= last.onDevice().end + bridgedBytes;
  };
  if (uploads_.empty() || !extends(uploads_.back())) uploads_.push_back({copy.start, {}});
  Upload& last = uploads_.back();
  last.bytes = {&staged_[last.address], std::max(last.onDevice().end, copy.end) - last.address};
  return &staged_[copy.start];
}

bool Snapshot::sendDirectly(const Segment& segment, const Upload& upload) {
  if (Placement::isDirect(segment)) uploads_.push_back(upload);
  return Placement::isDirect(segment);
}

void Snapshot::stageLongArray(const PackedRows& rows) {
  const AddressRange array = rows.holderOnDevice();
  rows.stageHolder(&staged_[array.start]);
  uploads_.push_back({array.start, {&staged_[array.start], array.size()}});
}

void Snapshot::stageRows(const PackedRows& rows) {
  const PooledBytes& bytes = stagedRows_[&rows - graph_.packed.data()] = rows.stageRows();
  uploads_.push_back({rows.onDevice().start, {bytes.get(), rows.onDevice().size()}});
}

void Snapshot::stageRows() {
  if (rowUploads_.empty()) return;  // Parts that share this snapshot may already hold its uploads.
  rowUploads_.clear();
  for (const PackedRows& rows : graph_.packed) {
    if (isLongArray(rows.holder()) && !accesses_.writes.mayChange(layout().find(rows.holder().address)))
      stageLongArray(rows);
    if (!stagedRowsOf(rows) && !rows.onDevice().empty()) stageRows(rows);
  }
  std::ranges::sort(uploads_, {}, &Upload::address);
}

void Snapshot::skipUpload(AddressRange device) {
  const std::uint32_t index = placement_.find(device.start);
  if (index == format::none || !Placement::isDirect(layout().segments()[index]) || layout().segments()[index].isConst)
    return;
  if (runtime::skipUpload(uploads_, device)) skipped_.push_back(device);
}

const std::byte* Snapshot::stagedWithHostPointers(bool isShared) {
  const std::scoped_lock lock(restoring_);
  if (restored_) return restored_.get();
  if (isShared) {
    restored_ = pooledBytes(placement_.stagedEnd());
    copyInParallel(restored_.get(), staged(), placement_.stagedEnd());
  }
  std::byte* const bytes = isShared ? restored_.get() : staged_.get();
  layout().forEachPointer([&](const Pointer& pointer) {
    store(bytes + placement_.addressOf(pointer.segment) + pointer.offset, pointer.value);
  });
  for (const auto& [word, value] : relinked_) store(bytes + word, value);
  return bytes;
}

}  // namespace rhizome::runtime
