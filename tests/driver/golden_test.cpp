// Whole kernels beside the OpenCL C that they are known to give, so that a change in it is seen and reviewed.
#include <cstdlib>

#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

class Golden : public Workspace, public ::testing::WithParamInterface<const char*> {};

TEST_P(Golden, TranslatesToTheRecordedOpencl) {
  const std::string stem = std::string(SOURCE_FOLDER "/tests/golden/") + GetParam();
  outputOf("rhizome-translate '" + stem + ".cpp' -o new.cl");
  ASSERT_TRUE(exists("new.cl"));
  const std::string translated = readFile(path("new.cl"));
  if (std::getenv("RHIZOME_UPDATE_GOLDEN")) writeFile(stem + ".cl", translated);
  EXPECT_EQ(readFile(stem + ".cl"), translated)
      << "If the change is intended, record it: RHIZOME_UPDATE_GOLDEN=1 tools/test -R Golden";
}

INSTANTIATE_TEST_SUITE_P(, Golden, ::testing::Values("vector_add", "mandelbrot", "row_norms", "nested_objects"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace rhizome::translator
