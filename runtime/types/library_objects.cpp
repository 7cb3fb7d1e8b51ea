#include "runtime/types/library_objects.hpp"

#include <ios>
#include <system_error>

#include "rhizome/errors.hpp"

namespace rhizome::runtime {
namespace {

/// Where the vtable of `object` starts: at its offset to the top and its `type_info`.
Address vtableOf(const void* object) { return load(static_cast<const std::byte*>(object)) - 2 * sizeof(Address); }

template <class Resource>
Address vtableOfClass() {
  const Resource sample{};
  return vtableOf(&sample);
}

using NamedAddress = std::pair<std::string_view, Address>;

const std::array<NamedAddress, 6>& resourceVtables() {
  static const std::array<NamedAddress, 6> vtables{{
      {"NewDeleteResource", vtableOf(std::pmr::new_delete_resource())},
      {"NullResource", vtableOf(std::pmr::null_memory_resource())},
      {"HostMonotonicBuffer", vtableOfClass<std::pmr::monotonic_buffer_resource>()},
      {"HostUnsynchronizedPool", vtableOfClass<std::pmr::unsynchronized_pool_resource>()},
      {"HostSynchronizedPool", vtableOfClass<std::pmr::synchronized_pool_resource>()},
      {"HostCopyResource", vtableOfClass<CopyResource>()},
  }};
  return vtables;
}

}  // namespace

void* CopyResource::do_allocate(std::size_t size, std::size_t alignment) {
  const std::scoped_lock lock(mutex_);
  return blocks_.allocate(size, alignment);
}

bool isStandardResource(Address address) {
  return address != 0 &&
         std::ranges::count(resourceVtables(), vtableOf(hostBytes(address)), &NamedAddress::second) != 0;
}

bool isNewDeleteResource(Address address) { return address == addressOf(std::pmr::new_delete_resource()); }

std::array<Address, 3> standardCategories() {
  return {addressOf(&std::generic_category()), addressOf(&std::system_category()),
          addressOf(&std::iostream_category())};
}

std::optional<Address> hostCounterpartOf(std::string_view name) {
  // A kernel's own resources keep their chunks in another way than the host's.
  if (name == "vtable for std::pmr::monotonic_buffer_resource") return 0;
  if (name == "vtable for std::pmr::unsynchronized_pool_resource") return 0;
  constexpr std::string_view scope = "rhizome::device::";
  if (!name.starts_with(scope) && !name.starts_with("vtable for rhizome::device::")) return std::nullopt;
  name.remove_prefix(name.find(scope) + scope.size());
  if (name == "genericCategory") return addressOf(&std::generic_category());
  if (name == "systemCategory") return addressOf(&std::system_category());
  if (name == "iostreamCategory") return addressOf(&std::iostream_category());
  if (name == "GenericCategory") return vtableOf(&std::generic_category());
  if (name == "SystemCategory") return vtableOf(&std::system_category());
  if (name == "IostreamCategory") return vtableOf(&std::iostream_category());
  if (name == "newDeleteResource") return addressOf(std::pmr::new_delete_resource());
  if (name == "nullResource") return addressOf(std::pmr::null_memory_resource());
  const auto* const resource = std::ranges::find(resourceVtables(), name, &NamedAddress::first);
  return resource == resourceVtables().end() ? std::nullopt : std::optional(resource->second);
}

void requireUsualDefaultResource(std::string_view name) {
  if (name == "rhizome::device::usesDefaultResource" &&
      !isNewDeleteResource(addressOf(std::pmr::get_default_resource())))
    throw GraphError(
        "cannot copy the default memory resource: the kernel asks for it, and set_default_resource has changed it; "
        "give each container that the kernel makes or copies its resource");
}

}  // namespace rhizome::runtime
