find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(rhizome-devices main.cpp)
target_compile_options(rhizome-devices PRIVATE -O0)  # Quicker to build, and it only prints.
target_link_libraries(rhizome-devices PRIVATE Rhizome::runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
