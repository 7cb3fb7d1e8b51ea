// What the compiler says of arguments that an algorithm cannot take.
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
  std::string source =
      "#include <list>\n#include <rhizome/algorithm.hpp>\n"
      "void f(rhizome::Device device, std::vector<int> ints, std::list<int> list, std::vector<bool> bits) {\n";
  for (const auto& [call, message] : mistakes) source += "rhizome::" + call + ";\n";
  write("k.cpp", source + "}\n");

  const std::string errors = outputOf("! " + wrapped() + "-c k.cpp 2>log; grep error: log");
  EXPECT_EQ(std::ranges::count(errors, '\n'), mistakes.size()) << errors;
  for (const auto& [call, message] : mistakes) EXPECT_THAT(errors, HasSubstr(message)) << call;
}

}  // namespace
}  // namespace rhizome::translator
