file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(translator_tests ${sources})
set_target_properties(translator_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(translator_tests PRIVATE ${unoptimised})
# The runtime works out the formulas that the passes make. No test here loads a driver, with its own LLVM.
target_link_libraries(translator_tests PRIVATE rhizome_pipeline rhizome_runtime GTest::gmock GTest::gtest_main)
gtest_discover_tests(translator_tests DISCOVERY_MODE PRE_TEST)
target_precompile_headers(translator_tests PRIVATE <gmock/gmock.h> ../../translator/support/llvm.hpp)
