add_library(allocation_workloads OBJECT workloads.cpp)
add_library(allocation_worker OBJECT worker.cpp)

add_executable(rhizome-allocation-worker-plain)
add_executable(rhizome-allocation-worker-noting root.cpp)
rhizome_add_kernels(rhizome-allocation-worker-noting)
foreach(variant plain noting)
  target_link_libraries(rhizome-allocation-worker-${variant} PRIVATE allocation_worker allocation_workloads Rhizome::runtime)
endforeach()

add_executable(rhizome-allocation-benchmark main.cpp)
target_link_libraries(rhizome-allocation-benchmark PRIVATE allocation_workloads)
target_compile_definitions(rhizome-allocation-benchmark PRIVATE
  PLAIN_WORKER="$<TARGET_FILE:rhizome-allocation-worker-plain>"
  NOTING_WORKER="$<TARGET_FILE:rhizome-allocation-worker-noting>")
add_dependencies(rhizome-allocation-benchmark rhizome-allocation-worker-plain rhizome-allocation-worker-noting)
