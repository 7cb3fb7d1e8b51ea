# The parallel algorithms, against the standard's.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_kernel_tests(algorithm_tests ${sources})
set_target_properties(algorithm_tests PROPERTIES UNITY_BUILD OFF)

# The tiled kernels are refused on PoCL. Oclgrind runs each below, and on a GPU the tests on a mirror use them.
add_test_suites(algorithm_tests */Tiled:Huge.*)
add_slow_test(Huge.RangesAreRight $<TARGET_FILE:algorithm_tests> --gtest_filter=Huge.*)
set_tests_properties(Huge.RangesAreRight PROPERTIES RUN_SERIAL ON)

# Oclgrind sees races in shared memory that a CPU driver hides. It lacks an intrinsic that its own optimiser would make.
if(NOT OCLGRIND)
  return()
endif()
add_test(NAME Oclgrind.FindsNothingInTiles
  COMMAND "${OCLGRIND}" --data-races --local-mem-size 49152 --build-options -cl-opt-disable
          $<TARGET_FILE:algorithm_tests> --gtest_filter=Algorithms.RunEachKernelOnce/Tiled)
set_tests_properties(Oclgrind.FindsNothingInTiles PROPERTIES ENVIRONMENT RHIZOME_DEVICE=oclgrind
  FAIL_REGULAR_EXPRESSION "Kernel: |Oclgrind - |OCLGRIND FATAL")
