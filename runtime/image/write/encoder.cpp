// Every kind of value but containers.
#include "runtime/image/write/encoder.hpp"

#include <climits>

#include "runtime/types/allocators.hpp"
#include "runtime/types/control_block.hpp"
#include "runtime/types/library_objects.hpp"

namespace rhizome::runtime::image {
namespace {

/// Far below `mostNesting`, which also has room for the nesting of one type.
constexpr std::uint32_t mostInlineDepth = 96;
/// How far ahead memory is asked for.
constexpr std::size_t prefetchDistance = 12;

constexpr const char* unknownClass = "no translated file describes its dynamic class";

}  // namespace

void Encoder::writeBlock(const LooseBlock& block) {
  block.source.write(out_);
  out_.number(block.skew);
  part_.reservedBytes += std::uint64_t{1} << block.source.alignmentBits;
  out_.number(block.runs.size());
  const auto elementsOf = [](const Run& run) {
    return Elements{.type = run.type, .at = run.at, .count = run.count, .isStale = run.kind != RunKind::Objects};
  };
  const auto kindOf = [](const Run& run) {
    const bool isLong = run.count > 1 && run.count * weightOf(*run.type) > bytesPerPart;
    return run.kind == RunKind::Objects && isLong ? RunKind::Deferred : run.kind;
  };
  for (const Run& run : block.runs) {
    out_.number(indexOf(*run.type));
    out_.number(run.count << 2 | static_cast<unsigned>(kindOf(run)));
    part_.regions.push_back(elementsOf(run));
  }
  for (const Run& run : block.runs) {
    switch (kindOf(run)) {
      case RunKind::Objects:
        for (std::uint64_t index = 0; index < run.count; ++index) value(*run.type, run.at + index * run.type->size);
        break;
      case RunKind::Deferred: part_.deferred.push_back(elementsOf(run)); break;
      case RunKind::Stale: copy(run.at, run.bytes().size()); break;
      case RunKind::Reserved: part_.reservedBytes += run.bytes().size(); break;
    }
  }
}

void Encoder::writeSharedObjects(std::span<const Address> controlBlocks) {
  for (std::size_t index = 0; index < controlBlocks.size(); ++index) {
    if (index + prefetchDistance < controlBlocks.size()) {
      __builtin_prefetch(hostBytes(controlBlocks[index + prefetchDistance]));
      __builtin_prefetch(hostBytes(controlBlocks[index + prefetchDistance] + 48));
    }
    const auto [kind, elements] = objectOf(controlBlocks[index], controlBlocks[index]);
    out_.number((elements.type ? indexOf(*elements.type) << 2 : 0) | static_cast<unsigned>(kind));
    if (kind == SharedKind::Expired) continue;
    if (kind == SharedKind::ControlBlock) {
      Region block{.address = elements.at, .plan = elements.type->plan};
      if (block.plan->allocator && !noteSourceOf(block, *block.plan->allocator, Memory(), block.address))
        throw Unwritable{elements.at, "allocate_shared took it from an arena or a pool of your own"};
      using enum BlockSource::Origin;
      const auto origin = block.resource == 0                   ? static_cast<BlockSource::Origin>(block.form)
                          : isNewDeleteResource(block.resource) ? NewDeleteResource
                                                                : OtherResource;
      BlockSource{origin, block.allocatorAlignmentBits}.write(out_);
      part_.reservedBytes += std::uint64_t{1} << block.allocatorAlignmentBits;
    }
    addRegion(elements);
    kind == SharedKind::Array ? elementsAfter(elements.count, elements) : writeSlice({elements, 0, 1});
  }
}

Encoder::SharedObject Encoder::objectOf(Address controlBlock, Address holder) {
  using Layout = ControlBlockClass::Layout;
  if (loadCounts(hostBytes(controlBlock)).strong == 0) return {SharedKind::Expired};
  if (const Address vtable = load(hostBytes(controlBlock)); vtable != lastControlBlock_.first)
    lastControlBlock_ = {vtable, context_.types.controlBlockWithVtable(vtable)};
  if (!lastControlBlock_.second) throw Unwritable{holder, unknownClass};
  const auto& [layout, block, object, objectAt, countAt] = *lastControlBlock_.second;
  if (layout == Layout::Inside) return {SharedKind::Object, {object, controlBlock + objectAt}};
  if (layout == Layout::Custom) return {SharedKind::ControlBlock, {block, controlBlock}};

  const Address first = load(hostBytes(controlBlock + objectAt));
  if (first == 0) return {SharedKind::Array, {&context_.types.byte(), 0, 0}};
  if (layout == Layout::Pointing) {
    const Elements complete = context_.types.completeObject(*object, first);
    if (!complete.type) throw Unwritable{holder, unknownClass};
    return {SharedKind::Object, complete};
  }
  const std::optional<std::uint64_t> count = layout == Layout::AfterArray ? load(hostBytes(controlBlock + countAt))
                                                                          : Memory().arrayLength(first, *object->plan);
  if (!count) throw Unwritable{holder, "the size of its array was not noted when it was allocated"};
  return {SharedKind::Array, {object, first, *count}};
}

void Encoder::writeSlice(const Slice& slice) {
  const auto& [elements, first, count] = slice;
  const Codec& type = *elements.type;
  if (type.isDense && elements.isContiguous()) return copy(elements[first], count * type.size);
  const Nodes* const nodes = elements.nodes;
  depth_ += type.nesting;
  for (std::uint64_t index = first; index < first + count; ++index) {
    if (nodes && index + prefetchDistance < first + count) {
      __builtin_prefetch(hostBytes(elements[index + prefetchDistance]));
      __builtin_prefetch(hostBytes(elements[index + prefetchDistance] + type.size - 1));
    }
    const Address at = elements[index];
    // The root may be a part of something that it owns, and then needs a place.
    if (context_.root - at < type.size && !context_.hasPlaces) throw NeedsPlaces();
    value(type, at);
    if (nodes && !nodes->hashes.empty()) out_.put(nodes->hashes[index]);
  }
  depth_ -= type.nesting;
}

bool Encoder::shouldDefer(const Elements& elements) const {
  const Codec& type = *elements.type;
  if (elements.count == 0) return false;
  if (depth_ >= mostInlineDepth || (elements.count > 1 && elements.count * weightOf(type) > bytesPerPart)) return true;
  // A part that has grown long leaves to others what is likely to be large.
  const bool mayBeLarge = elements.count * weightOf(type) >= 2048 || (!type.isFlat && depth_ > 8 * type.nesting);
  return mayBeLarge && out_.size() > 2 * bytesPerPart;
}

void Encoder::elementsAfter(std::uint64_t tag, const Elements& elements) {
  const bool isDeferred = shouldDefer(elements);
  out_.number(tag << 1 | (isDeferred ? 1 : 0));
  isDeferred ? part_.deferred.push_back(elements) : writeSlice({elements, 0, elements.count});
}

void Encoder::value(const Codec& type, Address at) {
  if (type.isDense) return copy(at, type.size);
  switch (type.kind) {
    case Kind::Bool: return out_.put<std::uint8_t>(load<std::uint8_t>(hostBytes(at)) != 0 ? 1 : 0);
    case Kind::Array:
      if (type.stored->count == 0) out_.put<std::uint8_t>(0);
      for (std::uint64_t index = 0; index < type.stored->count; ++index)
        value(*type.element, at + index * type.element->size);
      return;
    case Kind::Record: return record(type, at);
    case Kind::Choice: return choice(type, at);
    case Kind::String:
    case Kind::Bits:
    case Kind::Sequence:
      if (!type.steps.empty()) members(type, at);
      return writeContents(type, at);
    case Kind::Box: return box(type, at);
    case Kind::Shared: return share(type, at);
    case Kind::Pointer: return pointer(type, at);
    case Kind::View: return view(type, at);
    case Kind::Name: return name(type, at);
    default: throw Unwritable{at, "an image cannot hold a '" + type.stored->name + "'"};
  }
}

void Encoder::members(const Codec& type, Address at) {
  for (const auto& [offset, bytes, member] : type.steps) {
    if (!member)
      copy(at + offset, bytes);
    else if (member->bitWidth != 0)
      bitField(*member, at + offset);
    else
      value(*member->type, at + offset);
  }
}

void Encoder::bitField(const CodecMember& member, Address at) {
  unsigned __int128 bits = 0;
  for (unsigned bit = 0; bit < member.type->size * CHAR_BIT; ++bit) {
    if (bit >= member.bitWidth && member.type->kind != Kind::Signed) break;
    const unsigned from = member.bitOffset + std::min(bit, member.bitWidth - 1U);
    bits |= static_cast<unsigned __int128>(load<std::uint8_t>(hostBytes(at + from / CHAR_BIT)) >> from % CHAR_BIT & 1)
            << bit;
  }
  std::memcpy(out_.extend(member.type->size), &bits, member.type->size);
}

void Encoder::record(const Codec& type, Address at) {
  if (type.lacksVtable) throw Unwritable{at, unknownClass};
  if (type.variety == Variety::Lock || type.variety == Variety::RecursiveLock || type.variety == Variety::Resource)
    check(type, at);
  type.steps.empty() ? out_.put<std::uint8_t>(0) : members(type, at);
}

void Encoder::choice(const Codec& type, Address at) {
  std::uint64_t index = 0;
  std::memcpy(&index, hostBytes(at + type.tag.offset), type.tag.size);
  if (type.variety == Variety::Optional) index = index == 1 ? 0 : 1;
  if (index >= type.members.size()) {
    if (type.variety == Variety::Variant && type.mayBeValueless) ++part_.irregularCount;
    if (type.variety == Variety::Optional || type.mayBeValueless) return out_.number(0);
    if (!type.isFlat) throw Unwritable{at, "it is not a valid variant"};
    index = 0;  // It was never initialized, as in spare capacity.
  }
  out_.number(index + 1);
  addRegion({type.members[index].type, at});
  value(*type.members[index].type, at);
}

void Encoder::box(const Codec& type, Address at) {
  const Address storage = at + type.stateAt;
  const Address first = load(hostBytes(type.element ? storage : at + type.tag.offset));
  if (first == 0) return out_.number(0);
  Elements object;
  std::uint64_t ordinal = 0;
  if (type.element) {
    object = context_.types.completeObject(*type.element, first);
    if (!object.type) throw Unwritable{at, unknownClass};
    for (std::optional<std::uint64_t> offset;
         (offset = object.type->offsetOfBase(type.element->typeId, ordinal)) != first - object.at; ++ordinal)
      if (!offset || object.type == type.element) throw Unwritable{at, "its object is not of its type"};
  } else {
    check(type, at);
    const auto held = std::ranges::find(type.heldTypes, first, &HeldType::manager);
    if (held == type.heldTypes.end()) throw Unwritable{at, "no translated file describes its target"};
    object = {held->type, held->isInline ? storage : load(hostBytes(storage))};
  }
  addRegion(object);
  if (object.type == type.element) return elementsAfter(1, object);
  out_.number((indexOf(*object.type) + 2) << 1);
  elementsAfter(ordinal, object);
}

void Encoder::name(const Codec& type, Address at) {
  std::string text;
  try {
    text = context_.types.names().nameOf(type, at);
  } catch (const CopyError& error) {
    throw Unwritable{at, error.what()};
  }
  if (text.empty() && type.needsObject) throw Unwritable{at, "it is a reference that is null"};
  out_.text(text);
  if (text == nameOfPlace) addPointer({&type, at, load(hostBytes(at))});
}

void Encoder::pointer(const Codec& type, Address at) {
  const Address target = load(hostBytes(at));
  if (target == 0 && type.needsObject) throw Unwritable{at, "it is a reference that is null"};
  // Whether it dangles is known only when its place is looked for. That also sets this byte.
  if (target != 0) addPointer({&type, at, target, 1, out_.size()});
  out_.put<std::uint8_t>(0);
}

void Encoder::view(const Codec& type, Address at) {
  const std::uint64_t count = type.tag.size == 0 ? type.stored->count : load(hostBytes(at + type.tag.offset));
  out_.number(count);
  if (count != 0) addPointer({&type, at, load(hostBytes(at + type.stateAt)), count});
}

void Encoder::addPointer(const PointerNote& note) {
  if (!context_.hasPlaces) throw NeedsPlaces();
  part_.pointers.push_back(note);
}

void Encoder::share(const Codec& type, Address at) {
  const PendingShare pending{out_.size(), load<SharedState>(hostBytes(at)), &type, at};
  out_.put<std::uint32_t>(0);
  if (pending.state.controlBlock == 0 && pending.state.object == 0) return;
  // Places must stay in order. Otherwise it can wait until its control block has been fetched.
  context_.hasPlaces ? finishShare(pending) : shares_.push_back(pending);
  if (shares_.size() == 1024) finish();
}

void Encoder::finish() {
  for (std::size_t index = 0; index < shares_.size() + prefetchDistance; ++index) {
    if (index < shares_.size()) {
      __builtin_prefetch(hostBytes(shares_[index].state.controlBlock));
      __builtin_prefetch(&context_.numbers.find(shares_[index].state.controlBlock));
    }
    if (index >= prefetchDistance) finishShare(shares_[index - prefetchDistance]);
  }
  shares_.clear();
}

void Encoder::finishShare(const PendingShare& share) {
  const auto [target, controlBlock] = share.state;
  Share mode = target == 0 ? Share::Null : Share::Alias;
  std::uint32_t number = 0;
  if (controlBlock != 0) {
    const auto [kind, object] = objectOf(controlBlock, share.at);
    number = context_.numbers.find(controlBlock);
    if (number == 0) part_.unnumbered.emplace_back(share.position, controlBlock);
    if (kind == SharedKind::Expired)
      mode = Share::Null;
    else if (target != 0 && offsetOfOwnObject(*share.type, kind, *object.type, object.count) == target - object.at)
      mode = Share::Own;
  } else if (share.type->variety == Variety::Weak) {
    mode = Share::Null;
  }
  if (mode == Share::Alias) addPointer({share.type, share.at, target});
  store<std::uint32_t>(&out_.written()[share.position], number << 2 | static_cast<unsigned>(mode));
}

std::uint64_t Encoder::indexOf(const Codec& type) {
  const std::uint64_t index = std::ranges::find(part_.types, &type) - part_.types.begin();
  if (index == part_.types.size()) part_.types.push_back(&type);
  return index;
}

void Encoder::check(const Codec& type, Address at) {
  struct : Tracer {
    void reach(const Region& /*region*/) override {}
  } nobody;
  try {
    for (const auto& [offset, rule] : type.plan->slots) rule->trace(Memory(), at + offset, nobody);
  } catch (const CopyError& error) {
    throw Unwritable{at, error.what()};
  }
}

}  // namespace rhizome::runtime::image
