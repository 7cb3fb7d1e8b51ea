# The mistakes that SANITIZE finds. `tools/test --sanitize` shows that it leaves correct kernels in peace.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_kernel_tests(sanitizer_tests ${sources})
rhizome_add_kernels(sanitizer_tests SANITIZE)
add_test_suites(sanitizer_tests)
