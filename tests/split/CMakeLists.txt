# The same launches on two devices of one process, and on two and three ranks.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_kernel_tests(split_tests ${sources})
target_link_libraries(split_tests PRIVATE Rhizome::mpi)

# Open MPI asks for these flags from root, and for more ranks than cores.
set(mpirun "${MPIEXEC_EXECUTABLE}" --allow-run-as-root --oversubscribe --timeout 900 -n)
add_test(NAME Split.OnTwoDevices COMMAND split_tests --gtest_filter=-Pieces.*:Huge.*:Ranks.*)
add_test(NAME Split.InPiecesOnTwoDevices COMMAND split_tests --gtest_filter=Pieces.*)
foreach(ranks 2 3)
  add_test(NAME Split.On${ranks}Ranks
    COMMAND ${mpirun} ${ranks} $<TARGET_FILE:split_tests> --cluster --gtest_filter=-Pieces.*:Huge.*:Groups.*)
endforeach()
add_test(NAME Split.InPiecesOn3Ranks COMMAND ${mpirun} 3 $<TARGET_FILE:split_tests> --cluster --gtest_filter=Pieces.*)
set_tests_properties(Split.OnTwoDevices Split.InPiecesOnTwoDevices Split.On2Ranks Split.On3Ranks Split.InPiecesOn3Ranks
  PROPERTIES ENVIRONMENT "POCL_DEVICES=pthread basic")
set_property(TEST Split.InPiecesOnTwoDevices Split.InPiecesOn3Ranks APPEND PROPERTY ENVIRONMENT
  OPENCL_LAYERS=$<TARGET_FILE:faulty_layer> FAULTY_LARGEST_BUFFER=16777216)
# The first leaves its kernels in PoCL's cache. Otherwise every rank would compile them too.
set_tests_properties(Split.On2Ranks Split.On3Ranks PROPERTIES DEPENDS Split.OnTwoDevices)
add_slow_test(Huge.MessagesPassTwoGibibytes ${mpirun} 2 $<TARGET_FILE:split_tests> --cluster --gtest_filter=Huge.*)
set_tests_properties(Huge.MessagesPassTwoGibibytes PROPERTIES RUN_SERIAL ON)

add_executable(communicator_tests communicators/main.cpp)
target_compile_options(communicator_tests PRIVATE ${unoptimised})
target_include_directories(communicator_tests PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(communicator_tests PRIVATE Rhizome::mpi GTest::gmock)
foreach(level Single Funneled Serialized)
  add_test(NAME Communicators.At${level}Level COMMAND ${mpirun} 2 $<TARGET_FILE:communicator_tests> ${level})
endforeach()

if(RHIZOME_SAMPLES)
  add_test(NAME Programs.rhizome-cluster-benchmark COMMAND ${mpirun} 2 $<TARGET_FILE:rhizome-cluster-benchmark> --quick)
endif()
