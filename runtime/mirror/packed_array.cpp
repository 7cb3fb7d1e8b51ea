#include "runtime/mirror/packed_array.hpp"

#include "runtime/marshal/kernel_block.hpp"

namespace rhizome::runtime::mirror {

PackedArray::PackedArray(PackedRows listed, Address device, const Plans& view, MirrorBuffer& buffer)
    : rows(std::move(listed)), view_(view) {
  const Plan& element = *rows.holder().plan;
  if (rows.isOfArray()) {
    const OmittedOffsets members = *omittedOffsetsOf(view, element);
    omitted = {AddressRange::of(device, rows.holder().size()), element.size, members.all};
    opaque = {omitted.array, element.size, members.opaque};
  }
  for (const Plan* plan : rows.facts().plans) omittedFromRows_[plan->id] = *omittedOffsetsOf(view, *plan);
  allocate(device, buffer);
  if (!isWatched()) return;
  watch.emplace([this](Address start, BlockWatch& freed) {
    const Row* const row = rows.rowAtHost(start);
    if (!row) return false;
    const Plan& plan = rows.planOf(*row);
    freed.size = row->size;
    if (hasElements(*row)) freed.array = {0, row->used, plan.size, plan.isPlain(), row->owner};
    return true;
  });
}

void PackedArray::allocate(Address holder, MirrorBuffer& buffer) {
  const std::uint64_t size = alignUp(rows.onDevice().size(), format::granule);
  if (size != 0) allocation = buffer.allocate(size + PackedRows::alignment);
  rows.placeAt(alignUp(allocation.start, PackedRows::alignment), holder);
}

bool PackedArray::isCompleteIn(const Plans& view) const {
  if (&view == &view_) return true;
  const format::Program& program = *view.program();
  const auto isUnchanged = [&](const Plan* plan) {
    if (plan->typeId == format::none && plan->parts.empty()) return true;
    // The links of a node are the same in every view.
    const Plan& before = plan->typeId == format::none ? *plan->parts.front().plan : *plan;
    const Plan& now = view.of(before.typeId);
    return before.slots.size() == now.slots.size() && omittedOffsetsOf(view_, before) == omittedOffsetsOf(view, now);
  };
  const auto mayBeIndexed = [&](const Plan* pointee) {
    return program.pointers.indexes(pointee->typeId) || program.pointers.castsDown(pointee->typeId);
  };
  return isUnchanged(rows.holder().plan) && std::ranges::all_of(rows.facts().plans, isUnchanged) &&
         std::ranges::none_of(rows.facts().pointees, mayBeIndexed) &&
         (rows.facts().isSimple || program.addressKeyedTypes.size() == addressKeyedCount_);
}

/// The streams keep this alive, since it may be unpacked before they are sent.
void PackedArray::sendCopy(AddressRange device, const std::byte* bytes, MirrorBuffer& buffer) {
  buffer.upload({device, [self = shared_from_this(), device, bytes](Address address, std::span<std::byte> window) {
                   std::memcpy(window.data(), bytes + (address - device.start), window.size());
                 }});
}

void PackedArray::sendHolder(MirrorBuffer& buffer) {
  if (rows.isOfArray()) return sendCopy(holder(), sentHolder_.get(), buffer);
  rows.forEachWord(holder(), [&](Address word, const Word& /*kind*/) {
    buffer.write(word, load(&sentHolder_[word - holder().start]));
  });
}

void PackedArray::send(MirrorBuffer& buffer) {
  if (sentRows_) buffer.flush();  // An upload may be waiting for the earlier bytes.
  if (rows.facts().hasWords || rows.facts().hasSelectors) {
    sentRows_ = rows.stageRows();
    sendCopy(rows.onDevice(), sentRows_.get(), buffer);
  } else {
    buffer.upload({rows.onDevice(), [self = shared_from_this(), copy = rows.upload().copy](
                                        Address address, auto window) { copy(address, window); }});
  }
  if (!sentHolder_) sentHolder_ = pooledBytes(holder().size());
  if (!rows.isOfArray()) std::memcpy(sentHolder_.get(), hostBytes(rows.holder().address), holder().size());
  rows.stageHolder(sentHolder_.get());
  sendHolder(buffer);
  if (seen_) noteSeen();
  mayBeReshaped = false;
}

void PackedArray::noteSeen() { seen_ = rows.stageRows(/*isRelocated=*/false); }

std::shared_ptr<std::byte[]> PackedArray::seenAt(Address device) const {
  return seen_ ? std::shared_ptr<std::byte[]>(seen_, seen_.get() + (device - rows.onDevice().start)) : nullptr;
}

bool PackedArray::hasKeptItsShape(BufferSource& buffer) {
  mayBeReshaped = mayBeReshaped &&
                  ((!rows.holder().plan->isFlat() && !rows.hasShapeOnDevice(holder(), sentHolder_.get(), buffer)) ||
                   (sentRows_ && !rows.hasShapeOnDevice(rows.onDevice(), sentRows_.get(), buffer)));
  return !mayBeReshaped;
}

void PackedArray::addDownloads(const AddressRanges& written, std::vector<Stream>& streams) const {
  if (rows.isOfArray())
    for (const AddressRange& part : written.inside(holder())) streams.push_back(rows.download(part));
  for (const AddressRange& part : written.inside(rows.onDevice())) {
    Stream& stream = streams.emplace_back(rows.download(part));
    if (!seen_) continue;
    stream.copy = [this, deliver = stream.copy](Address address, std::span<std::byte> window) {
      deliver(address, window);
      const auto see = [&](const Mapping& value) {
        std::memcpy(seen_.get() + (value.device - rows.onDevice().start), &window[value.device - address], value.size);
      };
      rows.forEachValue(AddressRange::of(address, window.size()), std::ref(see));  // It must not allocate.
    };
  }
}

void PackedArray::addHeaders(MirrorBuffer& buffer, AddressRanges& written) {
  const auto listStarts = [&] {
    std::vector<Address> starts;
    rows.forEachRow(allAddresses, [&](const Row& row, Address start) {
      if (!row.isInner()) starts.push_back(start);
    });
    return starts;
  };
  const AddressRange old = rows.onDevice();
  const AddressRange oldAllocation = allocation;
  const std::vector<Address> before = listStarts();
  const PooledBytes oldBytes = pooledBytes(old.size());
  buffer.flush();
  buffer.downloadInto(old.start, {oldBytes.get(), old.size()});
  buffer.downloadInto(holder().start, {sentHolder_.get(), holder().size()});
  rows.layOut(/*hasHeaders=*/true);
  allocate(holder().start, buffer);
  buffer.reserve();
  const AddressRange now = rows.onDevice();
  const std::vector<Address> after = listStarts();
  const auto moved = [&](Address address) {
    const std::size_t index = std::ranges::upper_bound(before, address) - before.begin() - 1;
    return address - before[index] + after[index];
  };

  PooledBytes bytes = pooledBytes(now.size());
  std::shared_ptr<std::byte[]> seen = seen_ ? pooledBytes(now.size()) : PooledBytes();
  std::size_t next = 0;
  rows.forEachRow(allAddresses, [&](const Row& row, Address start) {
    if (row.isInner()) return;
    const std::uint64_t from = before[next++] - old.start;
    store(&bytes[start - now.start - sizeof(format::BlockHeader)], headerOfHostBlock(row.size));
    std::memcpy(&bytes[start - now.start], &oldBytes[from], row.size);
    if (seen) std::memcpy(seen.get() + (start - now.start), seen_.get() + from, row.size);
  });
  // The words of one object are worked out together, since one may be the anchor of another.
  const auto movePointers = [&](AddressRange device, std::byte* copy) {
    std::vector<std::pair<std::byte*, Address>> words;
    rows.forEachWord(device, [&](Address address, const Word& word) {
      std::byte* const at = copy + (address - device.start);
      const Address anchor = load(at - word.offset + word.anchor);
      if (word.kind == Word::Kind::Object && load(at) != 0 && anchor - old.start < old.size())
        words.emplace_back(at, load(at) - anchor + moved(anchor));
    });
    for (const auto& [at, value] : words) store(at, value);
  };
  movePointers(now, bytes.get());
  movePointers(holder(), sentHolder_.get());
  for (const AddressRange& part : written.inside(old)) written.add({moved(part.start), moved(part.end - 1) + 1});
  written.remove(oldAllocation);

  seen_ = std::move(seen);
  sendCopy(now, bytes.get(), buffer);
  sendHolder(buffer);
  buffer.flush();
  if (sentRows_) sentRows_ = std::move(bytes);
  buffer.free(oldAllocation);
}

}  // namespace rhizome::runtime::mirror
