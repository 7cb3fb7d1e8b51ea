# Whole programs that know nothing of Rhizome. Each `main` runs on the device, and must print what it prints on the host.
# They share one executable, in which each has a namespace, so that the standard's headers are compiled once.
file(GLOB programs CONFIGURE_DEPENDS programs/*.cpp)
add_executable(textbook_programs runner.cpp)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  file(STRINGS "${program}" includes REGEX "^#include")
  list(JOIN includes "\n" includes)
  string(APPEND headers "${includes}\n")
  string(APPEND sources "namespace ${name} {\n#include \"${program}\"\n}\n")
  string(APPEND entries " ENTRY(${name})")
  add_test(NAME Textbook.${name}
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/both_sides.py" $<TARGET_FILE:textbook_programs> ${name})
endforeach()
file(CONFIGURE OUTPUT programs.hpp CONTENT "${headers}${sources}#define EACH_PROGRAM(ENTRY)${entries}\n" @ONLY)
target_include_directories(textbook_programs PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(textbook_programs PRIVATE ${unoptimised})
rhizome_add_kernels(textbook_programs)
