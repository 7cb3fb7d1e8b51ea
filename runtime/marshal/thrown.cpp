#include "runtime/marshal/thrown.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <map>
#include <mutex>

#include "runtime/traverse/teardown.hpp"
#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime {
namespace {

/// In `std::logic_error` and `std::runtime_error`, after the vtable pointer: on a device a C string, on the host a
/// string that only libstdc++ can build.
constexpr std::uint64_t messageOffset = sizeof(Address);

/// What a copied exception must give up when its last handler ends.
struct ExceptionResources {
  std::shared_ptr<const Module> module;
  OwnedObjects contents;
  std::vector<std::runtime_error> messages;  ///< They own the strings that the object points to.
};

/// The C++ runtime tells an exception's destructor only where the object is.
class ExceptionRegistry {
 public:
  static void add(void* object, std::unique_ptr<ExceptionResources> resources) {
    const std::scoped_lock lock(instance().mutex_);
    instance().resources_[object] = std::move(resources);
  }

  static void destroy(void* object) {
    std::unique_lock lock(instance().mutex_);
    const std::unique_ptr<ExceptionResources> resources = std::move(instance().resources_.extract(object).mapped());
    lock.unlock();
    tearDown(resources->module->plans(nullptr).ownedOnly(), Memory(), resources->contents);
  }

 private:
  static ExceptionRegistry& instance() {
    static auto* const registry = new ExceptionRegistry;
    return *registry;
  }

  std::mutex mutex_;
  std::map<void*, std::unique_ptr<ExceptionResources>> resources_;
};

class ExceptionCopier final : private Memory {
 public:
  ExceptionCopier(const DeviceView& device, Address end)
      : device_(device), ownedOnly_(device.plans().ownedOnly()), end_(end) {
    resources_->module = ownedOnly_.module().shared_from_this();
  }

  std::exception_ptr copy(Address object) {
    const format::Static& typeInfo = typeInfoOf(object);
    std::string name = boost::core::demangle(typeInfo.name.c_str());
    constexpr std::string_view prefix = "typeinfo for ";
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
    if (libraryException(name, "")) {
      const bool hasMessage = name.ends_with("_error") || name == "std::invalid_argument" ||
                              name == "std::out_of_range" || name == "std::bad_variant_access" ||
                              name.starts_with("std::ios_base::failure");
      return libraryException(name, hasMessage ? messageAt(object + messageOffset) : "");
    }
    try {
      auto* const hostType = static_cast<std::type_info*>(ownedOnly_.module().address(typeInfo.symbol));
      if (typeInfo.thrownType == format::none || !hostType) throw CopyError("the host's code never throws one");
      return copyObject({.address = object, .plan = &ownedOnly_.of(typeInfo.thrownType)}, hostType);
    } catch (const std::runtime_error& error) {
      throw CopyError("a '" + name + "' was thrown, which cannot come to the host: " + error.what());
    }
  }

 private:
  /// A block that the exception owns or points to.
  struct Copy {
    std::uint64_t size;
    Address host;
  };

  [[nodiscard]] const format::Static& typeInfoOf(Address object) const {
    const Address address = read<format::ThrownHeader>(object - sizeof(format::ThrownHeader)).typeInfo;
    const std::vector<format::Static>& statics = ownedOnly_.module().catalog().statics;
    const auto found = std::ranges::lower_bound(statics, address, {}, &format::Static::address);
    if (found == statics.end() || found->address != address)
      throw CopyError("an exception of no known type was thrown");
    return *found;
  }

  [[nodiscard]] std::string messageAt(Address word) const {
    const Address text = read(word);
    const KernelBlock* block = device_.kernelBlockAt(text);
    return readText(device_.cache().source(), text, block ? block->address + block->size : end_);
  }

  /// The host keeps its own control blocks, and what they own.
  [[nodiscard]] bool admit(Region& region) const override {
    return (region.ownership != Ownership::Shared || device_.kernelBlockAt(region.address)) && device_.admit(region);
  }
  [[nodiscard]] const std::byte* at(Address address, std::uint64_t size) const override {
    return device_.at(address, size);
  }
  [[nodiscard]] Address hostVtable(Address value) const override { return device_.hostVtable(value); }
  [[nodiscard]] Address hostFunction(Address value) const override { return device_.hostFunction(value); }
  [[nodiscard]] std::optional<std::uint64_t> arrayLength(Address address, const Plan& element) const override {
    return device_.arrayLength(address, element);
  }

  std::exception_ptr copyObject(const Region& root, std::type_info* type) {
    const Traversal found = traverse(ownedOnly_, *this, {&root, 1}, Follow::OwnersAndViews);
    std::unique_ptr<void, decltype(&abi::__cxa_free_exception)> object(abi::__cxa_allocate_exception(root.size()),
                                                                       abi::__cxa_free_exception);
    fill(root.address, {root.size(), addressOf(object.get())});
    Blocks owned;
    for (const Region& region : found.regions) {
      const std::uint64_t size = region.limit() - region.address;
      if (region.isBlock()) fill(region.address, {size, owned.allocate(size, region.blockForm())});
    }
    for (const Region& region : found.regions)
      if (region.ownership != Ownership::UnusedView) translate(region);
    recount(found);
    resources_->contents.objects.push_back({.address = addressOf(object.get()), .plan = root.plan});
    ExceptionRegistry::add(object.get(), std::move(resources_));
    owned.release();
    try {
      abi::__cxa_throw(object.release(), type, ExceptionRegistry::destroy);
    } catch (...) {
      return std::current_exception();
    }
  }

  void fill(Address device, const Copy& copy) {
    device_.cache().source().downloadInto(device, {hostBytes(copy.host), copy.size});
    copies_[device] = copy;
  }

  /// 0 if nothing was copied from there.
  [[nodiscard]] Address copyOf(Address value, Address anchor) const {
    const auto after = copies_.upper_bound(anchor);
    if (after == copies_.begin()) return 0;
    const auto& [device, copy] = *std::prev(after);
    return anchor - device <= copy.size ? copy.host + (value - device) : 0;
  }

  void translate(const Region& region) {
    if (region.plan->isPlain() || region.count == 0) return;
    std::byte* const copy = hostBytes(copyOf(region.address, region.address));
    forEachWord(region, at(region.address, region.size()),
                [&](std::uint64_t offset, Word::Kind kind, Address value, Address anchor) {
                  if (value != 0) store(copy + offset, hostValue(kind, value, anchor));
                });
    // The traversal has passed over a target that cannot be copied. Tracing it again throws the reason.
    forEachSlot(region, [&](const Rule& rule, Address slot) {
      if (rule.shape() == Rule::Shape::Holder) std::ignore = Contents(rule, *this, slot);
    });
    for (std::uint64_t offset = 0; offset < region.size(); offset += region.plan->size)
      buildMessages(*region.plan, region.address + offset, copy + offset);
  }

  Address hostValue(Word::Kind kind, Address value, Address anchor) {
    if (kind != Word::Kind::Object) {
      if (const Address host = device_.toHost(kind, value, anchor)) return host;
      throw CopyError("it points to a class or a function that the host's program lacks");
    }
    const KernelBlock* block = device_.kernelBlockAt(anchor);
    if (block && copyOf(value, anchor) == 0)
      fill(block->address, {block->size, resources_->contents.blocks.allocate(block->size, block->form)});
    const Address copy = copyOf(value, anchor);
    return copy != 0 ? copy : device_.toHost(kind, value, anchor);
  }

  void buildMessages(const Plan& plan, Address device, std::byte* copy) {
    if (!plan.isOpaque) return;
    if (plan.type->libraryName == "std::__cow_string") {
      const std::runtime_error& owner = resources_->messages.emplace_back(messageAt(device));
      return store(copy, Memory().read(addressOf(&owner) + messageOffset));
    }
    if (plan.isRefused) throw CopyError("it holds a '" + plan.type->name + "'");
    for (const Subobject& part : plan.parts)
      for (std::uint64_t offset = part.offset; offset < part.offset + part.size(); offset += part.plan->size)
        buildMessages(*part.plan, device + offset, copy + offset);
  }

  /// A copied control block has no other owners, and one of the host's gains some.
  void recount(const Traversal& found) {
    for (const Region& region : found.regions)
      if (region.ownership == Ownership::Shared) countsAt(copyOf(region.address, region.address)) = {};
    for (const auto& [onDevice, counts] : countShares(found.shares)) {
      const Address block = hostValue(Word::Kind::Object, onDevice, onDevice);
      if (adjustCounts(block, counts).strong == 0 && counts.strong > 0) adjustCounts(block, {0, 1});
    }
  }

  const DeviceView& device_;
  const Plans& ownedOnly_;
  Address end_;
  std::unique_ptr<ExceptionResources> resources_ = std::make_unique<ExceptionResources>();
  std::map<Address, Copy> copies_;
};

}  // namespace

std::string readText(BufferSource& buffer, Address address, Address end) {
  constexpr std::uint64_t longest = 1 << 20;
  if (address == 0 || address >= end) return {};
  std::string text(std::min(longest, end - address), '\0');
  buffer.downloadInto(address, std::as_writable_bytes(std::span(text)));
  return text.substr(0, text.find('\0'));
}

std::exception_ptr copyException(const DeviceView& device, Address object, Address end) {
  return ExceptionCopier(device, end).copy(object);
}

}  // namespace rhizome::runtime
