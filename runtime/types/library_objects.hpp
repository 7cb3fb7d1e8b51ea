// The objects of libstdc++.so that the user's objects point to: error categories and memory resources. No type table
// describes their classes, so the device library has its own for each.
#pragma once

#include <array>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <string_view>

#include "runtime/support/address.hpp"

namespace rhizome::runtime {

/// Takes the place of the standard's arenas and pools in a copy of a graph on the host, and ends with that copy.
class CopyResource final : public std::pmr::memory_resource {
 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override;
  void do_deallocate(void* /*block*/, std::size_t /*size*/, std::size_t /*alignment*/) override {}
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::mutex mutex_;
  std::pmr::monotonic_buffer_resource blocks_{std::pmr::new_delete_resource()};
};

/// Whether the host has one of the standard's own resources at `address`, which may be 0. A derived class is not one.
bool isStandardResource(Address address);
bool isNewDeleteResource(Address address);
/// The generic, the system and the iostream category.
std::array<Address, 3> standardCategories();

/// The host's object or vtable that a static of the device library stands for, by its `format::Static::name`. It is 0
/// for one that only has the name of the host's. Nothing for any other static.
std::optional<Address> hostCounterpartOf(std::string_view name);

/// Throws `GraphError` if this static shows that a kernel asks for the default resource, and the host has changed that.
void requireUsualDefaultResource(std::string_view name);

}  // namespace rhizome::runtime
