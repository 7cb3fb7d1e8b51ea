find_package(GTest REQUIRED)
include(GoogleTest)

# For tests that spend their time in the libraries and programs that they call. It shortens their build.
set(unoptimised -O0)

add_subdirectory(translator)
add_subdirectory(emit)
add_subdirectory(driver)
add_subdirectory(graph)
add_subdirectory(runtime)
add_subdirectory(kernels)
add_subdirectory(allocation)
add_subdirectory(programs)
