# Other people's headers in kernels, with the SIMD instructions that every x86-64 has, and with all of this machine's.
find_package(Eigen3 REQUIRED)
find_package(glm REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_kernel_tests(library_tests ${sources})
add_kernel_tests(native_library_tests EXCLUDE_FROM_ALL ${sources})
foreach(target library_tests native_library_tests)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen glm::glm)
  target_compile_options(${target} PRIVATE -O1)
endforeach()
gtest_discover_tests(library_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS kernels)

target_compile_options(native_library_tests PRIVATE -march=native -w)
set_target_properties(native_library_tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_dependencies(slow_tests native_library_tests)
add_slow_test(Libraries.WithThisMachinesInstructions native_library_tests)
