find_package(Boost REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenCL REQUIRED)
find_package(TBB REQUIRED)
include_directories("${PROJECT_SOURCE_DIR}")

add_library(command_lines STATIC command_lines.cpp)
target_compile_options(command_lines PRIVATE -O0)
target_link_libraries(command_lines PRIVATE CLI11::CLI11)

# The same kernels three times. Each shared library has a catalog of its own, and hides all but its list.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cpp)
foreach(variant checked unchecked sanitized)
  add_library(benchmark_${variant} SHARED ${kernels})
  set_target_properties(benchmark_${variant} PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD_BATCH_SIZE 0)
  target_compile_definitions(benchmark_${variant} PRIVATE KERNEL_LIST=${variant}Kernels)
endforeach()
rhizome_add_kernels(benchmark_checked)
rhizome_add_kernels(benchmark_unchecked UNCHECKED)
rhizome_add_kernels(benchmark_sanitized SANITIZE)
set_target_properties(benchmark_unchecked benchmark_sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # Linted once is enough.

file(GLOB objects CONFIGURE_DEPENDS objects/*.cpp)
add_library(benchmark_objects SHARED ${objects})
set_target_properties(benchmark_objects PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD_BATCH_SIZE 0)
rhizome_add_kernels(benchmark_objects)

# One source of standard C++, as it is and under STDPAR.
foreach(variant plain stdpar)
  add_library(benchmark_${variant} STATIC stdpar/programs.cpp)
  target_compile_definitions(benchmark_${variant} PRIVATE PROGRAM_LIST=${variant}Programs)
  target_compile_options(benchmark_${variant} PRIVATE -ffp-contract=off)
  target_link_libraries(benchmark_${variant} PRIVATE TBB::tbb)
endforeach()
rhizome_add_kernels(benchmark_stdpar STDPAR)
set_target_properties(benchmark_plain PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# What has no kernel is not translated, and only this reads the heavy headers.
file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp peers/*.cpp)
add_library(benchmark_harness STATIC ${harness})
set_target_properties(benchmark_harness PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(benchmark_harness PUBLIC Rhizome::runtime
  PRIVATE benchmark_checked benchmark_unchecked benchmark_sanitized benchmark_objects benchmark_plain benchmark_stdpar
          Boost::headers cereal::cereal command_lines fmt::fmt OpenCL::OpenCL TBB::tbb ${CMAKE_DL_LIBS})
target_compile_options(benchmark_harness PRIVATE -ffp-contract=off)
target_compile_definitions(benchmark_harness PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  TRANSLATOR="$<TARGET_FILE:rhizome-translate>" HOST_COMPILER="${CMAKE_CXX_COMPILER}"
  RUNTIME_LIBRARY="$<TARGET_FILE:rhizome_runtime>")

file(GLOB jobs CONFIGURE_DEPENDS jobs/*.cpp)
add_executable(rhizome-benchmark ${jobs})
target_link_libraries(rhizome-benchmark PRIVATE benchmark_harness)
rhizome_add_kernels(rhizome-benchmark)

add_executable(rhizome-first-launch first_launch/kernels.cpp)
rhizome_add_kernels(rhizome-first-launch)
add_dependencies(rhizome-benchmark rhizome-first-launch)

find_program(NVCC nvcc)
if(NVCC)
  set(cuda_peer "${CMAKE_CURRENT_BINARY_DIR}/libbenchmark_cuda.so")
  # CUB is tuned for each architecture, and slow to compile for all. Without a GPU here, the peer is for an H100 or later.
  execute_process(COMMAND nvidia-smi -L RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
  file(GLOB cuda_sources CONFIGURE_DEPENDS peers/*.cu)
  add_custom_command(OUTPUT "${cuda_peer}" DEPENDS ${cuda_sources} peers/cuda_peer.hpp algorithm.hpp argument.hpp VERBATIM
    COMMAND "${NVCC}" -std=c++17 -O2 "-arch=$<IF:$<STREQUAL:${no_gpu},0>,native,sm_90>" --fmad=false -shared
            -Xcompiler -fPIC ${cuda_sources} -o "${cuda_peer}")
  add_custom_target(benchmark_cuda DEPENDS "${cuda_peer}")
  add_dependencies(rhizome-benchmark benchmark_cuda)
endif()
target_compile_definitions(benchmark_harness PRIVATE CUDA_PEER="${cuda_peer}")

add_executable(rhizome-host-benchmark host.cpp harness/measure.cpp)
target_link_libraries(rhizome-host-benchmark PRIVATE command_lines fmt::fmt TBB::tbb)
rhizome_add_kernels(rhizome-host-benchmark)

add_executable(rhizome-scaling scaling.cpp)
target_link_libraries(rhizome-scaling PRIVATE command_lines fmt::fmt)
rhizome_add_kernels(rhizome-scaling)

add_subdirectory(allocation)

if(RHIZOME_MPI)
  add_executable(rhizome-cluster-benchmark cluster.cpp harness/measure.cpp)
  target_link_libraries(rhizome-cluster-benchmark PRIVATE Rhizome::mpi command_lines fmt::fmt)
  rhizome_add_kernels(rhizome-cluster-benchmark)
endif()
