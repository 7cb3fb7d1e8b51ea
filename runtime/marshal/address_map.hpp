// Says which host memory a device address stands for. A launch's `Placement` is one such map, and a mirror's
// `ResidencyMap` the other.
#pragma once

#include <optional>

#include "runtime/support/address.hpp"

namespace rhizome::runtime {

/// Host memory that lies in one piece on a device.
struct Mapping {
  Address host = 0;
  Address device = 0;
  std::uint64_t size = 0;

  [[nodiscard]] AddressRange onHost() const { return AddressRange::of(host, size); }
  [[nodiscard]] AddressRange onDevice() const { return AddressRange::of(device, size); }
  /// Added to a host address, this gives the device's. It may wrap around.
  [[nodiscard]] std::uint64_t shift() const { return device - host; }
};

class AddressMap {
 public:
  virtual ~AddressMap() = default;
  /// The mapping that holds a device address, else the one that ends there.
  [[nodiscard]] virtual std::optional<Mapping> mappingAt(Address device) const = 0;
};

}  // namespace rhizome::runtime
