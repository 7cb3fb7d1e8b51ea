// What an access summary says when a kernel's paths do not fit the objects.
#include <gmock/gmock.h>

#include "runtime/marshal/access_summary.hpp"

namespace rhizome::runtime {
namespace {

/// A kernel object at 1000 that is one pointer, and 16 bytes at 2000.
class TwoSegments final : public SegmentGraph {
 public:
  explicit TwoSegments(std::optional<Address> pointer) : pointer_(pointer) {}

  std::size_t segmentCount() const override { return 2; }
  std::optional<Span> segmentAt(Address address) const override {
    for (const Span span : {Span{0, 1000, 8}, Span{1, 2000, 16}})
      if (address - span.address <= span.size) return span;
    return std::nullopt;
  }
  std::optional<std::uint64_t> read(std::uint32_t, Address, std::uint64_t) const override { return pointer_; }
  bool forEachTarget(const Span&, const std::function<void(std::uint32_t)>&) const override { return false; }

 private:
  std::optional<Address> pointer_;
};

Writes writesThrough(std::optional<Address> pointer, std::int64_t offset) {
  format::Program program;
  program.effects = {.isKnown = true,
                     .origins = {{}, {format::Origin::Kind::Pointee, {0, 0, 8}}},
                     .accesses = {{.kind = format::Access::Kind::Write, .place = {1, offset, 8}}},
                     .inputs = {}};
  return summarizeAccesses({}, program, TwoSegments(pointer), 1000).writes;
}

TEST(AccessSummaries, NameOnlyTheSegmentThatIsWritten) {
  EXPECT_FALSE(writesThrough(2000, 8).mayChange(0));
  EXPECT_TRUE(writesThrough(2000, 8).mayChange(1));
  EXPECT_FALSE(writesThrough(0, 8).mayChange(1));
}

TEST(AccessSummaries, GiveUpOnAPlaceOutsideItsSegment) {
  EXPECT_TRUE(writesThrough(2000, 12).isAnywhere);
  EXPECT_TRUE(writesThrough(2000, -1000).isAnywhere);
}

TEST(AccessSummaries, GiveUpOnAPointerThatIsUnknownOrLeadsNowhere) {
  EXPECT_TRUE(writesThrough(std::nullopt, 0).isAnywhere);
  EXPECT_TRUE(writesThrough(3000, 0).isAnywhere);
}

}  // namespace
}  // namespace rhizome::runtime
