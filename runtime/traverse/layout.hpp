// Joins overlapping regions into segments, and finds the segment that an address lies in. A segment is the unit that
// is copied: its bytes keep their distances from one another, so one offset relocates every pointer into it.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "runtime/support/address_ranges.hpp"
#include "runtime/support/page_table.hpp"
#include "runtime/types/region.hpp"

namespace rhizome::runtime {

/// Host memory that must stay in one piece.
struct Segment {
  Address address = 0;
  std::uint64_t size = 0;
  std::uint64_t used = 0;   ///< Without the spare capacity at its end.
  std::uint32_t owner = 0;  ///< The region that says what it is: a variable or a block if there is one.
  std::uint8_t alignmentBits = 0;
  Ownership ownership = Ownership::Root;  ///< The owner's.
  bool isPlain = true;
  bool isConst = true;    ///< It was reached only as const, so it may be read-only.
  bool isDiffed = false;  ///< As in `Region`.
  bool isWhole = false;   ///< The graph itself shows that it is all of a block, a variable or a kernel object.

  [[nodiscard]] Address end() const { return address + size; }
  [[nodiscard]] AddressRange bytes() const { return {address, end()}; }
  [[nodiscard]] std::uint64_t alignment() const { return std::uint64_t{1} << alignmentBits; }
  /// How far past a multiple of its alignment it starts. A copy must do the same.
  [[nodiscard]] std::uint64_t skew() const { return address & (alignment() - 1); }
  [[nodiscard]] bool isStatic() const { return ownership == Ownership::Variable || ownership == Ownership::Constant; }
};

/// For a copy of an array behind a raw pointer. Its class may have aligned it by hand, for vector instructions.
inline std::uint8_t arrayAlignmentBits(const Segment& segment) {
  constexpr std::uint8_t widestVectorBits = 6;
  return std::max<std::uint8_t>(segment.alignmentBits, segment.size >= 32 ? widestVectorBits : 0);
}

/// A word in a segment whose value is not null.
struct Pointer {
  std::uint32_t region;
  std::uint32_t segment;
  std::uint32_t target;  ///< The segment that it points into, or `format::none`.
  std::uint64_t offset;
  Address value;
  Word::Kind kind;
};

class Layout {
 public:
  explicit Layout(Regions regions);

  void diffEverySegment() {
    for (Segment& segment : segments_) segment.isDiffed = !segment.isConst;
  }

  [[nodiscard]] std::span<const Region> regions() const { return regions_; }
  /// By rising address.
  [[nodiscard]] std::span<const Segment> segments() const { return segments_; }
  [[nodiscard]] std::uint32_t segmentOf(std::size_t region) const { return segmentOf_[region]; }
  /// By rising address.
  [[nodiscard]] std::span<const std::uint32_t> regionsOf(std::uint32_t segment) const {
    return std::span(byAddress_).subspan(starts_[segment], starts_[segment + 1] - starts_[segment]);
  }
  /// Whether a region adds to its segment, rather than lying inside other regions.
  [[nodiscard]] bool isOutermost(std::size_t region) const { return isOutermost_[region]; }

  /// The segment that holds `address`, else the one that ends there, else `format::none`.
  [[nodiscard]] std::uint32_t find(Address address) const;
  /// Likewise for a word's anchor. One at the very start of a control block means the end of the array before it.
  [[nodiscard]] std::uint32_t targetOf(Address anchor) const;

  /// Calls `visit` with each `Pointer`, once for each region that holds it. Leaves out those in packed regions.
  template <class Visit>
  void forEachPointer(Visit&& visit) const {
    for (std::uint32_t index = 0; index < regions_.size(); ++index) {
      const Region& region = regions_[index];
      if (region.plan->words.empty() || region.isPacked) continue;
      const std::uint32_t segment = segmentOf_[index];
      if (segments_[segment].ownership == Ownership::Constant) continue;
      const std::uint64_t start = region.address - segments_[segment].address;
      const bool hasHolder = holders_.meets(region.bytes());
      forEachWord(region, hostBytes(region.address),
                  [&](std::uint64_t offset, Word::Kind kind, Address value, Address anchor) {
                    if (value != 0 && !(hasHolder && holders_.contains(region.address + offset)))
                      visit(Pointer{index, segment, kind == Word::Kind::Object ? targetOf(anchor) : format::none,
                                    start + offset, value, kind});
                  });
    }
  }

 private:
  static constexpr unsigned lineBits = 7;
  static constexpr unsigned pageBits = 14;
  /// For each line of a page in which segments start: how many segments start before it.
  using Page = std::array<std::uint32_t, 1 << (pageBits - lineBits)>;

  void add(std::uint32_t index);
  [[nodiscard]] bool continuesLastSegment(const Region& region) const;
  void buildIndex();

  Regions regions_;
  PooledVector<std::uint32_t> byAddress_;
  PooledVector<Segment> segments_;
  PooledVector<std::uint32_t> starts_;  ///< Of each segment's regions in `byAddress_`, and then where the last end.
  PooledVector<std::uint32_t> segmentOf_;
  std::vector<bool> isOutermost_;
  AddressRanges holders_;  ///< The packed regions.
  std::uint32_t lastOutermost_ = 0;
  PageTable<Page> index_;
};

}  // namespace rhizome::runtime
