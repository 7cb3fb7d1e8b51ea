// A mirror's buffer on the device: its free space, the host's cache of its bytes, and the writes that are yet to be
// sent.
#pragma once

#include "runtime/launch/device_buffer.hpp"
#include "runtime/marshal/buffer_cache.hpp"

namespace rhizome::runtime::mirror {

/// From this size on, memory without pointers travels straight between the user's objects and the device.
inline constexpr std::uint64_t largeBytes = 64 * 1024;

class MirrorBuffer final : public BufferSource, public BufferCache, public BufferSpace {
 public:
  /// Nothing below `firstFree` is ever allocated.
  MirrorBuffer(DeviceContext& device, Address firstFree);

  /// Transfers are counted in `timer`, from one `startCall` to the next.
  void startCall(Phase phase);
  PhaseTimer timer;

  /// Finds space, which is usable after the next `reserve`.
  AddressRange allocate(std::uint64_t size) override;
  void free(AddressRange allocation) override;
  [[nodiscard]] Address top() const override { return top_; }
  void freeDroppedCopies() { buffer_.copies().freeDropped(*this); }
  /// Grows to hold all that is allocated, and `end` at least. Earlier results of `read` and `edit` become invalid.
  void reserve(Address end = 0);

  /// Where to put new values for all of `part`. They reach the device at the next `flush`.
  [[nodiscard]] std::byte* edit(AddressRange part);
  template <class T>
  void write(Address address, T value) {
    store(edit(AddressRange::of(address, sizeof(T))), value);
  }
  /// Keeps an edit from the device, or sends it after all. The cache must still know its bytes then.
  void withhold(AddressRange part) { edited_.remove(part); }
  void resend(AddressRange part) { edited_.add(part); }
  /// These bypass the cache. They wait for `flush` too, which must come before the current call ends.
  void upload(const Upload& upload);
  void upload(Stream stream);
  [[nodiscard]] bool hasWaitingUploads() const { return !uploads_.empty(); }
  /// Drops the waiting upload of bytes that a kernel will overwrite unread.
  void skipUpload(AddressRange part) { runtime::skipUpload(uploads_, part); }
  void flush();

  /// The buffer itself, with all writes sent unless `isFlushed` is false.
  DeviceBuffer& device(bool isFlushed = true);
  void download(std::span<const Download> downloads, std::span<const Stream> streams) override;
  void copy(AddressRange from, Address to);
  void zero(AddressRange part);

  /// Changes whenever the host learns or sets any of the device's bytes.
  [[nodiscard]] std::uint64_t exchanges() const { return exchanges_; }

  /// Copies parts aside on the device, and back again.
  void save(const AddressRanges& parts);
  void restore();

 private:
  void noteUpload(AddressRange part);
  void flushEdits();

  DeviceContext& context_;
  DeviceBuffer buffer_{context_, timer, DeviceBuffer::Lifetime::Mirror};
  Address top_;
  Address end_ = 0;     ///< As reserved. The device's memory follows when it is next used, so that it grows less often.
  AddressRanges free_;  ///< Below the top.

  AddressRanges edited_;
  std::vector<Upload> uploads_;
  std::vector<Stream> streams_;
  AddressRanges uploading_;  ///< What those two cover.
  std::uint64_t exchanges_ = 0;

  std::unique_ptr<DeviceMemory> aside_;
  std::vector<AddressRange> saved_;
};

}  // namespace rhizome::runtime::mirror
