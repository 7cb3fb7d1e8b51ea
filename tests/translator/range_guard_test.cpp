// The guard against surplus work-items, on which the proofs of checks rest.
#include "translator/transforms/faults/range_guard.hpp"

#include "tests/translator/pass_fixture.hpp"

namespace rhizome::translator::range_guard {

class RangeGuard : public PassFixture {
 protected:
  std::uint32_t guard(const std::string& body, bool hasNarrowIds = false) {
    parse(R"(
      declare i64 @cl.get_global_id(i32)
      declare i64 @cl.get_local_id(i32)
      declare i64 @cl.get_group_id(i32)
      declare i32 @unknown()
      define void @asksAboutDepth() {
        %z = call i64 @cl.get_global_id(i32 2)
        ret void
      }
      define void @kernel() {
        )" +
          body + R"(
        ret void
      })");
    return guardRange(function("kernel"), hasNarrowIds);
  }
};

TEST_F(RangeGuard, CoversEachDimensionThatAnyIdIsAskedOf) {
  EXPECT_EQ(guard(""), 1U);
  EXPECT_THAT(text("kernel"), AllOf(HasSubstr("globalSizeX"), Not(HasSubstr("globalSizeY"))));
  EXPECT_EQ(guard("%y = call i64 @cl.get_local_id(i32 1)"), 2U);
  EXPECT_EQ(guard("%z = call i64 @cl.get_group_id(i32 2)"), 3U);
  EXPECT_EQ(guard("call void @asksAboutDepth()"), 3U);
}

TEST_F(RangeGuard, CoversAllThreeIfItCannotTell) {
  EXPECT_EQ(guard("%dimension = call i32 @unknown() %id = call i64 @cl.get_global_id(i32 %dimension)"), 3U);
  EXPECT_THAT(text("kernel"), HasInOrder({"globalSizeX", "globalSizeY", "globalSizeZ", "ret void", "@unknown"}));
}

TEST_F(RangeGuard, ComparesIn32BitsOnlyWhenToldThatIdsFit) {
  guard("");
  EXPECT_THAT(text("kernel"), AllOf(HasSubstr("icmp uge i64"), Not(HasSubstr("trunc"))));
  guard("", true);
  EXPECT_THAT(text("kernel"), HasSubstr("icmp uge i32"));
}

}  // namespace rhizome::translator::range_guard
