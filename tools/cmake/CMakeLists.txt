# What `cmake --install` installs, and rhizome_add_kernels for this build and for those that embed it.
include(CMakePackageConfigHelpers)
include(RhizomeKernels.cmake)

add_executable(Rhizome::translate ALIAS rhizome-translate)
set_target_properties(rhizome-translate PROPERTIES EXPORT_NAME translate INSTALL_RPATH_USE_LINK_PATH ON
  RHIZOME_PATH "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/rhizome-translate")
file(RELATIVE_PATH lib_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(rhizome-devices rhizome-image PROPERTIES INSTALL_RPATH "$ORIGIN/${lib_from_bin}")

# The translator looks for the headers beside its own folder, here as in an installed copy.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/runtime/include/rhizome" "${PROJECT_BINARY_DIR}/include/rhizome" SYMBOLIC)

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/Rhizome")
install(TARGETS rhizome_runtime rhizome-translate EXPORT RhizomeTargets)
install(TARGETS rhizome-devices rhizome-image)
# All that must be built before `cmake --install`, for a build of less than everything.
add_custom_target(rhizome_installable)
add_dependencies(rhizome_installable rhizome_runtime rhizome-translate rhizome-devices rhizome-image)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/runtime/include/rhizome" TYPE INCLUDE PATTERN mpi.hpp EXCLUDE)
install(EXPORT RhizomeTargets NAMESPACE Rhizome:: DESTINATION "${package}")
write_basic_package_version_file(RhizomeConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES RhizomeConfig.cmake RhizomeKernels.cmake "${CMAKE_CURRENT_BINARY_DIR}/RhizomeConfigVersion.cmake"
  DESTINATION "${package}")
if(RHIZOME_MPI)
  install(TARGETS rhizome_mpi EXPORT RhizomeMpiTargets COMPONENT mpi)
  add_dependencies(rhizome_installable rhizome_mpi)
  install(FILES "${PROJECT_SOURCE_DIR}/runtime/include/rhizome/mpi.hpp"
    DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/rhizome" COMPONENT mpi)
  install(EXPORT RhizomeMpiTargets NAMESPACE Rhizome:: DESTINATION "${package}" COMPONENT mpi)
endif()

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
  OUTPUT_VARIABLE prefix_from_pkgconfig)
configure_file(rhizome.pc.in rhizome.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/rhizome.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES "${PROJECT_SOURCE_DIR}/README.md" DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/rhizome")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/rhizome")
