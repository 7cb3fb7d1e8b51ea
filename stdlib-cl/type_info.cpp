// `dynamic_cast`, and the search for a base class that `catch` needs.
#include "stdlib-cl/type_info.hpp"

namespace rhizome::device {

// Only the addresses of these vtables matter. A type_info points 16 bytes into the one for its kind.
using KindTable = const void* [3];
extern const KindTable oneBaseKind asm("_ZTVN10__cxxabiv120__si_class_type_infoE") = {};
extern const KindTable manyBasesKind asm("_ZTVN10__cxxabiv121__vmi_class_type_infoE") = {};
extern const KindTable pointerKind asm("_ZTVN10__cxxabiv119__pointer_type_infoE") = {};

namespace {

struct OneBaseTypeInfo : TypeInfo {
  const TypeInfo* base;
};

struct Base {
  const TypeInfo* type;
  std::int64_t offsetAndFlags;

  bool isVirtual() const { return offsetAndFlags & 1; }
  bool isPublic() const { return offsetAndFlags & 2; }
  /// Of the base in the object or, for a virtual one, of that offset in the vtable.
  std::int64_t offset() const { return offsetAndFlags >> 8; }
};

struct ManyBasesTypeInfo : TypeInfo {
  std::uint32_t flags;
  std::uint32_t baseCount;

  const Base& base(std::uint32_t index) const { return reinterpret_cast<const Base*>(this + 1)[index]; }
};

const std::byte* vtableOf(const void* object) { return *static_cast<const std::byte* const*>(object); }

template <class Entry>
Entry vtableEntry(const void* object, std::int64_t offset) {
  return *reinterpret_cast<const Entry*>(vtableOf(object) + offset);
}

/// Objects of one class that were found along some paths through a hierarchy.
struct Finds {
  std::byte* first = nullptr;
  bool isAmbiguous = false;
  bool isPublic = false;

  void add(std::byte* object, bool isPathPublic) {
    isAmbiguous |= first && first != object;
    first = object;
    isPublic |= isPathPublic;
  }
  std::byte* only() const { return isPublic && !isAmbiguous ? first : nullptr; }
};

struct Search {
  Finds targets;
  Finds targetsAroundSource;
  bool isSourcePublic = false;
};

/// One path from the whole object to a part of it.
struct Path {
  const TypeInfo* type;
  std::byte* object;
  std::byte* target;  ///< The object of the wanted class that the path has gone through.
  bool isPublic;
  bool isPublicFromTarget;
};

[[gnu::noinline]] Search search(Path whole, const TypeInfo* wanted, const TypeInfo* sourceType, const void* source) {
  constexpr unsigned mostPaths = 16;
  Search found;
  Path pending[mostPaths];
  pending[0] = whole;
  for (unsigned count = 1; count > 0;) {
    Path path = pending[--count];
    if (path.type == wanted) {
      found.targets.add(path.object, path.isPublic);
      path.target = path.object;
      path.isPublicFromTarget = true;
    }
    if (path.type == sourceType && path.object == source) {
      found.isSourcePublic |= path.isPublic;
      if (path.target) found.targetsAroundSource.add(path.target, path.isPublicFromTarget);
    }

    if (path.type->kind == &oneBaseKind[2]) {
      path.type = static_cast<const OneBaseTypeInfo*>(path.type)->base;
      pending[count++] = path;
    } else if (path.type->kind == &manyBasesKind[2]) {
      const auto& bases = *static_cast<const ManyBasesTypeInfo*>(path.type);
      if (count + bases.baseCount > mostPaths) rhizomeFault("a class has too many bases for a device to search");
      for (std::uint32_t index = 0; index < bases.baseCount; ++index) {
        const Base& base = bases.base(index);
        std::int64_t offset = base.offset();
        if (base.isVirtual()) offset = vtableOf(path.object) ? vtableEntry<std::int64_t>(path.object, offset) : 0;
        pending[count++] = {base.type, path.object + offset, path.target, path.isPublic && base.isPublic(),
                            path.isPublicFromTarget && base.isPublic()};
      }
    }
  }
  return found;
}

}  // namespace

bool isPointer(const TypeInfo* type) { return type->kind == &pointerKind[2]; }

bool convertToBase(const TypeInfo* type, const TypeInfo* wanted, std::byte*& object) {
  // A null pointer must convert like any other, so the unused start of the buffer stands in for its object.
  std::byte* whole = object ? object : reinterpret_cast<std::byte*>(format::headerAddress / 2);
  std::byte* base = search({type, whole, nullptr, true, false}, wanted, nullptr, nullptr).targets.only();
  if (base && object) object = base;
  return base != nullptr;
}

extern "C" void* __dynamic_cast(void* source, const TypeInfo* sourceType, const TypeInfo* wanted, std::ptrdiff_t) {
  constexpr std::int64_t offsetToTop = -16;
  constexpr std::int64_t dynamicType = -8;
  std::byte* whole = static_cast<std::byte*>(source) + vtableEntry<std::int64_t>(source, offsetToTop);
  const Search found = search({vtableEntry<const TypeInfo*>(source, dynamicType), whole, nullptr, true, false}, wanted,
                              sourceType, source);
  if (std::byte* derived = found.targetsAroundSource.only()) return derived;
  return found.isSourcePublic ? found.targets.only() : nullptr;
}

}  // namespace rhizome::device
