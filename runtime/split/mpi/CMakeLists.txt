# Rhizome::mpi, a library of its own so that the runtime needs no MPI.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(rhizome_mpi SHARED ${sources})
add_library(Rhizome::mpi ALIAS rhizome_mpi)
set_target_properties(rhizome_mpi PROPERTIES EXPORT_NAME mpi INSTALL_RPATH $ORIGIN
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# Its users must have the very MPI that it was built with, so they get that one's paths and need not search.
target_include_directories(rhizome_mpi SYSTEM PUBLIC ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(rhizome_mpi PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(rhizome_mpi PUBLIC rhizome_runtime ${MPI_C_LIBRARIES}
  PRIVATE "$<BUILD_INTERFACE:rhizome_format>" "$<BUILD_INTERFACE:spdlog::spdlog>")
