# The parts of a mirror, and the launch loop, on a device that is only an array of bytes.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_kernel_tests(mirror_tests ${sources})
gtest_discover_tests(mirror_tests DISCOVERY_MODE PRE_TEST)
