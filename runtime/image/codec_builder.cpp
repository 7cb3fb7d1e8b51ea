// Numbers, pointers and classes. The standard library's own are in library_codecs.cpp.
#include "runtime/image/codec_builder.hpp"

#include <set>

#include "format/console.hpp"
#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime::image {
namespace {

using Role = format::Field::Role;

/// Its arguments may change as its members may, so that a `pair<int, int>` can become a `pair<int, long>`.
bool isWrapper(std::string_view libraryName) {
  static const std::set<std::string_view> wrappers{"std::pair",
                                                   "std::tuple",
                                                   "std::atomic",
                                                   "std::complex",
                                                   "std::stack",
                                                   "std::queue",
                                                   "std::priority_queue",
                                                   "std::reverse_iterator",
                                                   "std::reference_wrapper",
                                                   "__gnu_cxx::__normal_iterator"};
  return wrappers.contains(libraryName);
}

bool neverHoldsNull(std::string_view libraryName) {
  static const std::set<std::string_view> names{"std::reference_wrapper", "std::pmr::polymorphic_allocator",
                                                "std::error_code", "std::error_condition"};
  return names.contains(libraryName);
}

/// An anonymous union is known by its first member.
std::string nameOfMember(std::span<const format::Type> types, const format::Field& field) {
  const format::Type& type = types[field.type];
  if (field.role != Role::Member) return type.lastingName;
  return field.name.empty() && !type.fields.empty() ? nameOfMember(types, type.fields.front()) : field.name;
}

}  // namespace

void CodecBuilder::Draft::set(Kind kind, Variety variety) const {
  stored.kind = codec.kind = kind;
  codec.variety = variety;
}

void CodecBuilder::Draft::setElement(const Codec& element) const {
  codec.element = &element;
  stored.element = element.index;
}

void CodecBuilder::Draft::addMember(std::string name, const Codec& type, std::uint64_t offset) const {
  stored.members.push_back({std::move(name), type.index, offset});
  codec.members.push_back({.type = &type, .offset = offset});
}

void CodecBuilder::buildAll() {
  for (format::TypeId id = 0; id < types_.size(); ++id) {
    Codec& codec = host_.codecs_[id];
    codec.typeId = id;
    codec.type = &types_[id];
    codec.plan = &host_.plans_.of(id);
    codec.alignment = codec.type->alignment;
  }
  for (format::TypeId id = 0; id < types_.size(); ++id) {
    const Draft draft = draftOf(host_.codecs_[id]);
    try {
      if (!draft.codec.plan->isRefused) build(draft);
    } catch (const CopyError&) {
      draft.set(Kind::Opaque);
      draft.codec.members.clear();
      draft.stored = {.name = draft.stored.name, .size = draft.stored.size};
    }
  }
  for (Codec& codec : host_.codecs_)
    for (std::size_t index = 0; index < codec.members.size(); ++index)
      codec.members[index].stored = &codec.stored->members[index];
}

CodecBuilder::Draft CodecBuilder::draftOf(Codec& codec) const {
  return {codec, host_.stored_[codec.index], Member(types_, codec.typeId)};
}

CodecBuilder::Draft CodecBuilder::variantOf(format::TypeId id) {
  Codec& codec = host_.add({.name = types_[id].lastingName, .size = types_[id].size});
  codec.typeId = id;
  codec.type = &types_[id];
  codec.plan = &host_.plans_.of(id);
  codec.alignment = codec.type->alignment;
  return draftOf(codec);
}

const Codec& CodecBuilder::number(Kind kind, const char* name, std::uint64_t size) {
  const Codec*& known = numbers_[name];
  if (!known) known = &host_.add({.kind = kind, .name = name, .size = size});
  return *known;
}

void CodecBuilder::build(const Draft& draft) {
  const format::Type& type = draft.self.type();
  draft.stored.family = type.libraryName;
  switch (type.kind) {
    case format::Kind::Bool: return draft.set(Kind::Bool);
    case format::Kind::Float: return draft.set(Kind::Float);
    case format::Kind::Signed:
    case format::Kind::Unsigned: return buildNumber(draft);
    case format::Kind::Array:
      draft.stored.count = type.count;
      draft.setElement(codecOf(type.element));
      return draft.set(Kind::Array);
    case format::Kind::Record:
      if (type.libraryName.empty() || !buildLibraryClass(draft)) buildRecord(draft, /*isComplete=*/true);
      return;
    case format::Kind::Union: buildRecord(draft, /*isComplete=*/true); return draft.set(Kind::Union);
    case format::Kind::Pointer:
    case format::Kind::Reference: return buildPointer(draft);
    case format::Kind::FunctionPointer:
      draft.stored.family = "function";
      draft.stored.detail = type.signature;
      draft.codec.needsObject = !type.key.starts_with('P');
      return draft.set(Kind::Name, Variety::FunctionPointer);
    case format::Kind::MemberFunctionPointer:
      draft.stored.family = "method";
      draft.codec.isMatchedByName = true;
      return draft.set(Kind::Name, Variety::MethodPointer);
    case format::Kind::Unsupported: return;
  }
}

void CodecBuilder::buildNumber(const Draft& draft) {
  const format::Type& type = draft.self.type();
  draft.codec.isMatchedByName = type.isEnum || type.isDataMemberPointer;
  if (type.isDataMemberPointer) {
    draft.stored.family = "member";
    return draft.set(Kind::Name, Variety::DataMemberPointer);
  }
  draft.set(type.kind == format::Kind::Signed ? Kind::Signed : Kind::Unsigned);
  if (type.isEnum) draft.stored.family = "enum";
  for (const format::NamedValue& value : type.namedValues)
    draft.stored.enumerators.push_back({value.name, value.value});
}

void CodecBuilder::buildPointer(const Draft& draft) {
  const format::Type& type = draft.self.type();
  draft.codec.needsObject = type.kind == format::Kind::Reference;
  draft.codec.pointsToConst = type.elementIsConst;
  draft.stored.family = draft.codec.needsObject ? "reference" : "pointer";
  draft.set(Kind::Pointer);
  if (type.element == format::none) return;
  const format::Type& pointee = types_[type.element];
  if (pointee.key == format::ostreamKey || pointee.key == format::fileKey) {
    draft.stored.detail = pointee.key == format::fileKey ? "FILE" : "std::ostream";
    return draft.set(Kind::Name, Variety::Stream);
  }
  draft.setElement(codecOf(type.element));
  if (pointee.libraryName == "std::error_category") draft.set(Kind::Name, Variety::Category);
  if (pointee.libraryName == "std::pmr::memory_resource") draft.set(Kind::Name, Variety::ResourcePointer);
}

void CodecBuilder::buildRecord(const Draft& draft, bool isComplete) {
  const format::Type& type = draft.self.type();
  draft.set(Kind::Record);
  draft.stored.family = type.libraryName;
  draft.codec.isMatchedByName = !isWrapper(type.libraryName);
  if (type.libraryName == "std::priority_queue" && ruleFor(types_[type.arguments[1].type].libraryName))
    draft.set(Kind::Record, Variety::Heap);
  draft.codec.keys.function = reinterpret_cast<format::KeyFunction*>(host_.module().address(type.keys));
  addFields(draft, type, 0, isComplete);
  if (!isComplete) return;
  addBases(draft.codec, type, 0, /*isComplete=*/true);
  addVtable(draft);
}

/// The members of an anonymous structure, and of the helpers that a library class derives from, count as its own.
void CodecBuilder::addFields(const Draft& draft, const format::Type& type, std::uint64_t offset, bool isComplete) {
  for (const format::Field& field : type.fields) {
    const format::Type& inner = types_[field.type];
    const std::uint64_t at = offset + field.offset;
    const bool isBase = field.role != Role::Member;
    if (field.role == Role::VirtualBase && !isComplete) continue;
    if (field.isTransient) {
      if (field.bitWidth == 0) draft.codec.transients.emplace_back(at, field.type);
      continue;
    }
    const bool isOrdinary =
        inner.kind == format::Kind::Record && !host_.plans_.of(field.type).rule && !isNodeIterator(inner.libraryName);
    const bool isHelper = isBase && !type.libraryName.empty() && inner.libraryName.find("::_") != std::string::npos;
    if (isOrdinary && (isHelper || (!isBase && field.name.empty()))) {
      addFields(draft, inner, at, /*isComplete=*/false);
      continue;
    }
    const Codec* codec = &codecOf(field.type);
    if (isBase && inner.hasVtablePointer && !ruleFor(inner.libraryName) && isOrdinary) {
      if (!asBases_.contains(field.type)) {
        const Draft base = variantOf(field.type);
        asBases_[field.type] = &base.codec;
        buildRecord(base, /*isComplete=*/false);
      }
      codec = asBases_[field.type];
    } else if (inner.kind == format::Kind::Pointer && neverHoldsNull(type.libraryName)) {
      const Draft pointer = variantOf(field.type);
      buildPointer(pointer);
      pointer.codec.needsObject = true;
      codec = &pointer.codec;
    }
    const bool isInTuple = type.libraryName == "std::_Head_base";
    const std::string name = isInTuple ? std::to_string(type.arguments[0].value)
                             : isBase && !type.libraryName.empty() && !inner.libraryName.empty()
                                 ? inner.libraryName
                                 : nameOfMember(types_, field);
    draft.stored.members.push_back({name, codec->index, at, field.bitOffset, field.bitWidth, isBase && !isInTuple});
    draft.codec.members.push_back({nullptr, codec, at, field.bitOffset, field.bitWidth, &field});
  }
}

void CodecBuilder::addVtable(const Draft& draft) const {
  const format::Type& type = draft.self.type();
  const Address vtable = addressOf(host_.module().address(type.vtable));
  draft.codec.lacksVtable = type.hasVtablePointer && (vtable == 0 || type.vtablePointers.empty());
  for (const auto& [offset, addressPoint] : type.vtablePointers)
    draft.codec.vtablePointers.emplace_back(offset, vtable + addressPoint);
}

void CodecBuilder::addBases(Codec& codec, const format::Type& type, std::uint64_t offset, bool isComplete) const {
  for (const format::Field& field : type.fields) {
    if (field.role == Role::Member || (field.role == Role::VirtualBase && !isComplete)) continue;
    codec.bases.emplace_back(field.type, offset + field.offset);
    addBases(codec, types_[field.type], offset + field.offset, /*isComplete=*/false);
  }
}

}  // namespace rhizome::runtime::image
