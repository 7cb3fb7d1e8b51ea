# find_package(Rhizome) gives the library Rhizome::runtime and the function rhizome_add_kernels. It also gives
# Rhizome::mpi, if the component mpi is installed.
cmake_policy(VERSION 3.25)

include("${CMAKE_CURRENT_LIST_DIR}/RhizomeTargets.cmake")
get_target_property(_rhizome_translator Rhizome::translate LOCATION)
set_target_properties(Rhizome::translate PROPERTIES RHIZOME_PATH "${_rhizome_translator}")
unset(_rhizome_translator)
include("${CMAKE_CURRENT_LIST_DIR}/RhizomeKernels.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/RhizomeMpiTargets.cmake" OPTIONAL)

foreach(_rhizome_component IN LISTS Rhizome_FIND_COMPONENTS)
  if(TARGET Rhizome::${_rhizome_component})
    set(Rhizome_${_rhizome_component}_FOUND TRUE)
  elseif(Rhizome_FIND_REQUIRED_${_rhizome_component})
    set(Rhizome_FOUND FALSE)
    set(Rhizome_NOT_FOUND_MESSAGE "It has no component '${_rhizome_component}'. For mpi, build it with -DRHIZOME_MPI=ON.")
  endif()
endforeach()
unset(_rhizome_component)
