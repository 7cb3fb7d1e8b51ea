# The device library is compiled to one bitcode file, which the translator embeds.
find_program(RHIZOME_CLANG clang++ PATHS "${LLVM_TOOLS_BINARY_DIR}" NO_DEFAULT_PATH REQUIRED)
find_program(RHIZOME_LLVM_LINK llvm-link PATHS "${LLVM_TOOLS_BINARY_DIR}" NO_DEFAULT_PATH REQUIRED)

# Optimisation waits until the library is linked into a kernel. Without -fno-builtin a loop could turn into a call
# of the very function that it defines.
set(flags -std=c++20 -O2 -Xclang -disable-llvm-passes -fno-builtin -fno-math-errno -ffp-contract=off
  -fno-stack-protector -U_FORTIFY_SOURCE -fno-discard-value-names -fno-strict-aliasing -fsized-deallocation
  -flto -fwhole-program-vtables -Wall -Wextra $<$<BOOL:${RHIZOME_WERROR}>:-Werror>)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
foreach(source IN LISTS sources)
  string(MAKE_C_IDENTIFIER "${source}" name)
  # These touch the user's containers, where analyses must tell the links from the elements.
  set(aliasing $<$<IN_LIST:${source},buckets.cpp$<SEMICOLON>containers.cpp$<SEMICOLON>trees.cpp>:-fstrict-aliasing>)
  # This replaces an inline member of a class of libstdc++'s with a function that is no member.
  set(access $<$<STREQUAL:${source},memory_resource.cpp>:-fno-access-control>)
  # Most of these specialize libstdc++'s members. Without aliases, each symbol can be replaced by itself.
  set(streams "")
  if(source MATCHES "^streams/")
    if(NOT source MATCHES "instances|console_buffer|failure")
      set(streams -fno-access-control -include "${CMAKE_CURRENT_SOURCE_DIR}/streams/specializable.hpp")
    endif()
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${streams}")
    list(APPEND streams -fstrict-aliasing -Xclang -mno-constructor-aliases)
  endif()
  add_custom_command(OUTPUT ${name}.bc
    COMMAND "${RHIZOME_CLANG}" ${flags} ${aliasing} ${access} ${streams} -I "${PROJECT_SOURCE_DIR}" -MD -MF ${name}.d
            -emit-llvm -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o ${name}.bc
    DEPENDS "${source}" DEPFILE ${name}.d COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND modules ${name}.bc)
endforeach()
add_custom_command(OUTPUT stdlib-cl.bc COMMAND "${RHIZOME_LLVM_LINK}" ${modules} -o stdlib-cl.bc
  DEPENDS ${modules} VERBATIM)
add_custom_target(rhizome_stdlib DEPENDS stdlib-cl.bc)

# Never built: it lists the sources in compile_commands.json, for editors and the linter.
add_library(rhizome_stdlib_sources OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(rhizome_stdlib_sources PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(rhizome_stdlib_sources PRIVATE -fno-builtin -fsized-deallocation -fno-access-control)
set_target_properties(rhizome_stdlib_sources PROPERTIES UNITY_BUILD OFF)
