find_package(GTest REQUIRED)
find_package(Python3 REQUIRED)
include(GoogleTest)

find_program(OCLGRIND oclgrind)
if(NOT OCLGRIND)
  message(WARNING "Oclgrind is not installed, so the tests that look for races on it are left out.")
endif()

# For tests that spend their time in the libraries and programs that they call. It shortens their build.
set(unoptimised -O0)

# CTest reads this file before it runs any test. It keeps compiled programs out of the user's own caches, and turns
# Rhizome's off. The tests of that cache give it a folder.
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/private_cache.cmake"
  "set(ENV{XDG_CACHE_HOME} /dev/null)\nset(ENV{POCL_CACHE_DIR} \"${PROJECT_BINARY_DIR}/cache\")\n")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/private_cache.cmake")

# `tools/test --slow` builds this target, and gives CTest the configuration Slow.
add_custom_target(slow_tests)
function(add_slow_test name)
  add_test(NAME ${name} CONFIGURATIONS Slow COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS slow TIMEOUT 3600)
endfunction()

# An executable of GoogleTest cases that have kernels.
function(add_kernel_tests name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main)
  target_compile_options(${name} PRIVATE ${unoptimised})
  set_target_properties(${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 18)
  rhizome_add_kernels(${name})
endfunction()

# add_test_suites(TARGET [FILTER_TO_EXCLUDE])
#
# Makes each GoogleTest suite one test, and so one process. PoCL takes half a second to load its library in each
# process, and cases that ran side by side would both compile the kernels that they share.
function(add_test_suites target)
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}_suites.cmake")
  file(WRITE "${script}" "include([[${PROJECT_SOURCE_DIR}/tests/list_suites.cmake]])\n"
    "list_suites(${target} [[${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${target}]] [[${ARGN}]])\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
endfunction()

add_subdirectory(translator)
add_subdirectory(emit)
add_subdirectory(driver)
add_subdirectory(graph)
add_subdirectory(runtime)
add_subdirectory(mirror)
add_subdirectory(kernels)
add_subdirectory(algorithms)
add_subdirectory(stdpar)
add_subdirectory(allocation)
add_subdirectory(heap)
add_subdirectory(libraries)
add_subdirectory(failures)
add_subdirectory(load)
if(RHIZOME_MPI)
  add_subdirectory(split)
endif()
add_subdirectory(textbook)
add_subdirectory(sanitizer)
add_subdirectory(programs)
add_subdirectory(users)
