# The parts of the runtime that need no translated kernel.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(runtime_tests ${sources})
target_compile_options(runtime_tests PRIVATE -O1)
set_target_properties(runtime_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(runtime_tests PRIVATE rhizome_runtime rhizome_format GTest::gmock GTest::gtest_main)
gtest_discover_tests(runtime_tests DISCOVERY_MODE PRE_TEST)
