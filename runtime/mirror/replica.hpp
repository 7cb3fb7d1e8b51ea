// A mirror's buffer on the device, and the host's copy of those of its bytes that have been looked at.
#pragma once

#include <cstdlib>
#include <memory>

#include "rhizome/device_info.hpp"
#include "rhizome/stats.hpp"
#include "runtime/mirror/intervals.hpp"
#include "runtime/opencl/courier.hpp"

namespace rhizome::mirror {

/// From this size on, memory without pointers travels straight between the user's objects and the device.
inline constexpr std::uint64_t largeBytes = 64 * 1024;

class Replica {
 public:
  /// Nothing below `firstFree` is ever handed out.
  Replica(opencl::Courier& courier, const DeviceInfo& device, Address firstFree);

  [[nodiscard]] const cl::Buffer& buffer() const { return buffer_; }
  [[nodiscard]] const DeviceInfo& device() const { return device_; }
  /// Transfers are counted here, from one `startCall` to the next.
  [[nodiscard]] Stats& stats() { return stats_; }
  void startCall() {
    stats_ = {};
    misses_ = 0;
  }

  /// Finds room, which is usable after the next `reserve`. Sizes are multiples of 16.
  Interval claim(std::uint64_t size);
  void giveBack(Interval room);
  /// The first address after all that is claimed.
  [[nodiscard]] Address top() const { return top_; }
  /// Grows the buffer to `end` at least, and keeps what is claimed. Earlier results of `read` and `edit` die.
  void reserve(Address end);

  /// The device's bytes, which are downloaded unless they are known. Throws `graph::Obstacle` for a wild address.
  [[nodiscard]] std::byte* read(Interval part);
  template <class T>
  [[nodiscard]] T read(Address address) {
    return graph::load<T>(read(Interval::of(address, sizeof(T))));
  }
  [[nodiscard]] bool knows(Interval part) const { return known_.contains(part); }
  /// Downloads many parts at once, for `read` to find.
  void prefetch(const Intervals& parts);

  /// Where to put new values for all of `part`. They reach the device at the next `flush`.
  [[nodiscard]] std::byte* edit(Interval part);
  template <class T>
  void write(Address address, T value) {
    graph::store(edit(Interval::of(address, sizeof(T))), value);
  }
  void flush();

  /// These pass the host's copy by.
  void upload(std::span<const graph::Upload> uploads);
  void download(std::span<const graph::Download> downloads);
  /// For the launch's status, which is no part of any object.
  void peek(Address address, std::span<std::byte> bytes);
  void copy(Interval from, Address to);
  void zero(Interval part);
  /// The device is about to change `part`.
  void distrust(Interval part) { known_.remove(part); }

  /// Changes whenever the host learns or sets any of the device's bytes.
  [[nodiscard]] std::uint64_t exchanges() const { return exchanges_; }

  /// Copies parts aside on the device, and back again.
  void save(const Intervals& parts);
  void restore();

 private:
  struct Free {
    void operator()(std::byte* bytes) const { std::free(bytes); }
  };

  void fetch(const std::vector<Interval>& parts);

  opencl::Courier& courier_;
  const DeviceInfo& device_;
  Stats stats_;
  cl::Buffer buffer_;
  std::uint64_t capacity_ = 0;
  Address top_;
  Intervals vacant_;  ///< Below the top.

  std::unique_ptr<std::byte[], Free> copy_;  ///< As large as the buffer; pages that are never used cost nothing.
  Intervals known_;
  Intervals edited_;
  std::uint64_t misses_ = 0;
  std::uint64_t exchanges_ = 0;

  cl::Buffer aside_;
  std::uint64_t asideCapacity_ = 0;
  std::vector<Interval> saved_;
};

}  // namespace rhizome::mirror
