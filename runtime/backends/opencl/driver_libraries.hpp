// The ICD loader passes over a driver that does not load, and says nothing.
#pragma once

namespace rhizome::runtime::opencl {

/// Names each installed driver that cannot be loaded, with the reason. Call it after the loader has listed the
/// platforms.
void warnOfUnloadableDrivers();

}  // namespace rhizome::runtime::opencl
