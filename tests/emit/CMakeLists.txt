find_package(OpenCL REQUIRED)

# A process of its own, because a driver's LLVM and the tests' cannot share one.
add_executable(run_opencl run_opencl/main.cpp)
target_link_libraries(run_opencl PRIVATE OpenCL::OpenCL rhizome_format)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(emit_tests ${sources})
set_target_properties(emit_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(emit_tests PRIVATE ${unoptimised})
target_link_libraries(emit_tests PRIVATE rhizome_pipeline GTest::gmock GTest::gtest_main)
target_compile_definitions(emit_tests PRIVATE RUN_OPENCL="$<TARGET_FILE:run_opencl>")
target_precompile_headers(emit_tests REUSE_FROM translator_tests)
add_dependencies(emit_tests run_opencl)
gtest_discover_tests(emit_tests DISCOVERY_MODE PRE_TEST)
