# `cpack` in the build folder makes a .deb for the system that it runs on, and another of Rhizome::mpi.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME rhizome)
set(CPACK_PACKAGE_CONTACT "The Rhizome project")
set(CPACK_PACKAGE_DESCRIPTION
  "A translator from C++20 to OpenCL C, and a runtime that copies object graphs to a device and back.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_CORE_PACKAGE_NAME rhizome)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# What dpkg-shlibdeps misses: Clang's own headers, LLVM in its private folder, and a compiler to stand in front of.
set(CPACK_DEBIAN_CORE_PACKAGE_DEPENDS
  "libclang-common-${LLVM_VERSION_MAJOR}-dev, libllvm${LLVM_VERSION_MAJOR}, g++ (>= 4:12) | clang-${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_CORE_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, cmake (>= 3.25)")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "rhizome (= ${PROJECT_VERSION}), libopenmpi-dev")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${PROJECT_BINARY_DIR}/runtime")
include(CPack)
