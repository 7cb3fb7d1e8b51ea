# Kernels from source to result, on the device that RHIZOME_DEVICE names or else the best one.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_kernel_tests(kernel_tests ${sources})
add_test_suites(kernel_tests)

# glibc gives threads the limit of the stack, or 2 MiB if there is none. PoCL's basic device has no threads of its own.
set(with_stack sh -ec [[ulimit -s "$0" && exec "$@"]])
add_test(NAME PrivateMemory.AlsoWithSmallThreads COMMAND ${with_stack} 2048 $<TARGET_FILE:kernel_tests>
  --gtest_filter=PrivateMemory.OfTheLargest*)
add_test(NAME PrivateMemory.AlsoOnTheLaunchingThread COMMAND ${with_stack} 4096 $<TARGET_FILE:kernel_tests>
  --gtest_filter=PrivateMemory.PastThe*)
set_tests_properties(PrivateMemory.AlsoOnTheLaunchingThread PROPERTIES ENVIRONMENT "POCL_DEVICES=basic;RHIZOME_DEVICE=cpu"
  FAIL_REGULAR_EXPRESSION SKIPPED)

# A CPU device takes the mapped route by itself.
add_test(NAME Transfers.AlsoTakeTheRing COMMAND kernel_tests --gtest_filter=Transfers.*:Mirrors.Pull*)
set_tests_properties(Transfers.AlsoTakeTheRing PROPERTIES ENVIRONMENT RHIZOME_TRANSFERS=ring)

# Oclgrind simulates a device and reports what real ones let pass. It is slow, so it gets the small launches.
if(NOT OCLGRIND)
  return()
endif()
add_test(NAME Oclgrind.FindsNothing
  COMMAND "${OCLGRIND}" --data-races --uniform-writes $<TARGET_FILE:kernel_tests>
          --gtest_filter=RunEach.*:Verify.*:Launches.RunEvery*:Basics.Jagged*:Basics.ControlFlow*:Faults.NameThe*:Versions.*)
# Oclgrind knows no order but that of barriers, so it takes whatever a monitor or the allocator guards for a race.
add_test(NAME Oclgrind.FindsNothingInGroups
  COMMAND "${OCLGRIND}" --data-races --uniform-writes $<TARGET_FILE:kernel_tests>
          --gtest_filter=Groups.*/Device:Collectives.*:Contention.LosesNo*/Device:AtomicSums.*-*KeepEachItemsException*)
set_tests_properties(Oclgrind.FindsNothing Oclgrind.FindsNothingInGroups PROPERTIES ENVIRONMENT RHIZOME_DEVICE=oclgrind
  FAIL_REGULAR_EXPRESSION "Kernel: |Oclgrind - |OCLGRIND FATAL")
