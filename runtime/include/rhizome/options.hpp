// Limits on one launch.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <stop_token>

namespace rhizome {

/// A `std::stop_token` as a plain number, so that `Options` is a literal, trivially copyable type. The library keeps
/// the token itself for as long as its answer may change. The number means nothing in another process.
class StopToken {
 public:
  constexpr StopToken() = default;
  StopToken(const std::stop_token& token);

  operator std::stop_token() const;
  bool stop_requested() const { return std::stop_token(*this).stop_requested(); }
  bool stop_possible() const { return std::stop_token(*this).stop_possible(); }

 private:
  std::uint64_t number_ = 0;
};

struct Options {
  // These two are caps, not reservations: a launch takes only what it needs. Reaching one is a `KernelFault`.

  /// The cap on the live allocations of all work-items together.
  std::size_t allocationBytes = std::size_t{4} << 30;
  /// The cap on the stack of each work-item.
  std::size_t stackBytes = std::size_t{8} << 20;

  // These two end the launch with `Cancelled`, even inside an endless loop.

  /// Counts from the call, but not while the driver builds the kernel. With zero or less, nothing runs.
  std::chrono::nanoseconds timeout = std::chrono::nanoseconds::max();
  StopToken stop = {};
};

}  // namespace rhizome
