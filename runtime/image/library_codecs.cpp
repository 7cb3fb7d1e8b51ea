// The codecs of the standard library's classes. An image holds their values, and nothing of how they are linked.
#include <set>

#include "runtime/image/codec_builder.hpp"
#include "runtime/types/allocators.hpp"
#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime::image {
namespace {

NodeLayout nodesOf(Variety container, const format::Type& value, bool cachesHash = false) {
  const std::uint64_t links = container == Variety::Tree   ? sizeof(TreeNode)
                              : container == Variety::List ? sizeof(ListNode)
                                                           : sizeof(Address);
  NodeLayout nodes{.container = container, .valueAt = alignUp(links, value.alignment)};
  nodes.alignment = std::max<std::uint32_t>(value.alignment, alignof(Address));
  const std::uint64_t end = alignUp(nodes.valueAt + value.size, alignof(std::size_t));
  nodes.hashAt = cachesHash ? end : 0;
  nodes.size = alignUp(end + (cachesHash ? sizeof(std::size_t) : 0), nodes.alignment);
  return nodes;
}

/// The user may specialize `std::less` or `std::hash` for a type of their own, and overload `<` for an enum.
NativeKey nativeKeyOf(const Member& container, std::size_t functor) {
  const format::Type& key = container.argumentType(0);
  const format::Type& called = container.argumentType(functor);
  static const std::set<std::string_view> standard{"std::less", "std::greater", "std::hash"};
  if (!standard.contains(called.libraryName) ||
      (called.arguments[0].type != container.argument(0).type && !called.name.ends_with("<void>")))
    return NativeKey::None;
  if (called.libraryName == "std::hash" && container.argumentType(4).libraryName != "std::equal_to")
    return NativeKey::None;
  if (key.name == "std::string") return NativeKey::String;
  const bool isInteger =
      key.kind == format::Kind::Bool || key.kind == format::Kind::Signed || key.kind == format::Kind::Unsigned;
  if (!isInteger || key.size > sizeof(std::uint64_t) || key.isDataMemberPointer) return NativeKey::None;
  const bool isStandardHash = called.libraryName == "std::hash" && !called.fields.empty();
  return !key.isEnum || isStandardHash ? NativeKey::Integer : NativeKey::None;
}

/// Without its arguments, which change when a key is widened.
std::string nameOfFunctor(const format::Type& functor) {
  return functor.libraryName.empty() ? functor.lastingName : functor.libraryName;
}

/// libstdc++ takes it that a variant of small, simple types always has a value.
bool mayLeaveVariantValueless(const format::Type& type) {
  static const std::set<std::string_view> exempt{"std::basic_string", "std::vector",     "std::shared_ptr",
                                                 "std::weak_ptr",     "std::unique_ptr", "std::function",
                                                 "std::any"};
  return !exempt.contains(type.libraryName) && (!type.hasTrivialDestructor || type.size > 256);
}

}  // namespace

Deleter deleterOf(const Member& owner, std::size_t argument) {
  const format::Type& deleter = owner.argumentType(argument);
  if (deleter.libraryName == "std::__sp_array_delete") return Deleter::Array;
  if (deleter.libraryName != "std::default_delete") return Deleter::Custom;
  return deleter.name.ends_with("[]>") ? Deleter::Array : Deleter::Object;
}

bool CodecBuilder::buildLibraryClass(const Draft& draft) {
  const Member& self = draft.self;
  const std::string& name = self.type().libraryName;
  const Describe rule = ruleFor(name);
  if (name == "std::array") {
    draft.stored.count = self.argument(1).value;
    draft.setElement(codecOf(self.argument(0).type));
    draft.set(Kind::Array);
  } else if (rule == describeOptional || rule == describeVariant) {
    buildChoice(draft);
  } else if (rule == describeVector) {
    const bool isBits = self.argumentType(0).name == "bool";
    buildArrayContainer(draft, isBits ? Kind::Bits : Kind::Sequence, isBits ? Variety::Plain : Variety::Vector,
                        "_M_start", 1);
    if (isBits) draft.setElement(codecOf(self["_M_start"]["_M_p"].type().element));
  } else if (rule == describeString) {
    buildArrayContainer(draft, Kind::String, Variety::Plain, "_M_p", 2);
  } else if (rule == describeDeque) {
    buildArrayContainer(draft, Kind::Sequence, Variety::Deque, "_M_map", 1);
  } else if (rule == describeValarray) {
    buildArrayContainer(draft, Kind::Sequence, Variety::Valarray, "_M_size", 0);
  } else if (rule == describeList) {
    buildList(draft, Variety::List, "_M_node");
  } else if (rule == describeForwardList) {
    buildList(draft, Variety::ForwardList, "_M_head");
  } else if (name.ends_with("map") || (name.ends_with("set") && name != "std::bitset")) {
    const bool isHashed = name.starts_with("std::unordered_");
    buildAssociation(draft, isHashed ? Variety::HashTable : Variety::Tree, self[isHashed ? "_M_h" : "_M_t"]);
  } else if (rule == describeUniquePointer) {
    buildUniquePointer(draft);
  } else if (rule == describeSharedPointer) {
    if (const format::TypeId pointee = self["_M_ptr"].type().element; pointee != format::none)
      draft.setElement(codecOf(pointee));
    draft.codec.pointsToConst = self["_M_ptr"].type().elementIsConst;
    draft.stored.detail = self.argumentType(0).name.ends_with(']') ? "[]" : "";
    draft.set(Kind::Shared, name == "std::weak_ptr" ? Variety::Weak : Variety::Plain);
  } else if (rule == describeFunction || rule == describeAny) {
    buildHolder(draft);
  } else if (rule == describeSpan) {
    buildView(draft, "_M_ptr", self.argument(1).value == std::dynamic_extent ? "_M_extent_value" : "");
  } else if (rule == describeStringView) {
    buildView(draft, "_M_str", "_M_len");
  } else if (rule == describeInitializerList) {
    buildView(draft, "_M_array", "_M_len");
  } else if (isNodeIterator(name)) {
    buildNodeIterator(draft);
  } else if (name == "std::_Deque_iterator") {
    draft.setElement(codecOf(self.argument(0).type));
    draft.set(Kind::Pointer, Variety::DequeIterator);
  } else if (rule == describeMutex || rule == describeSharedMutex || rule == describeConditionVariable) {
    draft.set(Kind::Record, name.starts_with("std::recursive_") ? Variety::RecursiveLock : Variety::Lock);
  } else if (rule == describeStandardResource) {
    draft.set(Kind::Record, Variety::Resource);
  } else if (name == "std::filesystem::path") {
    draft.addMember("text", codecOf(self["_M_pathname"].typeId()), self["_M_pathname"].offset());
    draft.codec.stateAt = self["_M_cmpts"].offset();
    draft.set(Kind::Record, Variety::Path);
  } else if (rule == describeInplaceControlBlock || rule == describeArrayControlBlock ||
             rule == describePointingControlBlock) {
    buildControlBlock(draft);
  } else if (rule) {
    throw CopyError("it is a part of a container");
  } else {
    return false;
  }
  return true;
}

void CodecBuilder::buildChoice(const Draft& draft) {
  const bool isOptional = draft.self.type().libraryName == "std::optional";
  const Member index = draft.self[isOptional ? "_M_engaged" : "_M_index"];
  draft.codec.tag = {index.offset(), index.type().size};
  for (const format::TemplateArgument& argument : draft.self.type().arguments) {
    draft.addMember(std::to_string(draft.codec.members.size()), codecOf(argument.type), 0);
    draft.codec.mayBeValueless = draft.codec.mayBeValueless || mayLeaveVariantValueless(types_[argument.type]);
  }
  draft.set(Kind::Choice, isOptional ? Variety::Optional : Variety::Variant);
}

void CodecBuilder::buildHolder(const Draft& draft) {
  const bool isFunction = draft.self.type().libraryName == "std::function";
  const Module& module = host_.module();
  draft.codec.stateAt = draft.self[isFunction ? "_M_functor" : "_M_storage"].offset();
  draft.codec.tag = {draft.self["_M_manager"].offset(), sizeof(Address)};
  draft.codec.isMatchedByName = true;
  for (const format::Target& target : module.catalog().targets) {
    if (target.holder != draft.codec.typeId || target.type == format::none) continue;
    const HeldType held{&codecOf(target.type), addressOf(module.address(target.manager)),
                        addressOf(module.address(target.invoker)), target.isInline};
    if (held.manager != 0 && (held.invoker != 0 || !isFunction)) draft.codec.heldTypes.push_back(held);
  }
  draft.set(Kind::Box, isFunction ? Variety::Function : Variety::Any);
}

/// Without a `length`, it is a span of fixed extent.
void CodecBuilder::buildView(const Draft& draft, std::string_view data, std::string_view length) {
  draft.codec.stateAt = draft.self[data].offset();
  draft.codec.pointsToConst = draft.self[data].type().elementIsConst;
  if (length.empty())
    draft.stored.count = draft.self.argument(1).value;
  else
    draft.codec.tag = {draft.self[length].offset(), sizeof(std::size_t)};
  draft.setElement(codecOf(draft.self.argument(0).type));
  draft.set(Kind::View);
}

/// With a deleter of the user's, its object is only borrowed.
void CodecBuilder::buildUniquePointer(const Draft& draft) {
  const Member pointer = draft.self.tupleElement(0);
  const Deleter deleter = deleterOf(draft.self, 1);
  if (deleter == Deleter::Custom) {
    draft.addMember("pointer", codecOf(pointer.typeId()), pointer.offset());
    addFunctor(draft, draft.self, 1, "deleter");
    return draft.set(Kind::Record);
  }
  if (pointer.type().element == format::none) throw CopyError("it owns a void");
  draft.codec.stateAt = pointer.offset();
  draft.setElement(codecOf(pointer.type().element));
  draft.stored.isNullable = deleter == Deleter::Array;
  deleter == Deleter::Array ? draft.set(Kind::Sequence, Variety::OwnedArray) : draft.set(Kind::Box);
}

void CodecBuilder::buildControlBlock(const Draft& draft) {
  const Member& self = draft.self;
  const std::string& name = self.type().libraryName;
  if (name == "std::_Sp_counted_ptr_inplace") {
    addAllocator(draft, self, 1);
    draft.addMember("object", codecOf(self.argument(0).type), self["_M_storage"].offset());
  } else if (name == "std::_Sp_counted_deleter") {
    addAllocator(draft, self, 2);
    addFunctor(draft, self, 1, "deleter");
    draft.addMember("pointer", codecOf(self["_M_ptr"].typeId()), self["_M_ptr"].offset());
  }
  draft.codec.isMatchedByName = true;
  addVtable(draft);
  draft.set(Kind::Record, Variety::ControlBlock);
}

void CodecBuilder::buildNodeIterator(const Draft& draft) {
  const format::Type& iterator = draft.self.type();
  const std::string& name = iterator.libraryName;
  const Variety container = name.starts_with("std::_List")      ? Variety::List
                            : name.starts_with("std::_Rb_tree") ? Variety::Tree
                            : name.starts_with("std::_Fwd")     ? Variety::ForwardList
                                                                : Variety::HashTable;
  const bool cachesHash = container == Variety::HashTable && draft.self.argument(1).value != 0;
  draft.codec.nodes = nodesOf(container, draft.self.argumentType(0), cachesHash);
  draft.setElement(codecOf(draft.self.argument(0).type));
  draft.set(Kind::Pointer, Variety::NodeIterator);

  // A hash table's iterator steps as a forward list's does.
  const auto addLone = [&](format::TypeId node, const std::string& nodeName, const Codec& element) {
    const Variety variety = container == Variety::HashTable ? Variety::ForwardList : container;
    const std::uint64_t size = variety == Variety::Tree   ? sizeof(TreeState)
                               : variety == Variety::List ? sizeof(ListState)
                                                          : sizeof(Address);
    if (host_.loneNodes_.contains(node)) return;
    const Draft lone = draftOf(host_.add({.name = "(nodes of " + nodeName + ")", .family = "nodes", .size = size}));
    lone.codec.alignment = alignof(Address);
    lone.codec.nodes = draft.codec.nodes;
    lone.codec.nodes.isLone = true;
    lone.setElement(element);
    lone.set(Kind::Sequence, variety);
    host_.loneNodes_[node] = &lone.codec;
  };
  const format::TypeId node = nodeTypeOf(iterator, types_[iterator.fields.at(0).type]);
  if (types_[node].size == 0) return;
  addLone(node, types_[node].lastingName, *draft.codec.element);
  const format::TypeId links = types_[node].fields.at(0).type;
  addLone(links, types_[links].lastingName, host_.byte());
}

/// `allocator` is 0 for a valarray, which has none.
void CodecBuilder::buildArrayContainer(const Draft& draft, Kind kind, Variety variety, std::string_view state,
                                       std::size_t allocator) {
  if (allocator != 0) addAllocator(draft, draft.self, allocator);
  draft.codec.stateAt = draft.self[state].offset();
  draft.setElement(codecOf(draft.self.argument(0).type));
  const format::Kind character = draft.self.argumentType(0).kind;
  if (kind == Kind::String && character != format::Kind::Signed && character != format::Kind::Unsigned)
    throw CopyError("its characters are not integers");
  draft.set(kind, variety);
}

void CodecBuilder::buildList(const Draft& draft, Variety variety, std::string_view state) {
  buildArrayContainer(draft, Kind::Sequence, variety, state, 1);
  draft.codec.nodes = nodesOf(variety, draft.self.argumentType(0));
}

/// `inner` is the tree or the hash table.
void CodecBuilder::buildAssociation(const Draft& draft, Variety variety, const Member& inner) {
  Codec& codec = draft.codec;
  const Plan& plan = host_.plans_.of(inner.typeId());
  if (plan.isRefused) throw CopyError("it cannot be copied");
  codec.plan = &plan;
  codec.planAt = inner.offset();
  const bool isTree = variety == Variety::Tree;
  const std::size_t functor = isTree ? 3 : 5;
  codec.keys.function = reinterpret_cast<format::KeyFunction*>(host_.module().address(codec.type->keys));
  codec.keys.native = nativeKeyOf(inner, functor);
  codec.keys.isDescending = inner.argumentType(functor).libraryName == "std::greater";
  codec.keys.isUnique = codec.type->libraryName.find("multi") == std::string::npos;
  codec.keys.isSet = codec.type->libraryName.ends_with("set");
  draft.stored.detail = nameOfFunctor(inner.argumentType(functor));
  draft.setElement(codecOf(inner.argument(1).type));
  addAllocator(draft, inner, isTree ? 4 : 2);
  addFunctor(draft, inner, functor, isTree ? "comparator" : "hash");
  draft.set(Kind::Sequence, variety);

  const bool cachesHash = !isTree && Member(types_, inner.argument(9).type).argument(0).value != 0;
  codec.nodes = nodesOf(variety, inner.argumentType(1), cachesHash);
  codec.stateAt = inner[isTree ? "_M_header" : "_M_buckets"].offset();
  if (isTree) return;
  addFunctor(draft, inner, 4, "equal");
  draft.addMember("bucket_count", number(Kind::Unsigned, "unsigned long", 8),
                  codec.stateAt + offsetof(HashState, bucketCount));
  draft.addMember("max_load_factor", number(Kind::Float, "float", 4),
                  codec.stateAt + offsetof(HashState, maxLoadFactor));
  if (codec.keys.native == NativeKey::None && !plan.rule->keyOrder())
    draft.stored.hashes = cachesHash ? StoredHashes::Codes : StoredHashes::Buckets;
}

void CodecBuilder::addAllocator(const Draft& draft, const Member& container, std::size_t argument) const {
  if (container.hasStandardAllocator(argument)) return;
  draft.stored.hasAllocator = true;
  if (const std::optional<Member> state = stateOfAllocator(container, container.argumentType(argument)))
    draft.addMember("allocator", codecOf(state->typeId()), state->offset());
}

void CodecBuilder::addFunctor(const Draft& draft, const Member& container, std::size_t argument,
                              const char* name) const {
  const format::TypeId id = container.argument(argument).type;
  const auto functor =
      container.find([&](const format::Field& field, const format::Type&) { return field.type == id; });
  if (!functor || (functor->type().kind == format::Kind::Record && host_.plans_.of(id).values.empty() &&
                   host_.plans_.of(id).isFlat()))
    return;
  draft.addMember(name, codecOf(id), functor->offset());
}

}  // namespace rhizome::runtime::image
