find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(translator)
add_subdirectory(emit)
add_subdirectory(driver)
add_subdirectory(graph)
add_subdirectory(runtime)
add_subdirectory(kernels)
