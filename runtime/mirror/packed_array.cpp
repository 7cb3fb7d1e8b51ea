#include "runtime/mirror/packed_array.hpp"

#include <atomic>
#include <boost/sort/spreadsort/integer_sort.hpp>

#include "runtime/support/byte_diff.hpp"

namespace rhizome::runtime::mirror {

RowIndex::RowIndex(const PackedRows& rows) : rows_(rows) {
  for (const AddressRange& batch : rows.hostRanges())
    if (!batch.empty()) hull_ = {std::min(hull_.start, batch.start), std::max(hull_.end, batch.end)};
}

bool RowIndex::meets(AddressRange host) const {
  if (!host.meets(hull_)) return false;
  if (sorted_.empty()) {
    std::vector<AddressRange> all;
    rows_.forEachRow(allAddresses, [&](const PackedRows::Row& row, Address /*device*/, Address /*owner*/) {
      all.push_back(AddressRange::of(row.host, row.size));
    });
    boost::sort::spreadsort::integer_sort(all.begin(), all.end(),
                                          [](AddressRange row, unsigned shift) { return row.start >> shift; });
    sorted_ = std::move(all);
  }
  const auto next = std::ranges::upper_bound(sorted_, host.start, {}, &AddressRange::end);
  return next != sorted_.end() && next->start < host.end;
}

PackedArray::PackedArray(PackedRows measured, Address device, std::vector<AddressRange> omittedMembers,
                         MirrorBuffer& buffer)
    : rows(std::move(measured)),
      omitted{AddressRange::of(device, rows.array().size()), rows.array().plan->size, std::move(omittedMembers)},
      shape_{omitted.array, omitted.stride, {}},
      values_(shape_) {
  const Plan& plan = *rows.array().plan;
  forEachShapePart(plan, 0, [&](AddressRange part) { shape_.members.push_back(part); });
  AddressRanges skipped;
  for (const Word& word : plan.words) skipped.add(AddressRange::of(word.offset, sizeof(Address)));
  for (const AddressRange& member : omitted.members) skipped.add(member);
  std::ranges::copy(skipped.gaps({0, plan.size}), std::back_inserter(values_.members));

  if (rows.onDevice().empty()) return;
  allocation = buffer.allocate(rows.onDevice().size() + PackedRows::alignment);
  rows.placeAt(alignUp(allocation.start, PackedRows::alignment));
}

void PackedArray::send(MirrorBuffer& buffer) {
  const Stream content = rows.upload();
  // The streams keep this alive, since it may be unpacked before they are sent.
  buffer.upload({content.onDevice, [self = shared_from_this(), copy = content.copy](Address address, auto window) {
                   copy(address, window);
                 }});
  if (!sent_) sent_ = pooledBytes(elements().size());
  rows.stage(sent_.get(), elements().start);
  buffer.upload({elements(), [self = shared_from_this()](Address address, std::span<std::byte> window) {
                   std::memcpy(window.data(), &self->sent_[address - self->elements().start], window.size());
                 }});
  mayBeReshaped = false;
}

bool PackedArray::hasKeptItsShape(BufferSource& buffer) {
  if (!mayBeReshaped) return true;
  std::atomic<bool> isSame = true;
  const auto compare = [&](Address address, std::span<std::byte> window) {
    const std::byte* const sent = &sent_[address - elements().start];
    if (std::memcmp(sent, window.data(), window.size()) == 0) return;
    shape_.forEachIn(AddressRange::of(address, window.size()), [&](AddressRange part) {
      if (std::memcmp(sent + (part.start - address), &window[part.start - address], part.size()) != 0) isSame = false;
    });
  };
  if (!shape_.members.empty()) buffer.download({}, std::array{Stream{elements(), compare}});
  mayBeReshaped = !isSame || !rows.haveKeptTheirTypes(buffer);
  return !mayBeReshaped;
}

void PackedArray::addDownloads(const AddressRanges& written, std::vector<Stream>& streams) const {
  const auto deliver = [this](Address address, std::span<std::byte> window) {
    const std::uint64_t shift = elements().start - rows.array().address;
    values_.forEachIn(AddressRange::of(address, window.size()), [&](AddressRange part) {
      copyIfChanged(hostBytes(part.start - shift), &window[part.start - address], part.size());
    });
  };
  for (const AddressRange& part : written.inside(elements())) streams.push_back({part, deliver});
  for (const AddressRange& part : written.inside(rows.onDevice())) streams.push_back(rows.download(part));
}

}  // namespace rhizome::runtime::mirror
