# The sizes of heap blocks. The same tests are linked with each allocator.
find_library(JEMALLOC_LIBRARY NAMES libjemalloc.so.2 REQUIRED)

add_library(heap_cases OBJECT blocks_test.cpp)
target_compile_options(heap_cases PRIVATE ${unoptimised} -fno-builtin -fsized-deallocation)
target_link_libraries(heap_cases PUBLIC rhizome_format GTest::gtest_main)
add_library(heap_root OBJECT root.cpp)
rhizome_add_kernels(heap_root)

function(add_heap_tests allocator)
  add_executable(heap_tests_${allocator})
  target_link_libraries(heap_tests_${allocator} PRIVATE ${ARGN} heap_cases heap_root)
  add_test(NAME HeapBlocks.With.${allocator} COMMAND heap_tests_${allocator})
endfunction()

add_heap_tests(glibc)
add_heap_tests(jemalloc -Wl,--no-as-needed "${JEMALLOC_LIBRARY}")
add_heap_tests(asan -fsanitize=address)
set_tests_properties(HeapBlocks.With.asan PROPERTIES ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1)
add_test(NAME HeapBlocks.With.preloadedJemalloc COMMAND heap_tests_glibc)
set_tests_properties(HeapBlocks.With.preloadedJemalloc PROPERTIES ENVIRONMENT "LD_PRELOAD=${JEMALLOC_LIBRARY}")
