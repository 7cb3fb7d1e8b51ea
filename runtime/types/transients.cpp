#include "runtime/types/transients.hpp"

namespace rhizome::runtime {
namespace {

format::ManageLifetime* managerOf(const Module& module, format::TypeId type) {
  return reinterpret_cast<format::ManageLifetime*>(module.address(module.catalog().types[type].lifetime));
}

}  // namespace

bool constructTransient(const Module& module, format::TypeId type, Address at) {
  format::ManageLifetime* const manage = managerOf(module, type);
  // A `unique_ptr` has none if no translated file completes its class.
  return manage ? manage(hostBytes(at), /*constructs=*/true)
                : module.catalog().types[type].libraryName == "std::unique_ptr";
}

void destroyTransient(const Module& module, format::TypeId type, Address at) {
  if (format::ManageLifetime* const manage = managerOf(module, type)) manage(hostBytes(at), /*constructs=*/false);
  std::memset(hostBytes(at), 0, module.catalog().types[type].size);
}

}  // namespace rhizome::runtime
