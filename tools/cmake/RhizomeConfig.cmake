# find_package(Rhizome) gives the library Rhizome::runtime and the function rhizome_add_kernels.
cmake_policy(VERSION 3.25)

include("${CMAKE_CURRENT_LIST_DIR}/RhizomeTargets.cmake")
get_target_property(_rhizome_translator Rhizome::translate LOCATION)
set_target_properties(Rhizome::translate PROPERTIES RHIZOME_PATH "${_rhizome_translator}")
unset(_rhizome_translator)
include("${CMAKE_CURRENT_LIST_DIR}/RhizomeKernels.cmake")
