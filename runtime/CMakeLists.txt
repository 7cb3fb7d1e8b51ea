# What programs link. It is a shared library with private dependencies, so that users need only Rhizome's headers.
find_package(Boost REQUIRED CONFIG COMPONENTS context)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(spdlog REQUIRED)

add_library(rhizome_runtime SHARED)
add_library(Rhizome::runtime ALIAS rhizome_runtime)
set_target_properties(rhizome_runtime PROPERTIES OUTPUT_NAME rhizome EXPORT_NAME runtime
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(rhizome_runtime PRIVATE LINKER:-z,nodelete) # Its threads outlive a plug-in that loaded it.
target_compile_features(rhizome_runtime PUBLIC cxx_std_20)
target_include_directories(rhizome_runtime PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

# add_layer(FOLDER DEPENDENCY...) makes the target runtime_NAME, where NAME is the folder's last part. Its files may
# include only the headers of the layers that it links, which the test Layers.IncludeOnlyWhatTheyLink checks.
function(add_layer folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/rules/*.cpp ${folder}/read/*.cpp ${folder}/write/*.cpp)
  add_library(runtime_${name} OBJECT ${sources})
  set_target_properties(runtime_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(runtime_${name} PUBLIC include)
  target_compile_options(runtime_${name} PRIVATE -fno-semantic-interposition)
  target_link_libraries(runtime_${name} PUBLIC ${ARGN})
  target_link_libraries(rhizome_runtime PRIVATE "$<BUILD_INTERFACE:runtime_${name}>")
endfunction()

add_layer(support rhizome_format Boost::headers nlohmann_json::nlohmann_json spdlog::spdlog)
add_layer(types runtime_support)
add_layer(traverse runtime_types)
add_layer(marshal runtime_traverse)
add_layer(image runtime_traverse)
add_layer(compare runtime_image runtime_marshal)
add_layer(launch runtime_marshal)
add_layer(backends/host runtime_launch Boost::context)
add_layer(backends/opencl runtime_launch OpenCL::OpenCL)
add_layer(mirror runtime_launch)
add_layer(split runtime_launch)
add_layer(algorithms runtime_launch)
add_layer(api runtime_compare runtime_host runtime_mirror runtime_opencl runtime_split)
add_layer(stdpar runtime_api)
target_compile_definitions(runtime_support PRIVATE RHIZOME_VERSION="${PROJECT_VERSION}")

if(RHIZOME_MPI)
  add_subdirectory(split/mpi)
endif()
