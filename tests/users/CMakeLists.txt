# Rhizome as someone else's project meets it, from an installed copy that has been moved.
set(prefix "${CMAKE_CURRENT_BINARY_DIR}/moved")
add_test(NAME Users.Install COMMAND sh -ec [[rm -rf installed moved; "$0" --install "$1" --prefix installed; mv installed moved]]
  "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}")
set_tests_properties(Users.Install PROPERTIES FIXTURES_SETUP installed)

set(run Python3::Interpreter -B -m unittest)
set(tests
  packages_test.FindPackage packages_test.Makefile packages_test.DebianPackage packages_test.Refusals
  packages_test.Configurations sources_test.Sources insight_test.Insight images_test.Images manual_test.Manual)
if(RHIZOME_MPI)
  list(APPEND tests mpi_test.Mpi)
endif()
foreach(test IN LISTS tests)
  string(REGEX REPLACE ".*\\." "Users." name ${test})
  add_test(NAME ${name} COMMAND ${run} ${test})
  list(APPEND names ${name})
endforeach()
add_slow_test(Users.FetchContent ${run} packages_test.FetchContent)
add_slow_test(Users.PairsOfSettings ${run} packages_test.PairsOfSettings)
set_tests_properties(${names} Users.FetchContent Users.PairsOfSettings PROPERTIES FIXTURES_REQUIRED installed
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" ENVIRONMENT "RHIZOME_PREFIX=${prefix};RHIZOME_BUILD=${PROJECT_BINARY_DIR}")

# images_test.py builds these itself. The library that is never built is for the linter.
add_library(image_programs OBJECT EXCLUDE_FROM_ALL images/writer.cpp images/reader.cpp)
set_target_properties(image_programs PROPERTIES UNITY_BUILD OFF)
target_link_libraries(image_programs PRIVATE Rhizome::runtime)
