# Each source file is one program.
find_package(PNG REQUIRED)

add_custom_target(samples)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(sample-${name} "${source}")
  set_target_properties(sample-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" UNITY_BUILD OFF)
  target_link_libraries(sample-${name} PRIVATE PNG::PNG)
  rhizome_add_kernels(sample-${name})
  add_dependencies(samples sample-${name})
endforeach()
