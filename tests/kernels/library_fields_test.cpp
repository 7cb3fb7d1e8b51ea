// Fields whose classes libstdc++ keeps partly out of its headers: valarrays, paths and error codes.
#include <array>
#include <filesystem>
#include <string>
#include <system_error>
#include <valarray>
#include <vector>

#include "tests/graph/copies.hpp"
#include "tests/kernels/every_way.hpp"

namespace rhizome::testing::library_fields {

using std::filesystem::path;

struct ParseCategory final : std::error_category {
  [[nodiscard]] const char* name() const noexcept override { return "parse"; }
  [[nodiscard]] std::string message(int /*number*/) const override { return "bad"; }
};
const ParseCategory parseCategory;

struct RHIZOME_KERNEL Numbers {
  std::valarray<double> values{1, 2, 3, 4, 5, 6};
  std::valarray<double> grown = std::valarray<double>(0);
  std::valarray<double> picked = std::valarray<double>(4);
  std::array<std::error_code, 140> codes{{{}, make_error_code(std::errc::timed_out), {7, parseCategory}}};
  std::array<std::string, 140> texts;
  std::array<int, 140> facts{};

  void gpuMethod() {
    values *= 2;
    grown.resize(40, values.sum());
    picked = values[std::gslice(1, {2, 2}, {3, 1})];
    for (std::size_t index = 0; index < codes.size(); ++index) {
      std::error_code& code = codes[index];
      if (index >= 3) code.assign(static_cast<int>(index) - 4, std::system_category());
      texts[index] = code.message();
      facts[index] = code.default_error_condition().category().name()[0] + (code == std::errc::timed_out);
    }
    codes[0] = std::error_code(3, parseCategory);
  }
};

struct RHIZOME_KERNEL Paths {
  std::vector<path> paths{
      "", "/", "//", "a", ".b", "..", "a/", "/a//b.tar.gz", "a/./b/../../../c/.", "/../x/", longText() + "/y"};
  std::vector<path> made = std::vector<path>(paths.size());
  std::vector<std::size_t> facts = std::vector<std::size_t>(paths.size());

  void gpuMethod() {
    for (std::size_t index = 0; index < paths.size(); ++index) {
      path& one = paths[index];
      made[index] = one.parent_path() / one.lexically_normal().lexically_relative(paths[6]);
      facts[index] = hash_value(one) + one.has_extension() + 2 * (one < paths[8]);
      one.replace_extension();
    }
  }
};

class LibraryFields : public EveryWay {};
INSTANTIATE_TEST_SUITE_P(, LibraryFields, allWays, nameOfWay);

TEST_P(LibraryFields, ValarraysAndErrorCodesEndAsOnTheHost) {
  Numbers expected;
  Numbers actual;
  expected.gpuMethod();
  launch(actual);
  EXPECT_EQ(actual.codes, expected.codes);
  EXPECT_EQ(actual.texts, expected.texts);
  EXPECT_EQ(actual.picked[3], 12);
  EXPECT_TRUE(IsClean(compare(expected, actual)));
}

TEST_P(LibraryFields, PathsEndAsOnTheHost) {
  Paths expected;
  Paths actual;
  expected.gpuMethod();
  launch(actual);
  EXPECT_EQ(actual.made, expected.made);
  EXPECT_EQ(actual.paths, expected.paths);
  EXPECT_TRUE(IsClean(compare(expected, actual)));
}

TEST(LibraryFieldCopies, AreVerifiedAndSerialized) {
  Numbers numbers;
  Paths paths;
  EXPECT_TRUE(RunsLikeHost(numbers));
  EXPECT_TRUE(RunsLikeHost(paths));

  const Graph<Numbers> copy = copyOf(numbers);
  EXPECT_EQ(copy->codes, numbers.codes);
  copy->codes[1] = {copy->codes[1].value(), std::system_category()};
  copy->grown[39] = 0;
  EXPECT_EQ(pathsOf(compare(numbers, *copy)), "codes[1].category() grown[39]");

  const Graph<Paths> pathsCopy = copyOf(paths);
  EXPECT_EQ(pathsCopy->paths, paths.paths);
  pathsCopy->paths[7] /= "more";
  EXPECT_EQ(pathsOf(compare(paths, *pathsCopy)), "paths[7]");
}

}  // namespace rhizome::testing::library_fields
