#include "runtime/marshal/packed_rows.hpp"

#include "runtime/marshal/kernel_block.hpp"
#include "runtime/support/byte_diff.hpp"
#include "runtime/support/parallel.hpp"
#include "runtime/types/control_block.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime {
namespace {

/// No device address is this far from a host address. An optional would slow the loop that relocates words.
constexpr std::uint64_t unknownShift = std::uint64_t{1} << 63;

/// The whole objects among `objects` that meet `bounds`.
AddressRange objectsMeeting(AddressRange bounds, AddressRange objects, std::uint64_t stride) {
  if (bounds.contains(objects)) return objects;
  const AddressRange common = objects.within(bounds);
  if (common.empty()) return {};
  return {common.start - (common.start - objects.start) % stride, common.end + (objects.end - common.end) % stride};
}

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  const __uint128_t product = static_cast<__uint128_t>(hash ^ value ^ 0xa076'1d64'78bd'642f) * 0x9e37'79b9'7f4a'7c15;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

/// `bytes` are those of the objects at `host`.
std::uint64_t hashOfObjects(const Plan& plan, AddressRange host, const std::byte* bytes) {
  std::uint64_t hash = mixed(mixed(mixed(0, plan.typeId), host.start), host.end);
  for (const std::byte* object = bytes; !plan.isFlat() && object < bytes + host.size(); object += plan.size) {
    for (const Word& word : plan.words) hash = mixed(hash, load(object + word.offset));
    for (const auto& [offset, size] : plan.selectors) {
      std::uint64_t value = size == sizeof value ? load(object + offset) : 0;
      if (size < sizeof value) std::memcpy(&value, object + offset, size);
      hash = mixed(hash, value);
    }
  }
  return hash;
}

}  // namespace

/// Some bytes of the device's buffer that are being filled. What falls outside them is dropped.
class PackedRows::Window {
 public:
  Window(Address address, std::span<std::byte> bytes)
      : bounds(AddressRange::of(address, bytes.size())), bytes_(bytes.data()) {}

  [[gnu::always_inline]] void put(Address at, const void* from, std::uint64_t size) const {
    const AddressRange whole = AddressRange::of(at, size);
    if (bounds.contains(whole)) return static_cast<void>(std::memcpy(bytes_ + (at - bounds.start), from, size));
    if (const AddressRange part = whole.within(bounds); !part.empty())
      std::memcpy(bytes_ + (part.start - bounds.start), static_cast<const std::byte*>(from) + (part.start - at),
                  part.size());
  }

  /// As `Symbols::toDevice`, which is slow beside the copying of a small object.
  [[nodiscard]] Address symbolOnDevice(const Symbols& symbols, Word::Kind kind, Address host) {
    if (kind != Word::Kind::Vtable) return symbols.toDevice(kind, host);
    auto& [known, device] = vtables_[host / sizeof(Address) % vtables_.size()];
    if (std::exchange(known, host) != host) device = symbols.toDevice(kind, host);
    return device;
  }

  AddressRange bounds;

 private:
  std::byte* bytes_;
  std::array<std::pair<Address, Address>, 64> vtables_{};
};

bool PackedRows::meets(AddressRange host) const {
  if (!host.meets(hull_)) return false;
  list_->index();
  return list_->meets(host.within(hull_));
}

const Row* PackedRows::rowAtHost(Address host) const {
  const Row* const row = hull_.meets(AddressRange::of(host, 1)) ? list_->find(host).row : nullptr;
  return row && row->host == host ? row : nullptr;
}

std::uint64_t PackedRows::hashOfShape(const std::byte* holder) const {
  std::atomic<std::uint64_t> sum = 0;
  inParallel(slices_.size(), [&](std::uint64_t index) {
    const auto hashOfPart = [&](const Plan& plan, AddressRange host) {
      return hashOfObjects(plan, host, holder + (host.start - holder_.address));
    };
    std::uint64_t part = hashOfPart(*holder_.plan, slices_[index].elements);
    for (const Row& row : slices_[index].inner) part += hashOfPart(planOf(row), AddressRange::of(row.host, row.used));
    sum += part;
  });
  inParallel(batches_.size(), [&](std::uint64_t index) {
    std::uint64_t part = 0;
    for (const Row& row : batches_[index]->rows())
      part += mixed(hashOfObjects(planOf(row), AddressRange::of(row.host, row.used), hostBytes(row.host)), row.size);
    sum += part;
  });
  return sum;
}

void PackedRows::layOut(bool hasHeaders) {
  hasHeaders_ = hasHeaders;
  const std::uint64_t header = hasHeaders ? sizeof(format::BlockHeader) : 0;
  std::vector<std::uint64_t> sizes(runs_.size());
  hulls_.assign(runs_.size(), {~Address{}, 0});
  inParallel(runs_.size(), [&](std::uint64_t run) {
    AddressRange block;
    AddressRange hull = hulls_[run];
    Address host = 0;
    for (RowBatch* batch = runs_[run]; batch; batch = batch->next) {
      batch->onBase.start = batch->count != 0 && batch->storage[0].isInner() ? block.start : block.end;
      for (Row& row : std::span(batch->storage, batch->count)) {
        if (!row.isInner()) {
          const auto boundary = std::max<std::uint64_t>({planOf(row).alignment, sizeof(Address), header});
          block = AddressRange::of(alignUp(block.end, boundary) + alignUp(header, boundary), row.extent().size());
          host = row.host;
          hull = {std::min(hull.start, host), std::max(hull.end, row.extent().end)};
        }
        row.offset = block.start + (row.host - host);
      }
      batch->onBase.end = block.end;
    }
    if (block.end > UINT32_MAX) throw CopyError("it is too large");
    sizes[run] = block.end;
    hulls_[run] = hull;
  });

  // No more padding than a row needs, so that equal rows lie at equal distances from one run to the next too.
  std::uint64_t boundary = std::max(sizeof(Address), header);
  for (const Plan* plan : facts_.plans) boundary = std::max<std::uint64_t>(boundary, plan->alignment);
  batches_.clear();
  size_ = 0;
  for (std::size_t run = 0; run < runs_.size(); size_ += alignUp(sizes[run++], boundary))
    for (RowBatch* batch = runs_[run]; batch && batch->count != 0; batch = batch->next)
      batches_.emplace_back(batch)->base = size_;
  hull_ = {~Address{}, 0};
  for (const AddressRange& hull : hulls_) hull_ = {std::min(hull_.start, hull.start), std::max(hull_.end, hull.end)};
  if (hull_.empty()) hull_ = {};
}

void PackedRows::placeAt(Address address, Address holder, Outside outside) {
  address_ = address;
  holderShift_ = holder - holder_.address;
  outside_ = std::move(outside);
}

std::optional<std::uint64_t> PackedRows::shiftAt(Address host) const {
  const auto [batch, row] = host - hull_.start < hull_.size() ? list_->find(host) : RowList::Entry{};
  return row ? std::optional(address_ + batch->base + row->offset - row->host) : std::nullopt;
}

std::uint64_t PackedRows::shiftOfAny(Address anchor) const {
  if (anchor - holder_.address < holder_.size()) return holderShift_;
  const std::optional<std::uint64_t> shift = shiftAt(anchor);
  return (shift || !outside_ ? shift : outside_(anchor)).value_or(unknownShift);
}

std::span<RowBatch* const> PackedRows::batchesIn(AddressRange device) const {
  device = device.within(onDevice());
  if (device.empty()) return {};
  const auto first = std::ranges::partition_point(
      batches_, [&](const RowBatch* batch) { return address_ + batch->base + batch->onBase.end <= device.start; });
  return {first, std::partition_point(first, batches_.end(), [&](const RowBatch* batch) {
            return address_ + batch->base + batch->onBase.start < device.end;
          })};
}

std::span<const PackedRows::Slice> PackedRows::slicesIn(AddressRange host) const {
  const auto first =
      std::ranges::partition_point(slices_, [&](const Slice& one) { return one.elements.end <= host.start; });
  return {first,
          std::partition_point(first, slices_.end(), [&](const Slice& one) { return one.elements.start < host.end; })};
}

std::optional<Mapping> PackedRows::rowAt(Address device) const {
  std::optional<Mapping> found;
  forEachRow({device - 1, device + 1}, [&](const Row& row, Address start) {
    if (!row.isInner() && device - start <= row.size) found = {row.host, start, row.size};
  });
  return found;
}

bool PackedRows::isInCounts(Address device) const {
  bool isFound = false;
  forEachRow(AddressRange::of(device, facts_.hasControlBlocks ? 1 : 0), [&](const Row& row, Address start) {
    isFound = isFound || (row.ownership == Ownership::Shared && runtime::isInCounts(device - start));
  });
  return isFound;
}

void PackedRows::forEachRowInParallel(const std::function<void(const Row&, Address)>& visit) const {
  inParallel(batches_.size(), [&](std::uint64_t index) {
    for (const Row& row : batches_[index]->rows()) visit(row, address_ + batches_[index]->base + row.offset);
  });
}

template <class Visit>
void PackedRows::forEachPart(AddressRange device, Visit&& visit) const {
  const auto visitMeeting = [&](const Plan& plan, AddressRange host, std::uint64_t shift, const Row* row) {
    const AddressRange objects = objectsMeeting(device, host.movedBy(shift), plan.size);
    if (!objects.empty()) visit(plan, objects.movedBy(-shift), shift, row);
  };
  if (const AddressRange part = device.within(holderOnDevice()); !part.empty()) {
    for (const Slice& slice : slicesIn(part.movedBy(-holderShift_))) {
      visitMeeting(*holder_.plan, slice.elements, holderShift_, nullptr);
      for (const Row& row : slice.inner)
        visitMeeting(planOf(row), AddressRange::of(row.host, row.used), holderShift_, &row);
    }
  }
  forEachRow(device, [&](const Row& row, Address start) {
    visitMeeting(planOf(row), AddressRange::of(row.host, row.used), start - row.host, &row);
  });
}

template <class Visit>
void PackedRows::forEachValueIn(AddressRange device, Visit&& visit) const {
  forEachPart(device, [&](const Plan& plan, AddressRange objects, std::uint64_t shift, const Row* row) {
    const auto visitInside = [&](AddressRange host) {
      const AddressRange part = host.movedBy(shift).within(device);
      if (!part.empty()) visit(Mapping{part.start - shift, part.start, part.size()});
    };
    // The elements in a chunk of a deque are an inner row.
    if (row && row->isBookkeeping && plan.typeId == format::none) return;
    if (plan.isPlain()) return visitInside(objects);
    for (Address object = objects.start; object < objects.end; object += plan.size)
      for (const AddressRange& value : plan.values) visitInside(value.movedBy(object));
  });
}

void PackedRows::forEachValue(AddressRange device, const std::function<void(const Mapping&)>& visit) const {
  forEachValueIn(device, visit);
}

void PackedRows::forEachWord(AddressRange device, const std::function<void(Address, const Word&)>& visit) const {
  forEachPart(device, [&](const Plan& plan, AddressRange objects, std::uint64_t shift, const Row* /*row*/) {
    for (Address object = objects.start; !plan.words.empty() && object < objects.end; object += plan.size)
      for (const Word& word : plan.words)
        if (device.meets(AddressRange::of(object + shift + word.offset, 1))) visit(object + shift + word.offset, word);
  });
}

/// Puts the device's words for some host objects, which lie `shift` away there.
template <class ShiftOf>
void PackedRows::relocate(const Plan& plan, AddressRange objects, std::uint64_t shift, Window& window,
                          ShiftOf&& shiftOf) const {
  // Copies, since a compiler must assume that each store to the window changes the originals.
  const std::span<const Word> words = plan.words;
  const std::uint64_t stride = plan.size;
  const std::uint64_t ahead = prefetchDistance * stride;
  const Address prefetchEnd = facts_.isSimple || objects.size() <= 2 * ahead ? 0 : objects.end - 2 * ahead;
  const Symbols& symbols = plans_->module().symbols();
  Address lastAnchor = 0;
  std::uint64_t lastShift = unknownShift;
  for (Address object = objects.start; !words.empty() && object < objects.end; object += stride) {
    for (const Word& word : words) {
      if (object < prefetchEnd && word.anchor == word.offset) {
        list_->prefetchEntry(load(hostBytes(object + 2 * ahead + word.offset)));
        list_->prefetchRow(load(hostBytes(object + ahead + word.offset)));
      }
      Address value = load(hostBytes(object + word.offset));
      if (value != 0 && word.kind == Word::Kind::Object) {
        const Address anchor = load(hostBytes(object + word.anchor)) + word.anchorBias;
        if (std::exchange(lastAnchor, anchor) != anchor) lastShift = shiftOf(anchor);
        value = lastShift == unknownShift ? symbols.toDevice(word.kind, value) : value + lastShift;
      } else if (value != 0) {
        value = window.symbolOnDevice(symbols, word.kind, value);
      }
      window.put(object + word.offset + shift, &value, sizeof value);
    }
  }
}

void PackedRows::fillHolder(Window window) const {
  const AddressRange host = window.bounds.movedBy(-holderShift_);
  const AddressRange holder = holder_.bytes();
  if (isOfArray()) window.put(window.bounds.start, hostBytes(host.start), host.size());
  for (const Slice& slice : slicesIn(host)) {
    const RowBatch* batch = slice.rows;
    std::uint32_t next = 0;
    const auto shiftOf = [&, isSimple = facts_.isSimple](Address anchor) {
      if (anchor - holder.start < holder.size()) return holderShift_;
      if (!isSimple) return shiftOfAny(anchor);
      for (; batch; batch = batch->next, next = 0)
        for (; next < batch->count; ++next)
          if (const Row& row = batch->storage[next]; anchor - row.host < row.extent().size())
            return address_ + batch->base + row.offset - row.host;
      return unknownShift;
    };
    const auto relocateMeeting = [&](const Plan& plan, AddressRange objects) {
      relocate(plan, objectsMeeting(host, objects, plan.size), holderShift_, window, shiftOf);
    };
    relocateMeeting(*holder_.plan, slice.elements);
    for (const Row& row : slice.inner) relocateMeeting(planOf(row), AddressRange::of(row.host, row.used));
  }
}

Stream PackedRows::holderUpload() const {
  return {holderOnDevice(), [this](Address address, std::span<std::byte> bytes) { fillHolder({address, bytes}); }};
}

void PackedRows::stageHolder(std::byte* copy) const {
  inParallelRuns(holder_.size(), bytesPerTask, [&](std::uint64_t first, std::uint64_t end) {
    fillHolder({holderOnDevice().start + first, {copy + first, end - first}});
  });
}

void PackedRows::fill(Window window, bool isRelocated) const {
  for (const RowBatch* batch : batchesIn(window.bounds)) {
    const Address base = address_ + batch->base;
    for (std::uint32_t index = 0; index < batch->count; ++index) {
      const Row& row = batch->storage[index];
      __builtin_prefetch(hostBytes(batch->after(row, prefetchDistance).host));
      const Address start = base + row.offset;
      if (!row.isInner()) {
        if (hasHeaders_) {
          const format::BlockHeader header = headerOfHostBlock(row.size);
          window.put(start - sizeof header, &header, sizeof header);
        }
        std::array<std::byte, controlHeaderBytes> counted;
        const std::uint64_t done =
            row.ownership == Ownership::Shared ? copyControlHeader(counted.data(), hostBytes(row.host)) : 0;
        if (done != 0) window.put(start, counted.data(), counted.size());
        window.put(start + done, hostBytes(row.host + done), row.used - done);
      }
      if (!isRelocated || !facts_.hasWords) continue;
      const Plan& plan = planOf(row);
      // Most pointers lead to a neighbour, which spares the index.
      const Row& before = batch->storage[index == 0 ? 0 : index - 1];
      const Row& after = batch->after(row, 1);
      const auto shiftOf = [&](Address anchor) {
        for (const Row* near : {&after, &row, &before})
          if (anchor - near->host < near->size) return base + near->offset - near->host;
        return shiftOfAny(anchor);
      };
      const std::uint64_t shift = start - row.host;
      const AddressRange objects = objectsMeeting(window.bounds, AddressRange::of(start, row.used), plan.size);
      relocate(plan, objects.movedBy(-shift), shift, window, shiftOf);
    }
  }
}

Stream PackedRows::upload() const {
  return {onDevice(), [this](Address address, std::span<std::byte> bytes) { fill({address, bytes}, true); }};
}

PooledBytes PackedRows::stageRows(bool isRelocated) const {
  PooledBytes staged = pooledBytes(size_);
  inParallelRuns(size_, bytesPerTask, [&](std::uint64_t first, std::uint64_t end) {
    fill({address_ + first, {staged.get() + first, end - first}}, isRelocated);
  });
  return staged;
}

Stream PackedRows::download(AddressRange device, const std::byte* sent) const {
  const auto deliver = [this, sent](Address address, std::span<std::byte> window) {
    if (sent && std::memcmp(sent + (address - address_), window.data(), window.size()) == 0) return;
    forEachValueIn(AddressRange::of(address, window.size()), [&](const Mapping& value) {
      const std::byte* const now = &window[value.device - address];
      if (sent)
        writeChanges(hostBytes(value.host), sent + (value.device - address_), now, value.size);
      else
        copyIfChanged(hostBytes(value.host), now, value.size);
    });
  };
  return {device, deliver};
}

bool PackedRows::haveSameShape(AddressRange device, const std::byte* first, const std::byte* second) const {
  if (std::memcmp(first, second, device.size()) == 0) return true;
  bool isSame = true;
  forEachPart(device, [&](const Plan& plan, AddressRange objects, std::uint64_t shift, const Row* /*row*/) {
    for (Address object = objects.start; !plan.isFlat() && object < objects.end; object += plan.size) {
      forEachShapePart(plan, object + shift, [&](AddressRange part) {
        part = part.within(device);
        const std::uint64_t offset = part.start - device.start;
        if (part.size() == sizeof(Address))
          isSame = isSame && load(first + offset) == load(second + offset);
        else if (!part.empty())
          isSame = isSame && std::memcmp(first + offset, second + offset, part.size()) == 0;
      });
    }
  });
  return isSame;
}

bool PackedRows::hasShapeOnDevice(AddressRange device, const std::byte* sent, BufferSource& buffer) const {
  std::atomic<bool> isSame = true;
  const auto compare = [&](Address address, std::span<std::byte> window) {
    if (!haveSameShape(AddressRange::of(address, window.size()), sent + (address - device.start), window.data()))
      isSame = false;
  };
  if (!device.empty()) buffer.download({}, std::array{Stream{device, compare}});
  return isSame;
}

}  // namespace rhizome::runtime
