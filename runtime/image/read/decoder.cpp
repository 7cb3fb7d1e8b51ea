// Every kind of value but containers. An object's memory is cleared before it is decoded.
#include "runtime/image/read/decoder.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <climits>

#include "runtime/support/parallel.hpp"

namespace rhizome::runtime::image {
namespace {

using Bits = unsigned __int128;

/// An error that names its member already.
class MemberError : public FormatError {
 public:
  using FormatError::FormatError;
};

/// What the low `width` bits mean.
Bits extended(Bits bits, unsigned width, bool isSigned) {
  const unsigned unused = sizeof(Bits) * CHAR_BIT - width;
  return isSigned ? static_cast<Bits>(static_cast<__int128>(bits << unused) >> unused) : bits << unused >> unused;
}

Bits widenedFloat(Bits bits, std::uint64_t from, std::uint64_t to) {
  const float single = from == 2 ? std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits))
                                 : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return to == sizeof(float) ? Bits{std::bit_cast<std::uint32_t>(single)}
                             : Bits{std::bit_cast<std::uint64_t>(double{single})};
}

/// A value without a name may be a set of flags.
std::uint64_t renumbered(const Codec& type, std::uint64_t value) {
  const auto& table = *type.renumbering;
  const auto find = [&](std::uint64_t old) {
    const auto found = std::ranges::lower_bound(table, old, {}, [](const auto& entry) { return entry.first; });
    return found != table.end() && found->first == old ? &found->second : nullptr;
  };
  const auto convert = [&](std::uint64_t old) {
    if (const auto* const now = find(old); now && *now) return **now;
    const auto named = std::ranges::find(type.stored->enumerators, old, &Enumerator::value);
    throw FormatError(named != type.stored->enumerators.end()
                          ? fmt::format("'{}' no longer has the enumerator '{}'", type.stored->name, named->name)
                          : fmt::format("'{}' has changed, and {} is none of its values", type.stored->name,
                                        static_cast<std::int64_t>(value)));
  };
  if (find(value)) return convert(value);
  std::uint64_t flags = 0;
  for (std::uint64_t rest = value; rest != 0; rest &= rest - 1) flags |= convert(rest & -rest);
  return flags;
}

}  // namespace

Decoder::Decoder(GraphUnderConstruction& graph, std::size_t part)
    : graph_(graph), part_(graph.input.parts()[part]), built_(graph.parts[part]), in_(part_.values), skipper_(part_) {}

void Decoder::readPart() {
  const PartKind kind = part_.stored.kind;
  if (kind == PartKind::Blocks) {
    part_.regions.reserve(part_.stored.count);
    built_.looseBlocks.reserve(part_.stored.count);
  }
  for (std::uint64_t index = 0; kind <= PartKind::SharedObjects && index < part_.stored.count; ++index) {
    owner_ = part_.firstObject + index;
    kind == PartKind::Blocks ? block() : sharedObject(graph_.sharedObjects()[owner_]);
  }
  for (const Slice& next : part_.slices) {
    const Codec& type = *next.elements.type;
    owner_ = next.elements.owner;
    if (kind == PartKind::Deferred)
      type.isSkipped ? skipper_.slice(next) : slice(next);
    else
      type.isSkipped ? skipper_.contents(type, nullptr) : contents(type, next.elements.at);
  }
}

void Decoder::elements(const Elements& elements, bool isDeferred) {
  isDeferred ? part_.deferred.push_back(elements) : slice({elements, 0, elements.count});
}

void Decoder::slice(const Slice& slice) {
  const auto& [elements, first, count] = slice;
  const Codec& type = *elements.type;
  if (type.isDense && elements.isContiguous())
    return copyBytes(hostBytes(elements[first]), in_.take(count, type.size), count * type.size);
  Nodes* const nodes = elements.nodes;
  for (std::uint64_t index = first; index < first + count; ++index) {
    if (nodes && nodes->addresses[index] == 0)
      nodes->addresses[index] = allocate(elements.container->nodes.size, elements.container->nodes.alignment);
    const Address at = elements[index];
    if (!type.isDense) clearBytes(hostBytes(at), type.size);
    value(type, at);
    if (nodes && !nodes->hashes.empty()) nodes->hashes[index] = in_.get<std::uint64_t>();
  }
}

void Decoder::value(const Codec& type, Address at) {
  if (type.isDense) return copyBytes(hostBytes(at), in_.take(type.size), type.size);
  if (type.isSkipped) return skipper_.value(type, nullptr);
  const PartInput::Nested nested(part_);
  switch (type.kind) {
    case Kind::Bool: return store<std::uint8_t>(hostBytes(at), in_.numberBelow(2, "a bool is neither true nor false"));
    case Kind::Signed:
    case Kind::Unsigned:
    case Kind::Float: {
      const Bits bits = convertedNumber(type);
      std::memcpy(hostBytes(at), &bits, type.size);
      return;
    }
    case Kind::Array:
      if (type.stored->count == 0) in_.take(1);
      for (std::uint64_t index = 0; index < type.stored->count; ++index)
        value(*type.element, at + index * type.element->size);
      return;
    case Kind::Record: return record(type, at);
    case Kind::Choice: return choice(type, at);
    case Kind::String:
    case Kind::Bits:
    case Kind::Sequence:
      if (!type.steps.empty()) members(type, at);
      return contents(type, at);
    case Kind::Box: return box(type, at);
    case Kind::Shared: return share(type, at);
    case Kind::Pointer:
    case Kind::View: return pointer(type, at);
    case Kind::Name: return name(type, at);
    default:
      throw FormatError("it holds a '" + type.stored->name + "', which this program does not define or cannot copy");
  }
}

Bits Decoder::convertedNumber(const Codec& type) {
  const StoredType& stored = *type.stored;
  Bits bits = 0;
  std::memcpy(&bits, in_.take(stored.size), stored.size);
  if (type.kind == Kind::Float) return stored.size == type.size ? bits : widenedFloat(bits, stored.size, type.size);
  const bool isSigned = type.kind == Kind::Signed;
  bits = extended(bits, stored.size * CHAR_BIT, stored.kind == Kind::Signed);
  if (type.renumbering) bits = extended(renumbered(type, bits), 64, isSigned);
  if (bits != extended(bits, type.size * CHAR_BIT, isSigned))
    throw FormatError("a '" + stored.name + "' has a value that no longer fits");
  return bits;
}

void Decoder::members(const Codec& type, Address at) {
  for (const auto& [offset, bytes, member] : type.steps) {
    if (!member) {
      copyBytes(hostBytes(at + offset), in_.take(bytes), bytes);
      continue;
    }
    try {
      member->bitWidth != 0 ? bitField(*member, at + offset) : value(*member->type, at + offset);
    } catch (const MemberError&) {
      throw;
    } catch (const FormatError& error) {
      if (!type.stored->family.empty()) throw;
      throw MemberError(
          fmt::format("in member '{}' of '{}', {}", member->stored->name, type.stored->name, error.what()));
    }
  }
}

void Decoder::bitField(const CodecMember& member, Address at) {
  const Codec& type = *member.type;
  Bits bits = 0;
  value(type, addressOf(&bits));
  const bool isSigned = type.kind == Kind::Signed;
  require(extended(bits, type.size * CHAR_BIT, isSigned) == extended(bits, member.bitWidth, isSigned),
          "a value does not fit in its bit-field");
  storeBitField(member, at, bits);
}

void Decoder::storeBitField(const CodecMember& member, Address at, Bits bits) {
  for (unsigned bit = 0; bit < member.bitWidth; ++bit) {
    const unsigned to = member.bitOffset + bit;
    *hostBytes(at + to / CHAR_BIT) |= static_cast<std::byte>((bits >> bit & 1) << to % CHAR_BIT);
  }
}

void Decoder::record(const Codec& type, Address at) {
  type.steps.empty() ? static_cast<void>(in_.take(1)) : members(type, at);
  if (!type.hasExtras) return;
  for (const CodecMember& member : type.added) initializeMember(type, member, at + member.offset);
  finishRecord(type, at);
}

void Decoder::finishRecord(const Codec& type, Address at) {
  if (type.lacksVtable)
    throw FormatError("it holds a '" + type.stored->name + "', which is abstract or has no vtable in this program");
  for (const auto& [offset, vtable] : type.vtablePointers) store(hostBytes(at + offset), vtable);
  for (const auto& [offset, transient] : type.transients) built_.constructions.push_back({at + offset, transient});
  if (type.type->hasUsersDestructor) built_.destructibles.emplace_back(at, type.typeId);
  if (type.variety == Variety::RecursiveLock)
    store<pthread_mutex_t>(hostBytes(at), PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP);
  if (type.variety == Variety::Resource) type.plan->slots.front().rule->restore(at, 0, graph_.resource);
  if (type.variety == Variety::Heap) built_.unordered.push_back({.at = at, .container = &type});
  if (type.variety == Variety::Path) built_.paths.emplace_back(at, &type);
}

void Decoder::choice(const Codec& type, Address at) {
  const std::uint64_t tag = in_.numberBelow(type.members.size() + 1, "a variant has no such alternative");
  if (type.variety == Variety::Variant && tag == 0) {
    require(type.mayBeValueless, "a variant has no value");
    ++part_.irregularCount;
  }
  const std::uint64_t index = type.variety == Variety::Optional ? tag : tag - 1;
  std::memcpy(hostBytes(at + type.tag.offset), &index, type.tag.size);
  if (tag == 0) return;
  part_.addRegion({.type = type.members[tag - 1].type, .at = at, .owner = owner_});
  value(*type.members[tag - 1].type, at);
}

void Decoder::box(const Codec& type, Address at) {
  std::uint64_t header = in_.number();
  if (header == 0) return;
  const Codec* object = type.element;
  std::uint64_t ordinal = 0;
  if (header >> 1 != 1) {
    object = &typeAt((header >> 1) - 2);
    header = in_.number();
    ordinal = header >> 1;
  }
  require(object != nullptr, "a value has an unknown type");
  if (object->isSkipped) throw FormatError(object->error);
  part_.claim(1, object->leastBytes, header % 2 != 0);

  const Address storage = at + type.stateAt;
  Elements held{.type = object, .at = storage, .owner = owner_};
  if (type.element) {
    const std::optional<std::uint64_t> offset = object->offsetOfBase(type.element->typeId, ordinal);
    if (!offset || (object->typeId != type.element->typeId && !type.element->type->hasVtablePointer))
      throw FormatError(
          fmt::format("it holds a '{}', which is no '{}'", object->stored->name, type.element->stored->name));
    held.at = allocate(object->size, object->alignment);
    store(hostBytes(storage), held.at + *offset);
  } else {
    const auto known =
        std::ranges::find(type.heldTypes, object->typeId, [](const HeldType& one) { return one.type->typeId; });
    if (known == type.heldTypes.end())
      throw FormatError(fmt::format("it holds a '{}', which this program never puts in a '{}'", object->stored->name,
                                    type.stored->name));
    store(hostBytes(at + type.tag.offset), known->manager);
    if (type.variety == Variety::Function) store(hostBytes(at + type.tag.offset + sizeof(Address)), known->invoker);
    if (!known->isInline) store(hostBytes(storage), held.at = allocate(object->size, object->alignment));
    // A `std::function` is empty rather than hold a null pointer.
    const bool isPointer = type.variety == Variety::Function && object->kind == Kind::Name;
    require(!isPointer || (header % 2 == 0 && in_.remaining() != 0 && ByteReader(in_).get() != 0),
            "a function is null");
  }
  part_.addRegion(held);
  elements(held, header % 2 != 0);
}

void Decoder::share(const Codec& type, Address at) {
  const auto word = in_.get<std::uint32_t>();
  if (word == 0) return;
  store(hostBytes(at), UnlinkedShare{&type, word, owner_});
  built_.shares.push_back(at);
  if (static_cast<Share>(word % 4) == Share::Alias) part_.pointers.push_back({&type, at, 1, owner_});
}

void Decoder::pointer(const Codec& type, Address at) {
  const std::uint64_t count = in_.number();
  if (type.kind == Kind::Pointer)
    require(count == 1 || (count == 0 && !type.needsObject), "a reference is null");
  else if (type.tag.size == 0)
    require(count == type.stored->count, "a span has the wrong length");
  else
    store(hostBytes(at + type.tag.offset), count);
  if (count != 0) part_.pointers.push_back({&type, at + type.stateAt, count, owner_});
}

void Decoder::name(const Codec& type, Address at) {
  const std::string_view text = in_.text();
  if (text == nameOfPlace && type.element) return part_.pointers.push_back({&type, at, 1, owner_});
  graph_.types.names().assign(type, at, text, graph_.resource);
}

}  // namespace rhizome::runtime::image
