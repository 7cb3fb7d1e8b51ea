# The programs as users start them. The samples and the benchmark check their own results.
add_test(NAME Programs.rhizome-devices
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/devices_test.py" $<TARGET_FILE:rhizome-devices>)

add_test(NAME Layers.IncludeOnlyWhatTheyLink
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py" "${PROJECT_SOURCE_DIR}/runtime")

find_library(RHIZOME_LIBCLANG clang PATHS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH REQUIRED)
find_program(RHIZOME_LLVM_NM llvm-nm PATHS "${LLVM_TOOLS_BINARY_DIR}" NO_DEFAULT_PATH REQUIRED)
set(device_library "${PROJECT_BINARY_DIR}/stdlib-cl/stdlib-cl.bc")
add_custom_command(OUTPUT device_symbols.txt DEPENDS rhizome_stdlib "${device_library}" VERBATIM
  COMMAND "${RHIZOME_LLVM_NM}" --defined-only --just-symbol-name "${device_library}" > device_symbols.txt)
add_executable(out_of_line_tests out_of_line_test.cpp device_symbols.txt)
target_compile_options(out_of_line_tests PRIVATE ${unoptimised})
target_compile_definitions(out_of_line_tests PRIVATE LIBRARY_PAGE="${PROJECT_SOURCE_DIR}/docs/kernels.md"
  DEVICE_SYMBOLS="${CMAKE_CURRENT_BINARY_DIR}/device_symbols.txt")
target_link_libraries(out_of_line_tests PRIVATE rhizome_llvm "${RHIZOME_LIBCLANG}" GTest::gmock GTest::gtest_main)
gtest_discover_tests(out_of_line_tests DISCOVERY_MODE PRE_TEST)

if(RHIZOME_SAMPLES)
  get_directory_property(samples DIRECTORY "${PROJECT_SOURCE_DIR}/samples" BUILDSYSTEM_TARGETS)
  list(FILTER samples INCLUDE REGEX "^sample-")
  foreach(sample IN LISTS samples)
    add_test(NAME Programs.${sample} COMMAND ${sample})
  endforeach()
  add_test(NAME Programs.KeepTheirKernelsOnDisk
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/cache_test.py" $<TARGET_FILE:sample-vector_add>)
  if(CMAKE_GENERATOR STREQUAL Ninja)
    add_test(NAME Programs.TheDemoBuildsAllThatIsInstalled COMMAND Python3::Interpreter
      "${CMAKE_CURRENT_SOURCE_DIR}/demo_test.py" "${CMAKE_MAKE_PROGRAM}" "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
  endif()
  add_test(NAME Programs.rhizome-benchmark COMMAND rhizome-benchmark --quick --rounds 1
    kernels sanitized-tiled-product objects run-objects end-to-end algorithms standard overheads build)
  add_slow_test(Sanitized.Benchmark rhizome-benchmark --quick sanitizer)
  add_test(NAME Programs.rhizome-host-benchmark COMMAND rhizome-host-benchmark --quick)
  add_test(NAME Programs.rhizome-allocation-benchmark COMMAND rhizome-allocation-benchmark 1)
  add_test(NAME Programs.rhizome-scaling COMMAND rhizome-scaling 1000)
endif()

set(toolchain --build "${PROJECT_BINARY_DIR}" --compiler "${CMAKE_CXX_COMPILER}")
set(csmith Python3::Interpreter "${PROJECT_SOURCE_DIR}/tools/csmith/compare.py" ${toolchain})
add_test(NAME Csmith.FirstSeedAgrees COMMAND ${csmith} --count 1)
add_slow_test(Csmith.MoreSeedsAgree ${csmith} --count 5)
set(random_kernels Python3::Interpreter "${PROJECT_SOURCE_DIR}/tools/random_kernels/check.py" ${toolchain} --jobs 2)
add_test(NAME RandomKernels.SomeSeedsAgree COMMAND ${random_kernels} --first 24 --count 8)  # Seed 31 is a sequence.
add_slow_test(RandomKernels.MoreSeedsAgree ${random_kernels} --count 31)
add_slow_test(Sanitized.RandomKernels ${random_kernels} --count 32 --graphs 2 --sanitize)
