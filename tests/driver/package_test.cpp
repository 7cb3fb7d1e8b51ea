// A user's CMake project against an installed copy that has been moved.
#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

using Package = Workspace;

TEST_F(Package, BuildsAProjectAndFollowsItsHeaders) {
  write("CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.25)
    project(User CXX)
    find_package(Rhizome 0.1 REQUIRED)
    add_library(helpers STATIC helper.cpp)
    rhizome_add_kernels(helpers)
    add_executable(app main.cpp)
    rhizome_add_kernels(app UNCHECKED)
    target_link_libraries(app helpers)
    target_precompile_headers(app PRIVATE <rhizome/device.hpp>)
    set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS SCALE=10)
    set_property(TARGET app PROPERTY CXX_COMPILER_LAUNCHER sh "${PROJECT_SOURCE_DIR}/launcher.sh"))");
  write("launcher.sh", "touch launched; exec \"$@\"");
  write("value.hpp", "constexpr int value = 123;");
  write("helper.cpp", "int divide(int a, int b) { return a / b; }");
  write("main.cpp", R"(
    #include <cstdio>
    #include "value.hpp"
    int divide(int, int);
    struct RHIZOME_KERNEL K { int x; void gpuMethod() { x = divide(value * SCALE, x); } };
    int main() { std::puts(std::string(rhizome::openclSource<K>()).c_str()); })");
  outputOf(CMAKE " --install " BUILD_FOLDER " --prefix installed; mv installed 'moved prefix'");
  outputOf(CMAKE " -B build -G Ninja \"-DCMAKE_PREFIX_PATH=$PWD/moved prefix\"");

  const std::string buildAndRun = CMAKE " --build build >log || cat log; build/app";
  EXPECT_THAT(outputOf(buildAndRun),
              ::testing::AllOf(::testing::HasSubstr("1230 /"), ::testing::Not(::testing::HasSubstr("Fault"))));
  EXPECT_TRUE(exists("build/launched"));
  EXPECT_THAT(outputOf(CMAKE " --build build"), ::testing::HasSubstr("no work to do"));
  write("value.hpp", "constexpr int value = 456;");
  EXPECT_THAT(outputOf(buildAndRun), ::testing::HasSubstr("4560 /"));
}

}  // namespace
}  // namespace rhizome::translator
