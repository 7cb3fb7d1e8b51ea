// How bytes that move between the host and a device's buffer are described.
#pragma once

#include <functional>
#include <span>

#include "rhizome/errors.hpp"
#include "runtime/support/address.hpp"

namespace rhizome::runtime {

/// Below this, one more transfer costs more than one more copy, so smaller arrays are staged with their neighbours.
inline constexpr std::uint64_t directBytes = 256 * 1024;
/// One longer transfer is cheaper than two that are this close.
inline constexpr std::uint64_t bridgedBytes = 16 * 1024;

/// Host bytes, never empty, and their address on the device.
template <class Byte>
struct Transfer {
  Address address = 0;
  std::span<Byte> bytes;

  [[nodiscard]] AddressRange onDevice() const { return AddressRange::of(address, bytes.size()); }
};
using Upload = Transfer<const std::byte>;
using Download = Transfer<std::byte>;

/// A range of the device's buffer that need not be in one piece on the host.
struct Stream {
  AddressRange onDevice;
  /// Fills or consumes `window`, which holds the bytes from `address` on. Threads call it at once for different
  /// windows.
  std::function<void(Address address, std::span<std::byte> window)> copy;
};

/// A call of the driver failed, after which the device's buffer cannot be trusted.
class DriverError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The driver failed after some results had reached the host's objects.
class PartialDownload : public DriverError {
 public:
  using DriverError::DriverError;
};

/// A device's buffer, or something that reads like one.
class BufferSource {
 public:
  virtual ~BufferSource() = default;
  virtual void download(std::span<const Download> downloads, std::span<const Stream> streams) = 0;

  void downloadInto(Address address, std::span<std::byte> bytes) {
    const Download one{address, bytes};
    if (!bytes.empty()) download({&one, 1}, {});
  }
  template <class T>
  [[nodiscard]] T downloadValue(Address address) {
    T value{};
    downloadInto(address, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }
};

/// Cuts `skipped` out of the upload that holds all of it. Returns false if none does.
inline bool skipUpload(std::vector<Upload>& uploads, AddressRange skipped) {
  const auto found = std::ranges::find_if(uploads, [&](const Upload& one) { return one.onDevice().contains(skipped); });
  if (found == uploads.end()) return false;
  const Upload after{skipped.end, found->bytes.subspan(skipped.end - found->address)};
  found->bytes = found->bytes.first(skipped.start - found->address);
  uploads.insert(std::next(found), after);
  std::erase_if(uploads, [](const Upload& upload) { return upload.bytes.empty(); });
  return true;
}

}  // namespace rhizome::runtime
