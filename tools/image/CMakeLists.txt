find_package(Boost REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(rhizome-image main.cpp json.cpp)
set_target_properties(rhizome-image PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(rhizome-image PRIVATE -O0)  # Quicker to build, and it only prints.
target_link_libraries(rhizome-image PRIVATE
  Rhizome::runtime rhizome_format Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json)
