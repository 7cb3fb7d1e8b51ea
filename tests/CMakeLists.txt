find_package(GTest REQUIRED)
include(GoogleTest)

# For tests that spend their time in the libraries and programs that they call. It shortens their build.
set(unoptimised -O0)

# CTest reads this file before it runs any test, which keeps compiled programs out of the user's own cache.
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/private_cache.cmake" "set(ENV{XDG_CACHE_HOME} \"${PROJECT_BINARY_DIR}/cache\")\n")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/private_cache.cmake")

add_subdirectory(translator)
add_subdirectory(emit)
add_subdirectory(driver)
add_subdirectory(graph)
add_subdirectory(runtime)
add_subdirectory(kernels)
add_subdirectory(allocation)
add_subdirectory(programs)
