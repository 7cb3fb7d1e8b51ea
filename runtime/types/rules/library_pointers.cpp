// Rules for pointers to error categories and memory resources, and for the standard's own resources.
//
// Of a standard category or resource, only the vtable pointer goes to a device. One of the user's is an object like any
// other.
#include <dlfcn.h>

#include "runtime/support/heap_blocks.hpp"
#include "runtime/types/library_objects.hpp"
#include "runtime/types/rules/rules.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime {
namespace {

/// Takes only the object of the pointer's own type, and so needs no table for its dynamic class.
Region asExactObject(Region pointee) {
  pointee.ownership = Ownership::View;
  return pointee;
}

/// The executable or shared library whose variables include `address`; null if there is none.
const void* libraryOf(Address address) {
  thread_local std::pair<Address, const void*> last;
  if (Dl_info found{}; last.first != address)
    last = {address, dladdr(hostBytes(address), &found) != 0 ? found.dli_fbase : nullptr};
  return last.second;
}

std::optional<std::uint64_t> indexOfStandardCategory(Address address) {
  const std::array categories = standardCategories();
  const auto* const found = std::ranges::find(categories, address);
  return found == categories.end() ? std::nullopt : std::optional(found - categories.begin());
}

/// Categories are compared by address, so a copy on the host points to the same one, if that is a variable.
class CategoryRule final : public Rule {
 public:
  CategoryRule(const Plans& plans, const Plan& category)
      : Rule(Traits{.shape = Shape::Category, .needsRestoring = true}), plans_(plans), category_(category) {}

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    const Region category{.address = memory.read(at), .plan = &category_, .ownership = Ownership::Pointee};
    if (category.address == 0 || (plans_.isWhole() && describeForRestoring(at))) return;
    if (indexOfStandardCategory(memory.onHost(category.address)))
      return tracer.reach(asBookkeeping(asExactObject(category)));
    tracer.reach(category);
  }

  [[nodiscard]] std::uint64_t selection(const Memory& memory, Address at) const override {
    const Address category = memory.read(at);
    return libraryOf(category) ? category : 0;
  }

  /// A standard category is described by the complement of its index, and the user's by its class and its distance from
  /// the vtable of that.
  [[nodiscard]] std::optional<std::uint64_t> describeForRestoring(Address at) const override {
    const Address category = Memory().read(at);
    if (const std::optional<std::uint64_t> index = indexOfStandardCategory(category)) return ~*index;
    const void* const library = libraryOf(category);
    const format::TypeId type =
        library ? plans_.module().symbols().typeWithVtable(Memory().read(category)) : format::none;
    if (type == format::none) return std::nullopt;
    const Address vtable = vtableOf(type);
    if (Dl_info found{}; dladdr(hostBytes(vtable), &found) == 0 || found.dli_fbase != library)
      throw CopyError("its category is a variable of another shared library than the category's class");
    return std::uint64_t{type} << 32 | static_cast<std::uint32_t>(category - vtable);
  }

  void restore(Address at, std::uint64_t description, CopyResource& /*resource*/) const override {
    if (~description < standardCategories().size()) return store(hostBytes(at), standardCategories()[~description]);
    if (const std::uint64_t type = description >> 32; type < plans_.module().catalog().types.size())
      store(hostBytes(at), vtableOf(type) + static_cast<std::int32_t>(description));
  }

 private:
  [[nodiscard]] Address vtableOf(format::TypeId type) const {
    return addressOf(plans_.module().address(plans_.module().catalog().types[type].vtable));
  }

  const Plans& plans_;
  const Plan& category_;
};

/// Containers are equal whatever their resources. In a copy on the host, a `CopyResource` replaces the standard's.
class ResourcePointerRule final : public Rule {
 public:
  ResourcePointerRule(const Plans& plans, const Plan& resource, Shape shape)
      : Rule(Traits{.shape = shape, .needsRestoring = true}),
        plans_(plans),
        resource_(resource),
        isToBase_(resource.type->libraryName == "std::pmr::memory_resource") {}

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    const Region resource{.address = memory.read(at), .plan = &resource_, .ownership = Ownership::Pointee};
    if (resource.address == 0 || plans_.isOwnedOnly()) return;
    if (!isStandardResource(memory.onHost(resource.address))) return tracer.reach(resource);
    if (!plans_.isWhole() || !isToBase_) tracer.reach(asBookkeeping(asExactObject(resource)));
  }

  [[nodiscard]] std::optional<std::uint64_t> describeForRestoring(Address at) const override {
    const Address resource = Memory().read(at);
    // An unused pointer may dangle.
    Address vtable = 0;
    if (!isToBase_ || !peek(resource, std::as_writable_bytes(std::span(&vtable, 1))) || !isStandardResource(resource))
      return std::nullopt;
    if (resource == addressOf(std::pmr::null_memory_resource())) return null;
    return isNewDeleteResource(resource) ? newDelete : other;
  }

  void restore(Address at, std::uint64_t description, CopyResource& resource) const override {
    std::pmr::memory_resource* const lasting =
        description == null ? std::pmr::null_memory_resource() : std::pmr::new_delete_resource();
    store<std::pmr::memory_resource*>(hostBytes(at), description == other ? &resource : lasting);
  }

 private:
  enum Description : std::uint8_t { newDelete, null, other };

  const Plans& plans_;
  const Plan& resource_;
  bool isToBase_;
};

/// A copy on the host is a new resource. It takes its memory from the copy's, and so needs no destructor.
class StandardResourceRule final : public Rule {
 public:
  StandardResourceRule(const Plans& plans, std::string_view name)
      : Rule(Traits{.shape = Shape::Reference, .needsRestoring = true}), plans_(plans), name_(name) {}

  void trace(const Memory& memory, Address at, Tracer& /*tracer*/) const override {
    if (plans_.isOwnedOnly() || memory.read(at) == 0) return;
    const Address vtable = memory.hostVtable(memory.read(at));
    if (!isStandardResource(addressOf(&vtable)))
      throw CopyError(
          "it is a standard memory resource that a kernel made, or a base of another class; make it on the host, and "
          "derive from std::pmr::memory_resource");
  }

  void restore(Address at, std::uint64_t /*description*/, CopyResource& resource) const override {
    if (name_ == "std::pmr::monotonic_buffer_resource") {
      new (hostBytes(at)) std::pmr::monotonic_buffer_resource(&resource);
    } else if (name_ == "std::pmr::unsynchronized_pool_resource") {
      new (hostBytes(at)) std::pmr::unsynchronized_pool_resource(&resource);
    } else {
      // A real one would hold a key for thread-specific data for ever. This one is empty, and acts as `new` and
      // `delete`.
      std::memset(hostBytes(at), 0, sizeof(std::pmr::synchronized_pool_resource));
      store(hostBytes(at), Memory().read(addressOf(std::pmr::new_delete_resource())));
    }
  }

 private:
  const Plans& plans_;
  std::string_view name_;
};

}  // namespace

void describeCategoryPointer(PlanBuilder& builder) {
  builder.addPointer(builder.self());
  if (builder.plans().isOwnedOnly()) return;
  builder.setRule(std::make_unique<CategoryRule>(builder.plans(), builder.planOf(builder.type().element)));
}

void describeResourcePointer(PlanBuilder& builder) {
  builder.addPointer(builder.self());
  const Shape shape = builder.type().kind == format::Kind::Reference ? Shape::Reference : Shape::Pointer;
  builder.setRule(
      std::make_unique<ResourcePointerRule>(builder.plans(), builder.planOf(builder.type().element), shape));
}

void describeStandardResource(PlanBuilder& builder) {
  if (!builder.plans().isWhole()) builder.addWord(0, Word::Kind::Vtable);
  builder.addSlot(std::make_unique<StandardResourceRule>(builder.plans(), builder.type().libraryName));
  builder.setOpaque();
}

}  // namespace rhizome::runtime
