find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenCL REQUIRED)
find_package(TBB REQUIRED)

# Only the kernels need translating, so the rest is in libraries.
add_library(benchmark_timing STATIC benchmark.cpp)
target_include_directories(benchmark_timing PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(benchmark_timing PUBLIC Rhizome::runtime)

add_library(benchmark_harness STATIC hand_written.cpp main.cpp)
target_link_libraries(benchmark_harness PUBLIC benchmark_timing PRIVATE CLI11::CLI11 fmt::fmt OpenCL::OpenCL)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cpp)
add_executable(rhizome-benchmark ${kernels})
target_link_libraries(rhizome-benchmark PRIVATE benchmark_harness)
rhizome_add_kernels(rhizome-benchmark)

add_executable(rhizome-host-benchmark host.cpp)
target_link_libraries(rhizome-host-benchmark PRIVATE benchmark_timing fmt::fmt TBB::tbb)
rhizome_add_kernels(rhizome-host-benchmark)

add_executable(rhizome-scaling scaling.cpp)
target_link_libraries(rhizome-scaling PRIVATE fmt::fmt)
rhizome_add_kernels(rhizome-scaling)
