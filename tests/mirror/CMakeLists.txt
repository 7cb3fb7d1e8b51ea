# The parts of a mirror, and the launch loop, on a device that is only an array of bytes.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_kernel_tests(mirror_tests ${sources})
gtest_discover_tests(mirror_tests DISCOVERY_MODE PRE_TEST)

# What SANITIZE adds to a mirror, on a real device. The cases are one test, so that they build their kernels once.
add_kernel_tests(sanitized_mirror_tests sanitized/host_changes_test.cpp)
rhizome_add_kernels(sanitized_mirror_tests SANITIZE)
add_test(NAME Mirrors.NameTheHostsChangesUnderSanitize COMMAND sanitized_mirror_tests)
