#include "runtime/types/rules/keys.hpp"

#include <algorithm>
#include <set>

namespace rhizome::runtime {
namespace {

using TypeTest = bool (*)(const format::Type&);

/// Whether the key, or a type that it is made of, `matches`. A container's own pointers do not count; its elements do.
bool anyTypeInKey(const PlanBuilder& builder, TypeTest matches, bool entersLibraryClasses = true) {
  std::set<format::TypeId> seen{format::none};
  for (std::vector<format::TypeId> pending{builder.self().argument(0).type}; !pending.empty();) {
    const format::TypeId id = pending.back();
    pending.pop_back();
    if (!seen.insert(id).second) continue;
    const format::Type& type = builder.types()[id];
    if (matches(type)) return true;
    pending.push_back(type.element);
    for (const format::TemplateArgument& argument : type.arguments) pending.push_back(argument.type);
    if (entersLibraryClasses ? !ruleFor(type.libraryName) : type.libraryName.empty())
      for (const format::Field& field : type.fields) pending.push_back(field.type);
  }
  return false;
}

bool isRawOrSmartPointer(const format::Type& type) {
  return type.kind == format::Kind::Pointer || type.kind == format::Kind::FunctionPointer ||
         type.libraryName.ends_with("_ptr");
}

bool holdsAddress(const format::Type& type) {
  const Describe describe = ruleFor(type.libraryName);
  return isRawOrSmartPointer(type) || type.kind == format::Kind::Reference || describe == describeSpan ||
         describe == describeStringView || describe == describeInitializerList;
}

/// libstdc++ hashes the bytes of the pointer to one, which the translator does not see as a use of an address.
bool isCategory(const format::Type& type) { return type.libraryName == "std::error_category"; }

/// Whether it is libstdc++'s definition. The user's specializations lack the base that has the argument types.
bool isStandardFunctor(const PlanBuilder& builder, const format::Type& functor) {
  if (functor.arguments.size() != 1) return false;
  const format::Type& argument = builder.types()[functor.arguments[0].type];
  const bool hasLibraryBase = !functor.fields.empty() && !builder.types()[functor.fields[0].type].libraryName.empty();
  return argument.name == "void" || (hasLibraryBase && functor.arguments[0].type == builder.self().argument(0).type);
}

/// Appends what the standard's `<` compares, in order. Returns false if `key` has anything else.
bool addKeyParts(const Member& key, std::vector<KeyPart>& parts) {
  using enum format::Kind;
  const format::Type& type = key.type();
  const std::string& name = type.libraryName;
  if (name == "std::shared_ptr") return addKeyParts(key["_M_ptr"], parts);
  if (name == "std::unique_ptr") return addKeyParts(key.tupleElement(0), parts);
  if (name == "std::pair") return addKeyParts(key["first"], parts) && addKeyParts(key["second"], parts);
  if (name == "std::tuple") {
    for (std::size_t index = 0; index < type.arguments.size(); ++index)
      if (!addKeyParts(key.tupleElement(index), parts)) return false;
    return true;
  }
  if (name == "std::basic_string" && key.argumentType(1).name == "std::char_traits<char>") {
    parts.push_back({Array, key["_M_p"].offset(), key["_M_string_length"].offset()});
    return true;
  }
  parts.push_back({type.kind, key.offset(), type.size});
  const bool isNumber = type.kind == Bool || type.kind == Signed || type.kind == Unsigned ||
                        (type.kind == Float && type.size >= sizeof(float));
  return type.kind == Pointer || (isNumber && type.size <= sizeof(std::uint64_t));
}

std::optional<KeyParts> partsOfKey(const PlanBuilder& builder, const format::Type& functor, Offset keyAt) {
  if (!isStandardFunctor(builder, functor)) return std::nullopt;
  const Member key(builder.types(), builder.self().argument(0).type, keyAt);
  const std::string& name = functor.libraryName;
  KeyParts found{.isDescending = name == "std::greater"};
  if (name == "std::owner_less") return addKeyParts(key["_M_pi"], found.parts) ? std::optional(found) : std::nullopt;
  if (!addKeyParts(key, found.parts)) return std::nullopt;
  const bool isPointer = key.type().kind == format::Kind::Pointer || key.type().libraryName.ends_with("_ptr");
  const bool isKnown = name == "std::less" || name == "std::greater" || (name == "std::hash" && isPointer);
  return isKnown ? std::optional(found) : std::nullopt;
}

}  // namespace

Rule::Traits Keys::traits(Shape shape, const NodeChain& chain, std::shared_ptr<const KeyOrder> order) const {
  return {.shape = shape,
          .chain = order ? std::nullopt : std::optional(chain),
          .breaksInImage = areAddresses && !order,
          .isKeyedByAddress = areAddresses,
          .keyOrder = std::move(order)};
}

Keys examineKeys(const PlanBuilder& builder, std::size_t functor, Offset keyAt) {
  if (builder.plans().isOwnedOnly()) return {};
  const format::Program* const program = builder.plans().program();
  const format::TypeId container = builder.self().typeId();
  const bool hashesCategory = builder.type().libraryName == "std::_Hashtable" && anyTypeInKey(builder, isCategory);
  const bool isInKernel =
      program && (hashesCategory || std::ranges::binary_search(program->addressKeyedTypes, container));
  const bool isInProgram = std::ranges::binary_search(builder.plans().module().catalog().addressKeyedTypes, container);

  Keys keys{.areAddresses = (isInKernel || isInProgram) && anyTypeInKey(builder, holdsAddress),
            .areSearched = isInKernel || !program,
            .parts = {}};
  if (keys.areAddresses) keys.parts = partsOfKey(builder, builder.self().argumentType(functor), keyAt);
  // A kernel that only walks through a tree may still count on its order, as `std::includes` does.
  const bool mayUseOrder = program && keys.areAddresses && builder.type().libraryName == "std::_Rb_tree" &&
                           anyTypeInKey(builder, isRawOrSmartPointer, /*entersLibraryClasses=*/false);
  keys.areRefused = (isInKernel || mayUseOrder) && !keys.parts;
  return keys;
}

}  // namespace rhizome::runtime
