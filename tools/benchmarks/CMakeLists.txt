find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenCL REQUIRED)

# Only the kernels need translating, so the harness is a library of its own.
add_library(benchmark_harness STATIC benchmark.cpp hand_written.cpp main.cpp)
target_include_directories(benchmark_harness PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(benchmark_harness PUBLIC Rhizome::runtime PRIVATE CLI11::CLI11 fmt::fmt OpenCL::OpenCL)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cpp)
add_executable(rhizome-benchmark ${kernels})
target_link_libraries(rhizome-benchmark PRIVATE benchmark_harness)
rhizome_add_kernels(rhizome-benchmark)

add_executable(rhizome-scaling scaling.cpp)
target_link_libraries(rhizome-scaling PRIVATE fmt::fmt)
rhizome_add_kernels(rhizome-scaling)
