# The parallel algorithms, against the standard's.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_kernel_tests(algorithm_tests ${sources})
set_target_properties(algorithm_tests PROPERTIES UNITY_BUILD OFF)

# PoCL takes minutes to build some of the tiled kernels, which are meant for a GPU. So only one test of each is quick.
gtest_discover_tests(algorithm_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER -*/Tiled:Huge.*)
add_test(NAME Algorithms.AlsoInTiles COMMAND algorithm_tests
  --gtest_filter=*.RoundAlikeEverywhere/Tiled:*.GroupNumbersByKey/Tiled:*.SortAndMerge*/Tiled:*.StopAt*/Tiled)
add_test(NAME Algorithms.AlsoSelectInTiles COMMAND algorithm_tests --gtest_filter=*.TakeArraysOnTheStack/Tiled)
add_slow_test(Algorithms.AllInTiles $<TARGET_FILE:algorithm_tests> --gtest_filter=*/Tiled)
add_slow_test(Huge.RangesAreRight $<TARGET_FILE:algorithm_tests> --gtest_filter=Huge.*)
set_tests_properties(Huge.RangesAreRight PROPERTIES RUN_SERIAL ON)

# Oclgrind sees races in shared memory that a CPU driver hides. It lacks an intrinsic that its own optimiser would make.
find_program(OCLGRIND oclgrind REQUIRED)
add_test(NAME Oclgrind.FindsNothingInTiles
  COMMAND "${OCLGRIND}" --data-races --local-mem-size 49152 --build-options -cl-opt-disable
          $<TARGET_FILE:algorithm_tests> --gtest_filter=Algorithms.RunEachKernelOnce/Tiled)
set_tests_properties(Oclgrind.FindsNothingInTiles PROPERTIES ENVIRONMENT RHIZOME_DEVICE=oclgrind
  FAIL_REGULAR_EXPRESSION "Kernel: |Oclgrind - |OCLGRIND FATAL")
