// The way to the device: a graph's segments, copied to their device addresses with their pointers translated.
#pragma once

#include <forward_list>
#include <mutex>

#include "format/arena.hpp"
#include "format/heap.hpp"
#include "runtime/graph/census.hpp"
#include "runtime/graph/placement.hpp"
#include "runtime/graph/scratch.hpp"
#include "runtime/graph/transfers.hpp"

namespace rhizome::graph {

/// Stands for the device's memory from address 0.
using StagingBuffer = ScratchBytes;

/// Adds bytes of a staging buffer to a rising list.
template <class Byte>
void addStaged(std::vector<Extent<Byte>>& extents, std::byte* buffer, Address address, std::uint64_t size) {
  if (size == 0) return;
  if (!extents.empty()) {
    Extent<Byte>& last = extents.back();
    const Address end = last.address + last.bytes.size();
    if (last.bytes.data() == buffer + last.address && address <= end + bridgedBytes) {
      last.bytes = {last.bytes.data(), std::max(end, address + size) - last.address};
      return;
    }
  }
  extents.push_back({address, {buffer + address, size}});
}

class Staging {
 public:
  Staging(const Plans& plans, format::TypeId type, const void* kernel, Rows rows = Rows::Apart);

  [[nodiscard]] const Plans& plans() const { return plans_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Placement& placement() const { return placement_; }
  [[nodiscard]] Address deviceAddressOf(std::size_t region) const;
  /// Their rows lie after the segments, in the same order.
  [[nodiscard]] std::span<const Table> tables() const { return tables_; }
  [[nodiscard]] std::span<const Vacancy> vacancies() const { return vacancies_; }
  /// The first address after the graph; a multiple of 256.
  [[nodiscard]] Address end() const { return end_; }

  /// Whether the launch must run `Program::guarded`.
  [[nodiscard]] bool isGuarded() const { return !guardedRanges_.empty(); }
  /// Names the pointer that leads into the guarded range at a device address; empty for the kernel object.
  [[nodiscard]] std::string pathToGuarded(Address device) const;

  /// Fills the buffer, and lists all that the device starts from, but for the rows of tables.
  std::vector<Upload> write();
  [[nodiscard]] std::byte* bytes() const { return buffer_.get(); }
  /// Gives the pointers in the buffer their host values again.
  void restorePointers() noexcept { restorePointersIn(bytes()); }
  /// The same in a copy, for a buffer that several devices start from.
  [[nodiscard]] const std::byte* restoredCopy();

 private:
  Staging(const Plans& plans, Census census);

  void writeConstant(const format::Static& constant, std::vector<Upload>& uploads);
  void writeSegment(std::uint32_t index, std::vector<Upload>& uploads);
  void writeHeader(const Segment& segment, Address address, std::vector<Upload>& uploads);
  void translatePointers();
  void restorePointersIn(std::byte* buffer) const noexcept;

  const Plans& plans_;
  Layout layout_;
  std::vector<Table> tables_;
  std::vector<Vacancy> vacancies_;
  Placement placement_;
  Address end_;
  std::vector<format::GuardedRange> guardedRanges_;
  Address guardsAddress_ = 0;
  StagingBuffer buffer_;
  std::mutex restoring_;
  StagingBuffer restored_;
  std::forward_list<format::BlockHeader> directHeaders_;
};

}  // namespace rhizome::graph
