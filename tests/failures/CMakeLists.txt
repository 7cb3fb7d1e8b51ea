# What a launch does when the driver fails, is slow or lacks something, or the host's memory runs out.
find_package(OpenCL REQUIRED)

add_library(faulty_layer SHARED faulty_layer.cpp)
add_library(faulty_platform MODULE faulty_platform.cpp)
foreach(target faulty_layer faulty_platform)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}" ${OpenCL_INCLUDE_DIRS})
  target_compile_definitions(${target} PRIVATE CL_TARGET_OPENCL_VERSION=300)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_kernel_tests(failure_tests ${sources})
target_link_libraries(failure_tests PRIVATE faulty_layer)
foreach(route mapped ring)
  add_test(NAME Failures.OfLaunches.${route} COMMAND failure_tests --gtest_filter=-ModestGpu.*:Builds.*)
  set_tests_properties(Failures.OfLaunches.${route} PROPERTIES
    ENVIRONMENT "OPENCL_LAYERS=$<TARGET_FILE:faulty_layer>;RHIZOME_TRANSFERS=${route}")
endforeach()
# Side by side, both would compile the same kernels.
set_tests_properties(Failures.OfLaunches.ring PROPERTIES DEPENDS Failures.OfLaunches.mapped)

set(layer "OPENCL_LAYERS=$<TARGET_FILE:faulty_layer>")
add_test(NAME Drivers.AModestGpu COMMAND failure_tests --gtest_filter=ModestGpu.*)
set_tests_properties(Drivers.AModestGpu PROPERTIES ENVIRONMENT "${layer};FAULTY_MODEST_GPU=1;RHIZOME_ALGORITHMS=serial")
add_test(NAME Drivers.SlowBuilds COMMAND failure_tests --gtest_filter=Builds.*)
set_tests_properties(Drivers.SlowBuilds PROPERTIES ENVIRONMENT "${layer}")

add_test(NAME Failures.OfPlatforms COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/platforms_test.py"
  $<TARGET_FILE:rhizome-devices> $<TARGET_FILE:faulty_platform>)
