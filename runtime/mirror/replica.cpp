#include "runtime/mirror/replica.hpp"

#include "runtime/core/stopwatch.hpp"
#include "runtime/graph/rule.hpp"
#include "runtime/opencl/room.hpp"

namespace rhizome::mirror {

Replica::Replica(opencl::Courier& courier, const DeviceInfo& device, Address firstFree)
    : courier_(courier), device_(device), top_(graph::alignUp(firstFree + 1, 256)) {
  reserve(top_);
}

Interval Replica::claim(std::uint64_t size) {
  // Small blocks come in millions, so they do not search far.
  std::size_t tries = size < largeBytes ? 16 : SIZE_MAX;
  for (const auto& [start, end] : vacant_) {
    if (tries-- == 0) break;
    if (end - start < size) continue;
    const Interval room = Interval::of(start, size);
    vacant_.remove(room);
    return room;
  }
  top_ += size;
  return {top_ - size, top_};
}

void Replica::giveBack(Interval room) {
  vacant_.add(room);
  edited_.remove(room);
  const auto [start, end] = *std::prev(vacant_.end());
  if (end != top_) return;
  vacant_.remove({start, end});
  top_ = start;
}

void Replica::reserve(Address end) {
  if (end <= capacity_) return;
  opencl::checkFits("the mirror", end, device_);
  constexpr std::uint64_t mebibyte = 1 << 20;
  const std::uint64_t slack = std::max({end / 16, std::min(capacity_, 256 * mebibyte), mebibyte});
  const std::uint64_t capacity = std::min<std::uint64_t>(end + slack, device_.maxAllocation);
  std::unique_ptr<std::byte[], Free> copy(static_cast<std::byte*>(std::calloc(capacity, 1)));
  if (!copy) throw std::bad_alloc();
  const cl::Buffer buffer = courier_.allocate(capacity);
  if (capacity_ != 0) courier_.queue().copy(buffer_, 0, buffer, 0, std::min(top_, capacity_));
  for (const auto& [start, stop] : known_) std::memcpy(&copy[start], &copy_[start], stop - start);
  copy_ = std::move(copy);
  buffer_ = buffer;
  capacity_ = capacity;
}

std::byte* Replica::read(Interval part) {
  if (part.start > part.end || part.end > top_)
    throw graph::Obstacle("the kernel left it pointing outside the objects that are alive");
  if (part.size() != 0 && !known_.contains(part)) {
    // A walk that misses often gets ever more at a time, so that neither a few objects nor millions cost much.
    const std::uint64_t reach = 64 * ++misses_;
    flush();
    fetch(known_.gaps({part.start - std::min(part.start, reach / 2), std::min(part.end + reach, top_)}));
  }
  return &copy_[part.start];
}

void Replica::prefetch(const Intervals& parts) {
  constexpr std::uint64_t bridgedBytes = 1024;
  Intervals missing;
  for (const auto& [start, end] : parts)
    for (const Interval& gap : known_.gaps({start, end})) missing.add(gap);
  if (missing.empty()) return;
  flush();
  fetch(missing.list(bridgedBytes));
}

void Replica::fetch(const std::vector<Interval>& parts) {
  std::vector<graph::Download> downloads;
  downloads.reserve(parts.size());
  for (const Interval& part : parts) downloads.push_back({part.start, {&copy_[part.start], part.size()}});
  download(downloads);
  for (const Interval& part : parts) known_.add(part);
}

std::byte* Replica::edit(Interval part) {
  ++exchanges_;
  known_.add(part);
  edited_.add(part);
  return &copy_[part.start];
}

void Replica::flush() {
  if (edited_.empty()) return;
  // One longer transfer is cheaper than two that are close.
  constexpr std::uint64_t bridgedBytes = 256;
  std::vector<graph::Upload> uploads;
  Interval last;
  for (const auto& [start, end] : edited_) {
    const bool continues = !uploads.empty() && start - last.end <= bridgedBytes && known_.contains({last.end, start});
    last = {continues ? last.start : start, end};
    if (!continues) uploads.emplace_back();
    uploads.back() = {last.start, {&copy_[last.start], last.size()}};
  }
  core::Stopwatch stopwatch;
  stats_.bytesToDevice += courier_.write(buffer_, uploads);
  stats_.upload += stopwatch.lap("upload");
  edited_ = {};
}

void Replica::upload(std::span<const graph::Upload> uploads) {
  flush();
  ++exchanges_;
  for (const graph::Upload& upload : uploads) distrust(Interval::of(upload.address, upload.bytes.size()));
  core::Stopwatch stopwatch;
  stats_.bytesToDevice += courier_.write(buffer_, uploads);
  stats_.upload += stopwatch.lap("upload");
}

void Replica::download(std::span<const graph::Download> downloads) {
  ++exchanges_;
  core::Stopwatch stopwatch;
  stats_.bytesFromDevice += courier_.read(buffer_, downloads);
  stats_.download += stopwatch.lap("download");
}

void Replica::peek(Address address, std::span<std::byte> bytes) {
  stats_.bytesFromDevice += courier_.read(buffer_, std::array{graph::Download{address, bytes}});
}

void Replica::copy(Interval from, Address to) {
  flush();
  distrust(Interval::of(to, from.size()));
  courier_.queue().copy(buffer_, from.start, buffer_, to, from.size());
}

void Replica::zero(Interval part) {
  flush();
  distrust(part);
  courier_.queue().zero(buffer_, part.start, part.size());
}

void Replica::save(const Intervals& parts) {
  constexpr std::size_t mostCopies = 32;
  flush();
  std::uint64_t bridgedBytes = 4096;
  do saved_ = parts.list(bridgedBytes *= 4);
  while (saved_.size() > mostCopies);
  std::uint64_t size = 0;
  for (const Interval& part : saved_) size += part.size();
  if (size > asideCapacity_) {
    aside_ = cl::Buffer();
    asideCapacity_ = std::min(size + size / 4, capacity_);
    aside_ = courier_.allocate(asideCapacity_);
  }
  std::uint64_t offset = 0;
  for (const Interval& part : saved_) {
    courier_.queue().copy(buffer_, part.start, aside_, offset, part.size());
    offset += part.size();
  }
}

void Replica::restore() {
  std::uint64_t offset = 0;
  for (const Interval& part : saved_) {
    courier_.queue().copy(aside_, offset, buffer_, part.start, part.size());
    offset += part.size();
  }
}

}  // namespace rhizome::mirror
