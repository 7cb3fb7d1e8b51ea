file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(driver_tests ${sources})
set_target_properties(driver_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(driver_tests PRIVATE ${unoptimised})
target_link_libraries(driver_tests PRIVATE rhizome_driver GTest::gmock GTest::gtest_main)
target_precompile_headers(driver_tests REUSE_FROM translator_tests)
target_compile_definitions(driver_tests PRIVATE
  TRANSLATOR="$<TARGET_FILE:rhizome-translate>" RUNTIME_FOLDER="$<TARGET_FILE_DIR:rhizome_runtime>"
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}"
  CMAKE="${CMAKE_COMMAND}" CLANG="${RHIZOME_CLANG}")
add_dependencies(driver_tests rhizome-translate rhizome_runtime rhizome-devices)
set(slow_cases HostClosures.*/clang:Interposer.*/clang)
gtest_discover_tests(driver_tests DISCOVERY_MODE PRE_TEST TEST_FILTER -${slow_cases})
add_slow_test(Clang.ClosuresAndInterposer driver_tests --gtest_filter=${slow_cases})
