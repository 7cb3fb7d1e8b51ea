# Each source file is one program.
find_package(PNG REQUIRED)
find_package(TBB REQUIRED)

add_custom_target(samples)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(sample-${name} "${source}")
  set_target_properties(sample-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" UNITY_BUILD OFF)
  target_link_libraries(sample-${name} PRIVATE PNG::PNG)
  if(name MATCHES "^standard_")
    target_link_libraries(sample-${name} PRIVATE TBB::tbb)  # For libstdc++'s <execution>.
    rhizome_add_kernels(sample-${name} STDPAR)
  else()
    rhizome_add_kernels(sample-${name})
  endif()
  add_dependencies(samples sample-${name})
endforeach()
