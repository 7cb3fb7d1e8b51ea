# Serializing and comparing, which need no device, under AddressSanitizer (leaks too) and UndefinedBehaviorSanitizer.
find_package(rapidcheck REQUIRED)
find_package(spdlog REQUIRED)

# The code under test must be instrumented too, so these tests link a copy of it in place of the runtime.
set(layers support types traverse marshal compare image)
list(TRANSFORM layers REPLACE ".+" "${PROJECT_SOURCE_DIR}/runtime/\\0/*.cpp")
file(GLOB_RECURSE graph_sources CONFIGURE_DEPENDS ${layers})
list(FILTER graph_sources EXCLUDE REGEX "/(log|trace|printing)\\.cpp$")
add_library(sanitized_graph OBJECT ${graph_sources})
set_target_properties(sanitized_graph PROPERTIES UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(sanitized_graph PUBLIC "${PROJECT_SOURCE_DIR}/runtime/include" "${PROJECT_SOURCE_DIR}")
target_link_libraries(sanitized_graph PRIVATE rhizome_format spdlog::spdlog)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(sanitized_graph PUBLIC ${sanitizers} -O0 -g1 -UNDEBUG)
target_link_options(sanitized_graph PUBLIC ${sanitizers})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(graph_tests ${sources})
rhizome_add_kernels(graph_tests)
set_target_properties(graph_tests PROPERTIES LINK_LIBRARIES "" UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(graph_tests PRIVATE STORED_IMAGES="${CMAKE_CURRENT_SOURCE_DIR}/stored")
target_link_libraries(graph_tests PRIVATE sanitized_graph rapidcheck GTest::gmock GTest::gtest_main)
gtest_discover_tests(graph_tests DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
