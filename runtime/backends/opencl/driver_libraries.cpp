// Looks for drivers where the ICD loader does, and loads again those that are not in the process.
#include "runtime/backends/opencl/driver_libraries.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "runtime/support/environment.hpp"
#include "runtime/support/log.hpp"

namespace rhizome::runtime::opencl {
namespace {

namespace fs = std::filesystem;

std::string libraryNamedIn(const fs::path& icdFile) {
  std::string library;
  std::getline(std::ifstream(icdFile), library);
  return library;
}

/// OCL_ICD_VENDORS may name a folder of ICD files, one such file, or a library.
std::set<std::string> vendorLibraries() {
  const fs::path usualFolder = environmentVariable("OPENCL_VENDOR_PATH").value_or("/etc/OpenCL/vendors");
  const fs::path chosen = environmentVariable("OCL_ICD_VENDORS").value_or(usualFolder);
  std::error_code error;
  if (chosen.extension() == ".icd")
    return {libraryNamedIn(fs::exists(usualFolder / chosen, error) ? usualFolder / chosen : chosen)};
  if (chosen.filename().string().find(".so") != std::string::npos) return {chosen};
  std::set<std::string> libraries;
  for (const fs::directory_entry& entry : fs::directory_iterator(chosen, error))
    if (entry.path().extension() == ".icd") libraries.insert(libraryNamedIn(entry));
  return libraries;
}

}  // namespace

std::set<std::string> driverLibraries() {
  std::set<std::string> libraries = vendorLibraries();
  std::istringstream named(environmentVariable("OCL_ICD_FILENAMES").value_or(""));
  for (std::string library; std::getline(named, library, ':');) libraries.insert(library);
  return libraries;
}

void warnOfUnloadable(const std::set<std::string>& libraries) {
  for (const std::string& library : libraries) {
    if (library.empty()) continue;
    void* const driver = dlopen(library.c_str(), RTLD_LAZY);  // It is not closed, since drivers do not expect that.
    if (driver && dlsym(driver, "clGetExtensionFunctionAddress")) continue;
    const std::string_view reason = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread.
    const bool needsNewer =
        !driver && (reason.find("undefined symbol") != reason.npos || reason.find(": version ") != reason.npos);
    logger().warn(
        "skipping the OpenCL driver {}, which does not load: {}{}", library, reason,
        needsNewer ? "; if the driver has a newer copy of a library that the program uses, name that copy in LD_PRELOAD"
                   : "");
  }
}

}  // namespace rhizome::runtime::opencl
