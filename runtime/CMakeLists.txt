# What programs link. It is a shared library with private dependencies, so that users need only Rhizome's headers.
find_package(Boost REQUIRED CONFIG COMPONENTS context)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(spdlog REQUIRED)
find_package(TBB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp graph/*.cpp host/*.cpp mirror/*.cpp opencl/*.cpp split/*.cpp)
add_library(rhizome_runtime SHARED ${sources})
add_library(Rhizome::runtime ALIAS rhizome_runtime)
set_target_properties(rhizome_runtime PROPERTIES OUTPUT_NAME rhizome EXPORT_NAME runtime
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(rhizome_runtime PUBLIC cxx_std_20)
target_include_directories(rhizome_runtime PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_definitions(rhizome_runtime PRIVATE RHIZOME_VERSION="${PROJECT_VERSION}")
target_compile_options(rhizome_runtime PRIVATE -fno-semantic-interposition)
target_link_libraries(rhizome_runtime PRIVATE
  "$<BUILD_INTERFACE:rhizome_format>" Boost::context nlohmann_json::nlohmann_json OpenCL::OpenCL spdlog::spdlog TBB::tbb)

if(RHIZOME_MPI)
  add_subdirectory(mpi)
endif()
