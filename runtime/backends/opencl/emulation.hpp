// OpenCL C that goes before a kernel's own, in place of what its device lacks.
#pragma once

#include <string>

namespace rhizome::runtime::opencl {

/// Defines the 64-bit `atom_` functions with 32-bit locks, as C++ compilers do for objects that are too wide.
std::string longAtomicsSource();

}  // namespace rhizome::runtime::opencl
