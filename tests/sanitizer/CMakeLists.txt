# The mistakes that SANITIZE finds.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_kernel_tests(sanitizer_tests ${sources})
rhizome_add_kernels(sanitizer_tests SANITIZE)
target_compile_options(sanitizer_tests PRIVATE -w)  # The compiler sees some of these mistakes too.
add_test_suites(sanitizer_tests)

# The slow tests show that it leaves correct programs in peace.
# add_sanitized_copy(TARGET) makes sanitized_TARGET: the same objects, linked with SANITIZE.
function(add_sanitized_copy target)
  add_executable(sanitized_${target} EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${target}>)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  target_link_libraries(sanitized_${target} PRIVATE ${libraries})
  set_target_properties(sanitized_${target} PROPERTIES LINKER_LANGUAGE CXX)
  rhizome_add_kernels(sanitized_${target} SANITIZE)
  add_dependencies(sanitized_${target} ${target})
  add_dependencies(slow_tests sanitized_${target})
endfunction()

add_sanitized_copy(kernel_tests)
# These change what a mirror holds without a push, on purpose. The last needs a limit that SANITIZE lifts.
string(JOIN : excluded Mirrors.SeeTheHostsChangesOnlyWhenPushed PackedNodes.KeepNewVectors* PackedNodes.AreMissed*
  AllocatorsOnMirrors.FollowPlainElements* Forgetting.Keeps*AnOwnerOutside* SharedMemory.PastTheDevices*)
add_slow_test(Sanitized.Kernels sanitized_kernel_tests --gtest_filter=-${excluded})
add_sanitized_copy(algorithm_tests)
add_slow_test(Sanitized.Algorithms sanitized_algorithm_tests
  --gtest_filter=-*/Tiled:Huge.*:Containers.AreNotSentAgain*)  # The last also leaves out a push.

add_sanitized_copy(textbook_programs)
get_directory_property(programs DIRECTORY ../textbook TESTS)
list(TRANSFORM programs REPLACE "^Textbook\\." "")
foreach(name IN LISTS programs)
  add_slow_test(Sanitized.${name} Python3::Interpreter "${PROJECT_SOURCE_DIR}/tests/textbook/both_sides.py"
    $<TARGET_FILE:sanitized_textbook_programs> ${name})
endforeach()

if(RHIZOME_SAMPLES)
  find_package(PNG REQUIRED)
  find_package(TBB REQUIRED)
  get_directory_property(samples DIRECTORY "${PROJECT_SOURCE_DIR}/samples" BUILDSYSTEM_TARGETS)
  list(FILTER samples INCLUDE REGEX "^sample-")
  foreach(sample IN LISTS samples)
    add_sanitized_copy(${sample})
    add_slow_test(Sanitized.${sample} sanitized_${sample})
  endforeach()
endif()
