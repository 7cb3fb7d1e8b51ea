// The runtime's own kernel, which examines the columns of an array and makes their copies ("format/derived.hpp").
#pragma once

#include "runtime/launch/device_context.hpp"

namespace rhizome::runtime {

/// One column of the elements that lie at `start`.
struct ColumnKey {
  Address start = 0;
  std::uint64_t count = 0;
  std::uint64_t stride = 0;
  format::ColumnSource source;

  [[nodiscard]] AddressRange elements() const { return AddressRange::of(start, count * stride); }
  auto operator<=>(const ColumnKey&) const = default;
};

/// The values of a column, read as unsigned. The kernel has the same struct.
struct ColumnSummary {
  std::uint64_t leastNonzero = ~std::uint64_t{};
  std::uint64_t greatest = 0;
  std::uint64_t sum = 0;
  std::uint64_t first = 0;
  std::uint64_t step = 0;  ///< From the first value to the second.
  std::uint32_t hasZero = 0;
  std::uint32_t isUneven = 0;  ///< Some value does not follow from those two.

  [[nodiscard]] std::uint64_t least() const { return hasZero != 0 ? 0 : leastNonzero; }
};

/// Each call only enqueues work, unless it has a result. A value that would lie outside the buffer counts as 0.
class ColumnKernel {
 public:
  /// What `summarize` needs for its partial results.
  static constexpr std::uint64_t workingBytes = 4 << 20;

  /// Builds the kernel, once for each device, so the device's mutex should not be held. `user` is named if that fails.
  ColumnKernel(DeviceContext& device, const TypeHandle& user, PhaseTimer& timer);

  [[nodiscard]] ColumnSummary summarize(DeviceMemory& memory, const ColumnKey& column, Address working) const;
  /// Stores each value less `base`, in `width` bytes.
  void gather(DeviceMemory& memory, const ColumnKey& column, Address copy, std::uint64_t width,
              std::uint64_t base) const;
  /// Writes the copy of a field back to the elements.
  void scatter(DeviceMemory& memory, const ColumnKey& column, Address copy) const;
  void interleave(DeviceMemory& memory, const ColumnKey& rows, Address copy, std::uint64_t sliceBytes) const;

 private:
  enum class Operation : std::uint8_t { Summarize, Combine, Gather, Scatter, Interleave };

  void enqueue(DeviceMemory& memory, Operation operation, const ColumnKey& column, std::uint64_t items, Address target,
               std::uint64_t first = 0, std::uint64_t second = 0) const;

  CompiledKernel* compiled_;
  PhaseTimer* timer_;
  bool isOnCpu_;
};

}  // namespace rhizome::runtime
