#include "runtime/mirror/buffer.hpp"

namespace rhizome::runtime::mirror {

MirrorBuffer::MirrorBuffer(DeviceContext& device, Address firstFree)
    : BufferCache(static_cast<BufferSource&>(*this)), context_(device), top_(alignUp(firstFree + 1, 256)) {
  reserve();
}

void MirrorBuffer::startCall(Phase phase) {
  timer = PhaseTimer(phase);
  resetReadAhead();
}

AddressRange MirrorBuffer::allocate(std::uint64_t size) {
  if (top_ + size > context_.info().maxAllocation / 4 * 3) {
    // The user's objects come before derived copies.
    buffer_.copies().noteWrite(allAddresses);
    freeDroppedCopies();
  }
  // Small blocks come in millions, so they do not search far.
  const std::optional<Address> start = free_.firstFit(size, size < largeBytes ? 16 : SIZE_MAX);
  const AddressRange allocation = AddressRange::of(start.value_or(top_), size);
  free_.remove(allocation);
  top_ = std::max(top_, allocation.end);
  return allocation;
}

void MirrorBuffer::free(AddressRange allocation) {
  buffer_.copies().noteWrite(allocation);
  free_.add(allocation);
  edited_.remove(allocation);
  const std::optional<AddressRange> last = free_.rangeAt(top_ - 1);
  if (!last) return;
  free_.remove(*last);
  top_ = last->start;
}

void MirrorBuffer::reserve(Address end) {
  checkFits("the mirror", std::max(end, top_), context_.info());
  end_ = std::max({end_, end, top_});
  setEnd(top_);
}

std::byte* MirrorBuffer::edit(AddressRange part) {
  if (uploading_.meets(part)) flush();
  ++exchanges_;
  edited_.add(part);
  return overwrite(part);
}

void MirrorBuffer::upload(const Upload& upload) {
  noteUpload(upload.onDevice());
  uploads_.push_back(upload);
}

void MirrorBuffer::upload(Stream stream) {
  if (stream.onDevice.empty()) return;
  noteUpload(stream.onDevice);
  streams_.push_back(std::move(stream));
}

void MirrorBuffer::noteUpload(AddressRange part) {
  if (uploading_.meets(part)) flush();
  ++exchanges_;
  uploading_.add(part);
  edited_.remove(part);
  invalidate(part);
}

void MirrorBuffer::flush() {
  flushEdits();
  if (uploading_.empty()) return;
  device(false).upload(std::exchange(uploads_, {}), std::exchange(streams_, {}));
  uploading_ = {};
}

void MirrorBuffer::flushEdits() {
  if (edited_.empty()) return;
  // One longer transfer is cheaper than two that are close.
  constexpr std::uint64_t bridged = 256;
  std::vector<Upload> uploads;
  AddressRange last;
  for (const auto& [start, end] : edited_.inside(allAddresses)) {
    const bool continues = !uploads.empty() && start - last.end <= bridged && knows({last.end, start});
    last = {continues ? last.start : start, end};
    if (!continues) uploads.emplace_back();
    uploads.back() = {last.start, {at(last.start), last.size()}};
  }
  device(false).upload(uploads);
  edited_ = {};
}

DeviceBuffer& MirrorBuffer::device(bool isFlushed) {
  buffer_.reserve(end_, /*kept=*/top_);
  if (isFlushed) flush();
  return buffer_;
}

void MirrorBuffer::download(std::span<const Download> downloads, std::span<const Stream> streams) {
  const auto isWaiting = [&](const Download& download) { return uploading_.meets(download.onDevice()); };
  const bool needsUploads = !streams.empty() || std::ranges::any_of(downloads, isWaiting);
  ++exchanges_;
  flushEdits();
  device(needsUploads).download(downloads, streams);
}

void MirrorBuffer::copy(AddressRange from, Address to) {
  ++exchanges_;
  device().copy(from, to);
  invalidate(AddressRange::of(to, from.size()));
}

void MirrorBuffer::zero(AddressRange part) {
  ++exchanges_;
  device().zero(part);
  invalidate(part);
}

void MirrorBuffer::save(const AddressRanges& parts) {
  constexpr std::size_t mostCopies = 32;
  std::uint64_t bridged = 4096;
  do saved_ = parts.list(bridged *= 4);
  while (saved_.size() > mostCopies);
  std::uint64_t size = 0;
  for (const AddressRange& part : saved_) size += part.size();
  if (size > (aside_ ? aside_->size() : 0)) {
    aside_.reset();
    aside_ = context_.allocate(std::min(size + size / 4, end_));
  }
  Address next = 0;
  for (const AddressRange& part : saved_) device().copyOut(part, *aside_, std::exchange(next, next + part.size()));
}

void MirrorBuffer::restore() {
  Address next = 0;
  for (const AddressRange& part : saved_)
    device().copyIn(*aside_, AddressRange::of(std::exchange(next, next + part.size()), part.size()), part.start);
}

}  // namespace rhizome::runtime::mirror
