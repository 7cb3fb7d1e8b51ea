#include "runtime/launch/device_buffer.hpp"

namespace rhizome::runtime {
namespace {

constexpr std::uint64_t smallestBuffer = 1 << 20;
constexpr std::uint64_t alwaysKeptBytes = 256 << 20;

template <class Byte, class Visit>
void forEachRange(std::span<const Transfer<Byte>> transfers, std::span<const Stream> streams, Visit visit) {
  for (const Transfer<Byte>& transfer : transfers) visit(transfer.onDevice());
  for (const Stream& stream : streams) visit(stream.onDevice);
}

}  // namespace

/// Users expect the end of a mirror to free the device's memory, so only a modest one is kept.
DeviceBuffer::~DeviceBuffer() {
  if (!memory_ || !isSound_) return;
  const bool isLarger = !device_.spare_ || device_.spare_->size() < memory_->size();
  if (lifetime_ == Lifetime::OneLaunch || (isLarger && memory_->size() <= device_.info().globalMemory / 16))
    device_.spare_ = std::move(memory_);
}

void DeviceBuffer::reserve(std::uint64_t bytes, Address kept) {
  const std::uint64_t had = memory_ ? memory_->size() : 0;
  if (bytes <= had) return;
  // Two buffers together may not fit, so what is not needed goes first.
  if (kept == 0) memory_.reset();
  std::unique_ptr<DeviceMemory>& spare = device_.spare_;
  const std::uint64_t most =
      lifetime_ == Lifetime::OneLaunch ? std::max(alwaysKeptBytes, 8 * bytes) : 2 * std::max(smallestBuffer, bytes);
  if (spare && (spare->size() < bytes || (spare->size() > most && lifetime_ == Lifetime::OneLaunch))) spare.reset();

  // The slack serves a graph that grows a little.
  const std::uint64_t slack = std::max({bytes / 16, std::min(had, alwaysKeptBytes), smallestBuffer});
  std::unique_ptr<DeviceMemory> larger = spare && spare->size() <= most
                                             ? std::move(spare)
                                             : device_.allocate(std::min(bytes + slack, device_.info().maxAllocation));
  if (memory_) use([&](DeviceMemory& memory) { memory.copyTo({0, std::min(kept, had)}, *larger, 0); });
  memory_ = std::move(larger);
}

void DeviceBuffer::upload(std::span<const Upload> uploads, std::span<const Stream> streams) {
  const Phase before = timer_.enter(Phase::Upload);
  forEachRange(uploads, streams, [&](AddressRange part) {
    copies_.noteWrite(part);
    timer_.stats.bytesToDevice += part.size();
  });
  use([&](DeviceMemory& memory) { memory.upload(uploads, streams); });
  timer_.enter(before);
}

void DeviceBuffer::zero(AddressRange part) {
  copies_.noteWrite(part);
  use([&](DeviceMemory& memory) { memory.zero(part); });
}

void DeviceBuffer::copy(AddressRange source, Address target) {
  copies_.noteWrite(AddressRange::of(target, source.size()));
  copyOut(source, *memory_, target);
}

void DeviceBuffer::copyOut(AddressRange source, DeviceMemory& other, Address target) {
  copies_.noteRead(source);
  use([&](DeviceMemory& memory) { memory.copyTo(source, other, target); });
}

void DeviceBuffer::copyIn(DeviceMemory& other, AddressRange source, Address target) {
  copies_.noteWrite(AddressRange::of(target, source.size()));
  use([&](DeviceMemory& memory) { other.copyTo(source, memory, target); });
}

void DeviceBuffer::clearArena(Address arena, const format::ArenaHeader& header) {
  // All but the first few words are zeros, which need not be sent.
  constexpr std::size_t sent = offsetof(format::ArenaHeader, regions);
  zero({arena + sent, arena + header.regionOffset(0)});
  upload(std::array{Upload{arena, std::as_bytes(std::span(&header, 1)).first(sent)}});
}

void DeviceBuffer::download(std::span<const Download> downloads, std::span<const Stream> streams) {
  std::uint64_t bytes = 0;
  forEachRange(downloads, streams, [&](AddressRange part) {
    copies_.noteRead(part);
    bytes += part.size();
  });
  const Phase before = timer_.phase();
  use([&](DeviceMemory& memory) {
    // A small download is the only wait for a running kernel, so its time cannot be told from the kernel's.
    if (before != Phase::Execute || bytes > DeviceMemory::smallTransferBytes) {
      if (before == Phase::Execute) device_.finish();
      timer_.enter(Phase::Download);
    }
    memory.download(downloads, streams);
  });
  timer_.stats.bytesFromDevice += bytes;
  timer_.enter(before);
}

}  // namespace rhizome::runtime
