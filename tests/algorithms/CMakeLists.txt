# The parallel algorithms, against the standard's.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_kernel_tests(algorithm_tests ${sources})
set_target_properties(algorithm_tests PROPERTIES UNITY_BUILD OFF)
gtest_discover_tests(algorithm_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
