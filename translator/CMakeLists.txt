find_package(CLI11 REQUIRED)
find_package(TBB REQUIRED)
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

# Translation spends its time inside LLVM, so more optimisation here would only slow the build.
add_compile_options($<$<NOT:$<CONFIG:Debug>>:-O1>)

# rhizome_folder(FOLDER [LOWER_FOLDER...])
#
# Makes the library rhizome_NAME from a folder's sources. They may include only the lower folders, and what those may.
function(rhizome_folder folder)
  get_filename_component(name ${folder} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(rhizome_${name} STATIC ${sources})
  set_target_properties(rhizome_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(rhizome_${name} PUBLIC rhizome_llvm)

  set(visible ${folder})
  foreach(lower IN LISTS ARGN)
    get_filename_component(lower_name ${lower} NAME)
    target_link_libraries(rhizome_${name} PUBLIC rhizome_${lower_name})
    get_target_property(more rhizome_${lower_name} RHIZOME_VISIBLE_FOLDERS)
    list(APPEND visible ${more})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  set_target_properties(rhizome_${name} PROPERTIES RHIZOME_VISIBLE_FOLDERS "${visible}")

  # All folders share one include path, so the compiler would not notice an include that runs upward.
  list(JOIN visible "|" allowed)
  file(GLOB files ${folder}/*pp)
  foreach(file IN LISTS files)
    file(STRINGS "${file}" includes REGEX "^#include \"translator/")
    list(FILTER includes EXCLUDE REGEX "\"translator/(${allowed})/")
    if(includes)
      message(SEND_ERROR "${file} includes a folder that is not below its own: ${includes}")
    endif()
  endforeach()

  if(name STREQUAL support)
    target_precompile_headers(rhizome_support PRIVATE support/llvm.hpp)
  elseif(NOT name STREQUAL frontend)
    target_precompile_headers(rhizome_${name} REUSE_FROM rhizome_support)
  endif()
endfunction()

rhizome_folder(support)
rhizome_folder(frontend support)
rhizome_folder(analysis support)
rhizome_folder(legalize analysis)
rhizome_folder(emit support)
rhizome_folder(explain analysis)
rhizome_folder(transforms/memory analysis)
rhizome_folder(transforms/allocation transforms/memory)
rhizome_folder(transforms/exceptions analysis)
rhizome_folder(transforms/barriers transforms/memory)
rhizome_folder(transforms/faults transforms/barriers)
rhizome_folder(transforms/prepare legalize transforms/memory transforms/exceptions)
rhizome_folder(transforms/specialize analysis)
rhizome_folder(transforms/sanitize transforms/exceptions transforms/barriers)
rhizome_folder(transforms/layout analysis)
rhizome_folder(transforms/finalize analysis)
rhizome_folder(pipeline emit explain transforms/prepare transforms/faults transforms/specialize transforms/layout
  transforms/finalize transforms/allocation transforms/sanitize)
rhizome_folder(host_abi frontend)
rhizome_folder(link host_abi pipeline)
rhizome_folder(driver link)

find_package(Threads REQUIRED)
target_link_libraries(rhizome_support PUBLIC Threads::Threads)

target_link_libraries(rhizome_frontend PUBLIC "${RHIZOME_CLANG_LIBRARY}")
target_compile_definitions(rhizome_frontend PRIVATE
  RHIZOME_VERSION="${PROJECT_VERSION}" RHIZOME_CLANG="${RHIZOME_CLANG}")
# At -O1, g++ sees a null `this` in a branch of Clang's headers that is never taken.
target_compile_options(rhizome_frontend PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull>)
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(rhizome_frontend PRIVATE frontend/clang.hpp)
endif()

set(stdlib "${PROJECT_BINARY_DIR}/stdlib-cl/stdlib-cl.bc")
add_dependencies(rhizome_prepare rhizome_stdlib)
set_source_files_properties(transforms/prepare/device_library_bitcode.cpp PROPERTIES
  COMPILE_DEFINITIONS "RHIZOME_STDLIB_BITCODE=\"${stdlib}\"" OBJECT_DEPENDS "${stdlib}"
  SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

set(header_folder "${PROJECT_SOURCE_DIR}/stdlib-cl/include")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${header_folder}/*")
set_source_files_properties(frontend/header_overlay.cpp PROPERTIES
  COMPILE_DEFINITIONS "RHIZOME_HEADER_FOLDER=\"${header_folder}\"" OBJECT_DEPENDS "${headers}"
  SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

add_dependencies(rhizome_link rhizome_interposer)
set_source_files_properties(link/interposer_objects.cpp PROPERTIES
  COMPILE_DEFINITIONS "RHIZOME_INTERPOSER_FOLDER=\"${PROJECT_BINARY_DIR}/interposer\""
  OBJECT_DEPENDS "${interposer_objects}" SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

file(RELATIVE_PATH include_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
target_compile_definitions(rhizome_driver PRIVATE RHIZOME_INCLUDE_FROM_BIN="${include_from_bin}")
add_executable(rhizome-translate driver/main.cpp)
# LLVM spends a fifth of its time in glibc's allocator, and less in oneTBB's.
target_link_libraries(rhizome-translate PRIVATE rhizome_driver CLI11::CLI11 TBB::tbbmalloc_proxy)
target_compile_options(rhizome-translate PRIVATE -O0)  # It only parses the command line, and CLI11 is slow to optimise.
target_compile_definitions(rhizome-translate PRIVATE RHIZOME_VERSION="${PROJECT_VERSION}")
# The generator expression keeps the path the same in every configuration: launchers name it before one is chosen.
set_target_properties(rhizome-translate PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}>")
