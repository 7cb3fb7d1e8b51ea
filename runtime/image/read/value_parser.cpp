#include "runtime/image/read/value_parser.hpp"

#include <climits>

#include "runtime/support/thread_pool.hpp"

namespace rhizome::runtime::image {
namespace {

Value* valueAt(Address address) { return reinterpret_cast<Value*>(hostBytes(address)); }

/// Gives `parent` that many children. Null if it is null itself.
Value* childrenOf(Value* parent, std::uint64_t count) {
  if (!parent) return nullptr;
  parent->children.resize(count);
  return parent->children.data();
}

Value* asRun(Value* run, const Codec& type, std::uint64_t count) {
  if (run) *run = {.type = type.stored, .number = count, .isRun = true};
  return run;
}

bool hasHashes(const Elements& elements) {
  return elements.container && elements.container->stored->hashes != StoredHashes::None;
}

/// Those are kept in runs, since there may be very many.
bool areBareNumbers(const Elements& elements) { return elements.type->stored->isNumber() && !hasHashes(elements); }

}  // namespace

Values::~Values() {
  std::vector<std::vector<Value>> pending;
  for (std::vector<Value> next = std::move(*this);; next = std::move(pending.back()), pending.pop_back()) {
    for (Value& value : next)
      if (!value.children.empty()) pending.push_back(std::move(value.children));
    if (pending.empty()) break;
  }
}

const Codec& ValueParser::typeAt(std::uint64_t index) const {
  return part_.image.skipping(part_.stored.types[part_.checkedType(index)]);
}

void ValueParser::bytes(std::uint64_t count, std::uint64_t size, Value* result) {
  const std::byte* const first = in_.take(count, size);
  if (result) result->bytes = {first, count * size};
}

void ValueParser::value(const Codec& type, Value* result) {
  const PartInput::Nested nested(part_);
  const StoredType& stored = *type.stored;
  Value unwanted;
  Value& noted = result ? *result : unwanted;
  noted.type = &stored;
  switch (stored.kind) {
    case Kind::Bool:
    case Kind::Signed:
    case Kind::Unsigned:
    case Kind::Float:
    case Kind::Union: return bytes(1, stored.size, result);
    case Kind::Array:
      if (stored.count == 0) in_.take(1);
      require(stored.count <= in_.remaining(), "it ends within a value");
      noted.number = stored.count;
      return slice({{type.element, addressOf(result), stored.count}, 0, stored.count});
    case Kind::Record:
      if (type.members.empty()) in_.take(1);
      return members(type, result);
    case Kind::Choice:
      noted.number = in_.numberBelow(type.members.size() + 1, "a variant has no such alternative");
      if (noted.number == 0) return;
      part_.addRegion({type.members[noted.number - 1].type, addressOf(result)});
      return value(*type.members[noted.number - 1].type, childrenOf(result, 1));
    case Kind::String:
    case Kind::Bits:
    case Kind::Sequence: members(type, nullptr); return contents(type, result);
    case Kind::Box: return box(type, result);
    case Kind::Shared:
      noted.number = in_.get<std::uint32_t>();
      if (static_cast<Share>(noted.number % 4) == Share::Alias) pointer(type, result);
      return;
    case Kind::Pointer:
    case Kind::View:
      noted.number = in_.number();
      if (noted.number != 0) pointer(type, result);
      return;
    case Kind::Name: {
      const std::string_view name = in_.text();
      noted.bytes = std::as_bytes(std::span(name));
      if (name == nameOfPlace) pointer(type, result);
      return;
    }
    case Kind::Opaque: rejectAsDamaged("it has a value of a type that no image can hold");
  }
}

void ValueParser::pointer(const Codec& type, Value* result) { part_.pointers.push_back({&type, addressOf(result)}); }

void ValueParser::members(const Codec& type, Value* result) {
  if (result) result->children.reserve(std::min<std::uint64_t>(type.members.size(), in_.remaining()));
  require(type.members.size() <= in_.remaining(), "it ends within a value");
  for (const CodecMember& member : type.members)
    value(*member.type, result ? &result->children.emplace_back() : nullptr);
}

void ValueParser::contents(const Codec& type, Value* result) {
  const StoredType& stored = *type.stored;
  if (stored.hasAllocator && part_.readSources().isPostponed)
    return part_.postponed.push_back({&type, addressOf(result)});
  const std::uint64_t header = in_.number();
  if (result) result->number = header;
  if (stored.kind != Kind::Sequence) {
    part_.addRegion({type.element, addressOf(result)});
    return stored.kind == Kind::Bits ? bytes(header / CHAR_BIT + (header % CHAR_BIT != 0 ? 1 : 0), 1, result)
                                     : bytes(header, type.element->stored->size, result);
  }
  if (stored.isNullable && header >> 1 == 0) return;
  const std::uint64_t count = (header >> 1) - (stored.isNullable ? 1 : 0);
  elements({type.element, addressOf(result), count, &type}, header % 2 != 0, type.element);
}

void ValueParser::box(const Codec& type, Value* result) {
  std::uint64_t header = in_.number();
  if (header == 0) return;
  const Codec* object = type.element;
  if (header >> 1 != 1) {
    object = &typeAt((header >> 1) - 2);
    header = in_.number();
  }
  require(object != nullptr, "a value has an unknown type");
  elements({object, addressOf(result)}, header % 2 != 0, object);
}

void ValueParser::elements(const Elements& elements, bool isDeferred, const Codec* regionType) {
  part_.claim(elements.count, 1, isDeferred);
  if (regionType) part_.addRegion({regionType, elements.at, elements.count});
  isDeferred ? part_.deferred.push_back(elements) : slice({elements, 0, elements.count});
}

void ValueParser::slice(const Slice& slice) {
  const auto& [elements, first, count] = slice;
  Value* const parent = valueAt(elements.at);
  if (areBareNumbers(elements))
    return bytes(count, elements.type->stored->size,
                 parent ? &parent->children.emplace_back(Value{elements.type->stored}) : nullptr);
  Value* const children = childrenOf(parent, elements.count);
  for (std::uint64_t index = first; index < first + count; ++index) {
    value(*elements.type, children ? children + index : nullptr);
    if (hasHashes(elements)) in_.take(sizeof(std::uint64_t));
  }
}

void ValueParser::block(const StoredBlock& header, Value* result, const Codec* blamed) {
  Value* const runs = childrenOf(result, header.runs.size());
  const auto runAt = [&](std::size_t index) { return runs ? runs + index : nullptr; };
  for (std::size_t index = 0; index < header.runs.size(); ++index) {
    const Codec& type = typeAt(header.runs[index].type);
    part_.regions.push_back({blamed ? blamed : &type, addressOf(asRun(runAt(index), type, header.runs[index].count))});
  }
  for (std::size_t index = 0; index < header.runs.size(); ++index) {
    const auto [type, count, kind] = header.runs[index];
    if (kind == RunKind::Stale) bytes(count, typeAt(type).stored->size, runAt(index));
    if (kind == RunKind::Objects || kind == RunKind::Deferred)
      elements({&typeAt(type), addressOf(runAt(index)), count}, kind == RunKind::Deferred, nullptr);
  }
}

void ValueParser::sharedObject(std::uint64_t header, Value* result, const Codec* blamed) {
  const auto kind = static_cast<SharedKind>(header % 4);
  if (kind == SharedKind::Expired) return;
  const Codec& type = typeAt(header >> 2);
  if (kind == SharedKind::ControlBlock) BlockSource::read(in_);
  const std::uint64_t length = kind == SharedKind::Array ? in_.number() : 2;
  Value* const run = asRun(childrenOf(result, 1), type, length >> 1);
  elements({&type, addressOf(run), length >> 1}, length % 2 != 0, blamed ? blamed : &type);
}

ValueTree::ValueTree(std::span<const std::byte> bytes) : input_(bytes), objects_(input_.objectCount()) {
  const SerialScope serial;  // Several parts may add to one value.
  input_.readParts([&](std::size_t index) {
    PartInput& part = input_.parts()[index];
    ValueParser parser(part);
    const PartKind kind = part.stored.kind;
    for (std::uint64_t object = 0; kind <= PartKind::SharedObjects && object < part.stored.count; ++object) {
      Value* const result = &objects_[part.firstObject + object];
      kind == PartKind::Blocks ? parser.block(part.readBlockHeader(), result)
                               : parser.sharedObject(part.values.number(), result);
    }
    for (const Slice& slice : part.slices)
      kind == PartKind::Deferred ? parser.slice(slice)
                                 : parser.contents(*slice.elements.type, valueAt(slice.elements.at));
  });
  for (const PartInput& part : input_.parts()) {
    ByteReader places(part.stored.places);
    for (const PointerLink& link : part.pointers)
      if (const Place place = Place::read(places); link.at != 0) valueAt(link.at)->place = place;
  }
}

const Value& ValueTree::region(std::uint64_t number) const {
  // The members of a container, such as its allocator, are not kept.
  static const Value unkept;
  const Address at = input_.region(number).at;
  return at == 0 ? unkept : *valueAt(at);
}

}  // namespace rhizome::runtime::image
