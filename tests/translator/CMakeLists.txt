file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(translator_tests ${sources})
target_compile_options(translator_tests PRIVATE ${unoptimised})
# The runtime works out the formulas that the passes make. No test here loads a driver, with its own LLVM.
target_link_libraries(translator_tests PRIVATE rhizome_passes rhizome_runtime GTest::gmock GTest::gtest_main)
gtest_discover_tests(translator_tests DISCOVERY_MODE PRE_TEST)
target_precompile_headers(translator_tests PRIVATE <gmock/gmock.h> ../../translator/support/llvm.hpp)
