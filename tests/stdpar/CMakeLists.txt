# The standard's parallel algorithms under STDPAR.
find_package(TBB REQUIRED)

function(add_stdpar_tests name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  # The translator adds this folder itself, but the linter must see it too.
  target_include_directories(${name} SYSTEM PRIVATE "${PROJECT_SOURCE_DIR}/runtime/include/rhizome/stdpar")
  target_link_libraries(${name} PRIVATE GTest::gtest_main TBB::tbb)
  target_compile_options(${name} PRIVATE ${unoptimised})
  rhizome_add_kernels(${name} STDPAR)
endfunction()

add_stdpar_tests(stdpar_tests calls_test.cpp)
gtest_discover_tests(stdpar_tests DISCOVERY_MODE PRE_TEST)

add_stdpar_tests(stdpar_overload_tests EXCLUDE_FROM_ALL overloads_test.cpp)
add_dependencies(slow_tests stdpar_overload_tests)
add_slow_test(Stdpar.EveryOverloadRunsOnBothSides $<TARGET_FILE:stdpar_overload_tests>)
