# Kernels that make and free objects, under AddressSanitizer: it reports what comes back leaked, freed twice, or from
# the wrong `operator new`.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_kernel_tests(allocation_tests ${sources})
target_compile_options(allocation_tests PRIVATE -fsanitize=address)
target_link_options(allocation_tests PRIVATE -fsanitize=address)
add_test(NAME Allocation.IsCleanUnderAddressSanitizer COMMAND allocation_tests)
# The leak checker crashes on the thread-local storage of a driver that was loaded late, unless it ignores it.
set_tests_properties(Allocation.IsCleanUnderAddressSanitizer PROPERTIES
  ENVIRONMENT "LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/driver_leaks.txt;ASAN_OPTIONS=intercept_tls_get_addr=0")
