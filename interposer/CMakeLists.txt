# The objects that the translator embeds, and adds to a link that needs the sizes of heap blocks. They have flags of
# their own: code that runs inside `malloc` must be optimised, and must not be instrumented.
set(flags -std=c++20 -O2 -fPIC -fno-plt -fvisibility=hidden -fno-builtin -fsized-deallocation
  -Wall -Wextra $<$<BOOL:${RHIZOME_WERROR}>:-Werror>)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
set(objects)
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  add_custom_command(OUTPUT ${name}.o
    COMMAND "${RHIZOME_CLANG}" ${flags} -I "${PROJECT_SOURCE_DIR}" -MD -MF ${name}.d
            -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o ${name}.o
    DEPENDS "${source}" DEPFILE ${name}.d COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND objects "${CMAKE_CURRENT_BINARY_DIR}/${name}.o")
endforeach()
add_custom_target(rhizome_interposer DEPENDS ${objects})
set(interposer_objects ${objects} PARENT_SCOPE)

# Never built: it lists the sources in compile_commands.json, for editors and the linter.
add_library(rhizome_interposer_sources OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(rhizome_interposer_sources PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(rhizome_interposer_sources PRIVATE -fno-builtin -fsized-deallocation)
set_target_properties(rhizome_interposer_sources PROPERTIES UNITY_BUILD OFF)
