#include "runtime/image/host_types.hpp"

#include <mutex>

#include "runtime/image/codec_builder.hpp"
#include "runtime/types/members.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime::image {
namespace {

using BlockLayout = ControlBlockClass::Layout;

ControlBlockClass classifyControlBlock(const HostTypes& types, const Codec& block) {
  const Member self(types.module().catalog().types, block.typeId);
  const std::string& name = self.type().libraryName;
  if (name == "std::_Sp_counted_ptr_inplace") {
    if (!self.hasStandardAllocator(1)) return {.block = &block};
    return {BlockLayout::Inside, &block, &types[self.argument(0).type], self["_M_storage"].offset()};
  }
  const Member pointer = self[name == "std::_Sp_counted_array" ? "_M_alloc_ptr" : "_M_ptr"];
  if (pointer.type().element == format::none) return {.block = &block};
  ControlBlockClass found{BlockLayout::Pointing, &block, &types[pointer.type().element], pointer.offset()};
  if (name == "std::_Sp_counted_array") {
    found.layout = BlockLayout::AfterArray;
    found.countAt = self["_M_n"].offset();
  } else if (name == "std::_Sp_counted_deleter") {
    const Deleter deleter = deleterOf(self, 1);
    if (deleter == Deleter::Custom) return {.block = &block};
    if (deleter == Deleter::Array) found.layout = BlockLayout::PointingToArray;
  }
  return found;
}

}  // namespace

const HostTypes& HostTypes::of(const std::shared_ptr<const Module>& module) {
  static std::mutex mutex;
  // Never destroyed: an image may be made in a static destructor.
  static auto* const known = new std::map<std::weak_ptr<const Module>, HostTypes, std::owner_less<>>;
  const std::scoped_lock lock(mutex);
  std::erase_if(*known, [](const auto& entry) { return entry.first.expired(); });
  return known->try_emplace(module, *module).first->second;
}

HostTypes::HostTypes(const Module& module) : plans_(module.valuePlans()), names_(module) {
  const std::vector<format::Type>& types = module.catalog().types;
  for (const format::Type& type : types) add({.name = type.lastingName, .size = type.size});
  byte_ = &add({.kind = Kind::Unsigned, .name = "(byte)", .size = 1});
  CodecBuilder(*this).buildAll();
  for (const Codec& codec : codecs_) summarize(codec);

  for (const Codec& codec : codecs_)
    if (codec.index < types.size() || &codec == byte_ || (codec.nodes.isLone && codec.hasNodes()))
      byName_.emplace(codec.stored->name, &codec);
  for (std::size_t id = 0; id < types.size(); ++id)
    if (byName_.count(stored_[id].name) > 1) stored_[id].key = types[id].key;
  listControlBlocks();
}

Codec& HostTypes::add(StoredType stored) {
  Codec& codec = codecs_.emplace_back();
  codec.index = codecs_.size() - 1;
  codec.stored = &stored_.emplace_back(std::move(stored));
  codec.kind = codec.stored->kind;
  codec.size = codec.stored->size;
  return codec;
}

void HostTypes::listControlBlocks() {
  owners_.resize(module().catalog().types.size());
  for (const Codec& codec : codecs_) {
    if (codec.variety != Variety::ControlBlock || codec.lacksVtable) continue;
    const Address vtable = codec.vtablePointers.front().second;
    const ControlBlockClass& found = controlBlocks_[vtable] = classifyControlBlock(*this, codec);
    if (found.layout == BlockLayout::Custom || codec.stored->hasAllocator) continue;
    const ControlBlockClass*& best =
        owners_[found.object->typeId][found.layout >= BlockLayout::PointingToArray ? 1 : 0];
    if (!best || found.layout < best->layout) best = &found;
    plainControlBlocks_.push_back(&found);
  }
  std::ranges::stable_sort(plainControlBlocks_, {}, [](const ControlBlockClass* one) { return one->block->size; });
}

std::vector<const Codec*> HostTypes::named(const std::string& name) const {
  std::vector<const Codec*> found;
  for (auto [next, end] = byName_.equal_range(name); next != end; ++next) found.push_back(next->second);
  return found;
}

const Codec* HostTypes::loneNodes(format::TypeId node) const {
  const auto found = loneNodes_.find(node);
  return found == loneNodes_.end() ? nullptr : found->second;
}

Elements HostTypes::completeObject(const Codec& base, Address address) const {
  if (!base.type || !base.type->hasVtablePointer) return {&base, address};
  const Address vtable = load(hostBytes(address));
  const format::TypeId type = module().symbols().typeWithVtable(vtable);
  if (type == format::none) return {};
  return {&codecs_[type], address + load(hostBytes(vtable - Symbols::offsetToTop))};
}

const ControlBlockClass* HostTypes::controlBlockWithVtable(Address vtable) const {
  const auto found = controlBlocks_.find(vtable);
  return found == controlBlocks_.end() ? nullptr : &found->second;
}

const ControlBlockClass* HostTypes::anyControlBlock(bool mustPoint) const {
  const auto found = std::ranges::find_if(plainControlBlocks_, [&](const ControlBlockClass* one) {
    return one->layout != BlockLayout::AfterArray && (!mustPoint || one->layout != BlockLayout::Inside);
  });
  return found == plainControlBlocks_.end() ? nullptr : *found;
}

const ControlBlockClass* HostTypes::controlBlockFor(const Codec& object, bool isArray) const {
  if (object.typeId == format::none) return nullptr;
  const ControlBlockClass* found = owners_[object.typeId][isArray ? 1 : 0];
  if (found || isArray) return found;
  // One for a base deletes any class that is derived from it.
  for (const auto& [base, offset] : object.bases) {
    if (!codecs_[base].type->hasVirtualDestructor) continue;
    for (const ControlBlockClass* candidate : plainControlBlocks_)
      if (candidate->layout == BlockLayout::Pointing && candidate->object->typeId == base) return candidate;
  }
  return nullptr;
}

}  // namespace rhizome::runtime::image
