// The algorithms as the compiler and the translator see them.
#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

using ::testing::HasSubstr;

using AlgorithmArguments = WithEachCompiler;
WITH_EACH_COMPILER(AlgorithmArguments);

TEST_P(AlgorithmArguments, GetOneMessageThatSaysWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"sort(device, list)", "need random-access iterators"},
      {"copy(device, std::make_move_iterator(ints.begin()), std::make_move_iterator(ints.end()), ints.begin())",
       "no move iterators"},
      {"copy_if(device, ints, std::back_inserter(ints), std::identity())", "not inserters"},
      {"copy(device, ints, bits.begin())", "only to real elements"},
      {"reverse(device, ints.cbegin(), ints.cend())", "are const"},
      {"transform(device, ints, ints.begin(), [](int, int) { return 0; })", "function cannot be called"},
      {"sort(device, ints, std::less<std::string>())", "comparison cannot be called"},
      {"reduce(device, ints, 0, std::negate())", "operation cannot be called"},
      {"inclusive_scan(rhizome::DeviceGroup{device}, ints, ints.begin())", "take a Device or a Mirror"}};
  const std::string compiler = std::string(GetParam()) + " $FLAGS ";
  write("headers.hpp", "#include <list>\n#include <rhizome/algorithm.hpp>\n");
  outputOf(compiler + "-xc++-header headers.hpp -o headers.hpp.gch");  // They take most of the time.
  const std::string start =
      "void f(rhizome::Device device, std::vector<int> ints, std::list<int> list, std::vector<bool> bits) { rhizome::";
  for (const auto& [call, message] : mistakes) {
    write("k.cpp", start + call + "; }");
    const std::string errors =
        outputOf("! " + compiler + "-include headers.hpp -fsyntax-only k.cpp 2>log; grep error: log");
    EXPECT_EQ(std::ranges::count(errors, '\n'), 1) << errors;
    EXPECT_THAT(errors, HasSubstr(message)) << call;
  }
}

using TiledKernels = Workspace;

/// The general way to leave a barrier after a fault, whose variable is `resumeAt`, is much slower on a GPU.
TEST_F(TiledKernels, HaveUniformBarriers) {
  write("k.cpp", R"(
    #include <rhizome/algorithm.hpp>
    void f(rhizome::Device device, std::vector<int> ints) {
      rhizome::reduce(device, ints);
      rhizome::inclusive_scan(device, ints, ints.begin());
      rhizome::unique(device, ints);
      rhizome::sort(device, ints);
      rhizome::sort(device, ints, [](int left, int right) { return left / 2 < right / 2; });
    })");
  const std::string source = outputOf("rhizome-translate k.cpp -- $FLAGS");
  EXPECT_THAT(source, HasSubstr("barrier("));
  EXPECT_EQ(source.find("resumeAt"), std::string::npos);
}

}  // namespace
}  // namespace rhizome::translator
