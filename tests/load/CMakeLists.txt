# Many launches, many threads, large arrays and hostile bytes.
find_package(spdlog REQUIRED)

add_kernel_tests(load_tests launches_test.cpp sizes_test.cpp threads_test.cpp)
gtest_discover_tests(load_tests DISCOVERY_MODE PRE_TEST TEST_FILTER -Huge.*)
add_slow_test(Huge.ArraysAreRight load_tests --gtest_filter=Huge.*)
set_tests_properties(Huge.ArraysAreRight PROPERTIES RUN_SERIAL ON)

# ThreadSanitizer must see the runtime's code too, so this links a copy of it.
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/runtime/*.cpp")
list(FILTER runtime_sources EXCLUDE REGEX "/split/mpi/")
add_library(thread_checked_runtime SHARED EXCLUDE_FROM_ALL ${runtime_sources})
target_include_directories(thread_checked_runtime PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(thread_checked_runtime PRIVATE RHIZOME_VERSION="${PROJECT_VERSION}")
find_package(Boost REQUIRED CONFIG COMPONENTS context)
find_package(OpenCL REQUIRED)
target_link_libraries(thread_checked_runtime PRIVATE Boost::context OpenCL::OpenCL spdlog::spdlog)
target_include_directories(thread_checked_runtime PUBLIC "${PROJECT_SOURCE_DIR}/runtime/include")
target_compile_options(thread_checked_runtime PUBLIC -fsanitize=thread -O0 -g1 -w)
target_link_options(thread_checked_runtime PUBLIC -fsanitize=thread)
add_kernel_tests(thread_checked_tests EXCLUDE_FROM_ALL threads_test.cpp)
set_target_properties(thread_checked_tests PROPERTIES
  LINK_LIBRARIES "thread_checked_runtime;GTest::gmock;GTest::gtest_main")
set_target_properties(thread_checked_runtime thread_checked_tests PROPERTIES
  EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD_BATCH_SIZE 0)
add_slow_test(Threads.AreCleanUnderThreadSanitizer thread_checked_tests)
set_tests_properties(Threads.AreCleanUnderThreadSanitizer PROPERTIES
  ENVIRONMENT "TSAN_OPTIONS=ignore_noninstrumented_modules=1:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/driver_races.txt;RHIZOME_TRACE=threads.json")

# libFuzzer is Clang's, whichever compiler builds the rest. The library that is never built is for the linter.
add_library(image_fuzzer_source OBJECT EXCLUDE_FROM_ALL image_fuzzer.cpp)
target_link_libraries(image_fuzzer_source PRIVATE Rhizome::runtime rhizome_format)
get_target_property(graph_sources sanitized_graph SOURCES)
list(TRANSFORM graph_sources REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
string(JOIN "" includes ${includes})
file(CONFIGURE OUTPUT graph.cpp CONTENT "${includes}")
set(flags -std=c++20 -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
  -I "${PROJECT_SOURCE_DIR}" -I "${PROJECT_SOURCE_DIR}/runtime/include")
add_custom_command(OUTPUT image_fuzzer
  COMMAND "${RHIZOME_CLANG}" ${flags} -DFMT_HEADER_ONLY -c graph.cpp
  COMMAND rhizome-translate "${RHIZOME_CLANG}" ${flags} "${CMAKE_CURRENT_SOURCE_DIR}/image_fuzzer.cpp" graph.o
          -o image_fuzzer
  DEPENDS image_fuzzer.cpp ${graph_sources} rhizome-translate VERBATIM)
add_custom_target(build_image_fuzzer DEPENDS image_fuzzer)
add_slow_test(Images.SurviveFuzzing ./image_fuzzer -max_total_time=60 -max_len=8192 -len_control=0 -timeout=10
  -malloc_limit_mb=64 -print_final_stats=1)

add_dependencies(slow_tests thread_checked_tests build_image_fuzzer)
