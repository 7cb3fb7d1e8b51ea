// The ICD loader passes over a driver that does not load, and says nothing.
#pragma once

#include <set>
#include <string>

namespace rhizome::runtime::opencl {

/// Where the loader will look. Call it before the loader starts, since Khronos's cuts OCL_ICD_FILENAMES short.
std::set<std::string> driverLibraries();

/// Names each that cannot be loaded, with the reason. Call it afterwards, so that the loader chooses the order.
void warnOfUnloadable(const std::set<std::string>& libraries);

}  // namespace rhizome::runtime::opencl
