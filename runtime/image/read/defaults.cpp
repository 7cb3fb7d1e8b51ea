// A class whose constructor the translator has made is constructed by that. Any other is built from its members.
#include "runtime/image/read/defaults.hpp"

#include "runtime/image/read/decoder.hpp"

namespace rhizome::runtime::image {
namespace {

using Initializer = format::Initializer::Kind;

Initializer initializerOf(const CodecMember& member) {
  return member.field ? member.field->initializer.kind : Initializer::None;
}

bool hasConstructor(const HostTypes& types, const Codec& type) {
  const bool isCompleteClass = type.type && type.index == type.typeId && type.type->kind != format::Kind::Pointer;
  return isCompleteClass && (type.kind == Kind::Record || type.kind == Kind::Union) &&
         types.module().address(type.type->lifetime);
}

bool canValueInitialize(const HostTypes& types, const Codec& type) {
  if (hasConstructor(types, type)) return true;
  const auto canInitialize = [&](const CodecMember& member) {
    const Initializer initializer = initializerOf(member);
    return initializer == Initializer::None ? canValueInitialize(types, *member.type)
                                            : initializer < Initializer::Computed;
  };
  switch (type.kind) {
    case Kind::Opaque: return type.type->kind == format::Kind::Unsupported;  // A `long double` is 0.
    case Kind::Array: return canValueInitialize(types, *type.element);
    case Kind::Choice: return type.variety == Variety::Optional || canValueInitialize(types, *type.members[0].type);
    case Kind::View: return type.stored->count == 0;
    case Kind::Union:
    case Kind::Record:
      if (type.lacksVtable || (type.type->hasOwnConstructor && type.isMatchedByName &&
                               type.stored->family != "std::pmr::polymorphic_allocator"))
        return false;
      break;
    default: break;
  }
  return (!type.needsObject || type.variety == Variety::ResourcePointer) &&
         std::ranges::all_of(type.members, canInitialize);
}

}  // namespace

std::string whyNoDefault(const HostTypes& types, const CodecMember& member) {
  const Initializer initializer = initializerOf(member);
  if (initializer == Initializer::Unknown)
    return "its default initializer holds an address, or depends on the arguments of a template whose constructors are "
           "never used";
  const bool isConstant = initializer != Initializer::None && initializer != Initializer::Computed;
  return isConstant || canValueInitialize(types, *member.type)
             ? ""
             : "has no constant default initializer, and a '" + member.type->stored->name +
                   "' cannot be value-initialized";
}

void Decoder::initializeMember(const Codec& owner, const CodecMember& member, Address at) {
  const Codec& type = *member.type;
  const Initializer initializer = initializerOf(member);
  if (initializer == Initializer::None || initializer == Initializer::Computed) {
    if (member.bitWidth == 0) valueInitialize(type, at, {&owner, &member});
    return;
  }
  const std::string& data = member.field->initializer.data;
  const auto* const bytes = reinterpret_cast<const std::byte*>(data.data());
  if (initializer == Initializer::Function) return graph_.types.names().assign(type, at, data, graph_.resource);
  if (initializer == Initializer::Bytes && member.bitWidth != 0) {
    Bits bits = 0;
    std::memcpy(&bits, bytes, data.size());
    return storeBitField(member, at, bits);
  }
  if (initializer == Initializer::Bytes) return copyBytes(hostBytes(at), bytes, data.size());
  initializeText(owner, type, at, {bytes, data.size() - format::terminatorBytes});
}

/// The literal lives as long as the program's tables.
void Decoder::initializeText(const Codec& owner, const Codec& type, Address at, std::span<const std::byte> literal) {
  if (type.kind == Kind::Choice || type.kind == Kind::Record) {
    initializeText(owner, *type.members[0].type, at + type.members[0].offset, literal);
    return type.kind == Kind::Record ? finishRecord(type, at) : store(hostBytes(at + type.tag.offset), true);
  }
  const std::uint64_t length = type.element ? literal.size() / type.element->size : 0;
  if (type.kind == Kind::String) {
    for (const CodecMember& inner : type.members) initializeMember(owner, inner, at + inner.offset);
    BlockSupply supply = supplyFor(type, at, {});
    makeString(type, at, literal.data(), length, supply);
    return;
  }
  store(hostBytes(at + type.stateAt), addressOf(literal.data()));
  if (type.kind == Kind::View) store(hostBytes(at + type.tag.offset), length);
}

/// The memory is zero already.
void Decoder::valueInitialize(const Codec& type, Address at, const AddedMember& added) {
  if (hasConstructor(graph_.types, type)) return built_.constructions.push_back({at, type.typeId, added});
  switch (type.kind) {
    case Kind::Array:
      for (std::uint64_t index = 0; index < type.stored->count; ++index)
        valueInitialize(*type.element, at + index * type.element->size, added);
      return;
    case Kind::Choice:
      if (type.variety == Variety::Variant) valueInitialize(*type.members[0].type, at, added);
      return;
    case Kind::Name:
      return graph_.types.names().assign(type, at, type.needsObject ? "new_delete_resource" : "", graph_.resource);
    default: break;
  }
  for (const CodecMember& member : type.members)
    if (type.kind != Kind::Union || initializerOf(member) != Initializer::None)
      initializeMember(type, member, at + member.offset);
  if (type.kind == Kind::Record) finishRecord(type, at);
  if (type.kind == Kind::String || (type.kind == Kind::Sequence && !type.stored->isNullable)) makeEmpty(type, at);
}

}  // namespace rhizome::runtime::image
