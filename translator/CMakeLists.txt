find_package(CLI11 REQUIRED)
find_library(RHIZOME_CLANG_LIBRARY NAMES clang-cpp libclang-cpp.so.19.1 PATHS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH REQUIRED)

# Only these folders of LLVM's: libc++abi may have put a <cxxabi.h> beside them, which would hide libstdc++'s.
set(llvm_headers "${CMAKE_CURRENT_BINARY_DIR}/llvm-headers")
file(MAKE_DIRECTORY "${llvm_headers}")
foreach(folder clang clang-c llvm llvm-c)
  file(CREATE_LINK "${LLVM_INCLUDE_DIR}/${folder}" "${llvm_headers}/${folder}" SYMBOLIC)
endforeach()

add_library(rhizome_llvm INTERFACE)
target_include_directories(rhizome_llvm SYSTEM INTERFACE "${llvm_headers}")
target_link_libraries(rhizome_llvm INTERFACE LLVM rhizome_format)

# One library for each stage, from the folder of the same name.
function(rhizome_stage stage)
  file(GLOB sources CONFIGURE_DEPENDS ${stage}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(rhizome_${stage} STATIC ${sources})
  target_link_libraries(rhizome_${stage} PUBLIC rhizome_llvm ${ARGN})
endfunction()

rhizome_stage(support)
rhizome_stage(emit rhizome_support)
rhizome_stage(analysis rhizome_support)
rhizome_stage(legalize rhizome_analysis)
rhizome_stage(explain rhizome_analysis)
rhizome_stage(passes rhizome_explain rhizome_legalize rhizome_emit)
rhizome_stage(frontend rhizome_support "${RHIZOME_CLANG_LIBRARY}")
rhizome_stage(driver rhizome_frontend rhizome_passes)

target_precompile_headers(rhizome_support PRIVATE support/llvm.hpp)
foreach(stage emit legalize analysis explain passes driver)
  target_precompile_headers(rhizome_${stage} REUSE_FROM rhizome_support)
endforeach()

target_precompile_headers(rhizome_frontend PRIVATE frontend/clang.hpp)
target_compile_definitions(rhizome_frontend PRIVATE
  RHIZOME_VERSION="${PROJECT_VERSION}" RHIZOME_CLANG="${RHIZOME_CLANG}")

set(stdlib "${PROJECT_BINARY_DIR}/stdlib-cl/stdlib-cl.bc")
add_dependencies(rhizome_passes rhizome_stdlib)
set_source_files_properties(passes/device_library.cpp PROPERTIES
  COMPILE_DEFINITIONS "RHIZOME_STDLIB_BITCODE=\"${stdlib}\"" OBJECT_DEPENDS "${stdlib}"
  SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

add_dependencies(rhizome_driver rhizome_interposer)
set_source_files_properties(driver/interposer.cpp PROPERTIES
  COMPILE_DEFINITIONS "RHIZOME_INTERPOSER_FOLDER=\"${PROJECT_BINARY_DIR}/interposer\""
  OBJECT_DEPENDS "${interposer_objects}" SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

file(RELATIVE_PATH include_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
add_executable(rhizome-translate driver/main.cpp)
target_link_libraries(rhizome-translate PRIVATE rhizome_driver CLI11::CLI11)
target_compile_definitions(rhizome-translate PRIVATE RHIZOME_VERSION="${PROJECT_VERSION}"
  RHIZOME_INCLUDE_FROM_BIN="${include_from_bin}")
# The generator expression keeps the path the same in every configuration: launchers name it before one is chosen.
set_target_properties(rhizome-translate PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}>")
