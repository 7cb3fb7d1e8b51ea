#include "runtime/image/codec.hpp"

namespace rhizome::runtime::image {
namespace {

bool isWhereItWas(const CodecMember& member) {
  return !member.type->isSkipped && member.type->isUnchanged && member.offset == member.stored->offset &&
         member.bitOffset == member.stored->bitOffset && member.bitWidth == member.stored->bitWidth;
}

void listSteps(Codec& codec) {
  codec.steps.clear();
  for (const CodecMember& member : codec.members) {
    CodecStep* const last = codec.steps.empty() ? nullptr : &codec.steps.back();
    if (!member.type->isDense || member.bitWidth != 0)
      codec.steps.push_back({member.offset, 0, &member});
    else if (last && !last->member && last->offset + last->bytes == member.offset)
      last->bytes += member.type->size;
    else
      codec.steps.push_back({member.offset, member.type->size, nullptr});
  }
}

void summarizeRecord(Codec& codec) {
  const auto all = [&](bool Codec::* property) {
    return std::ranges::all_of(codec.members, [&](const CodecMember& member) { return member.type->*property; });
  };
  const bool isOrdinary = codec.variety == Variety::Plain && codec.transients.empty() && !codec.type->hasVtablePointer;
  codec.hasExtras = !isOrdinary || !codec.added.empty() || codec.type->hasUsersDestructor;
  codec.isAnyBytes = isOrdinary && all(&Codec::isAnyBytes);
  codec.isFlat = isOrdinary && all(&Codec::isFlat);
  codec.isDense = !codec.hasExtras && codec.steps.size() == 1 && codec.steps[0].bytes == codec.size;
  std::uint64_t bytes = 0;
  for (const CodecMember& member : codec.members) bytes += member.type->leastBytes;
  codec.leastBytes = std::max<std::uint64_t>(bytes, 1);
}

void summarizeArray(Codec& codec) {
  const Codec& element = *codec.element;
  summarize(element);
  codec.isUnchanged = codec.isUnchanged && element.isUnchanged;
  codec.isDense = element.isDense && codec.stored->count != 0 && codec.stored->count * element.size == codec.size;
  codec.isAnyBytes = element.isAnyBytes;
  codec.isFlat = element.isFlat;
  codec.nesting = element.nesting + 1;
  codec.leastBytes = std::max<std::uint64_t>(codec.stored->count * element.leastBytes, 1);
}

}  // namespace

const Codec& Codec::key() const {
  if (keys.isSet) return *element;
  return *std::ranges::find_if(element->members, [](const CodecMember& one) {
            return one.stored->name == "first";
          })->type;
}

std::optional<std::uint64_t> Codec::offsetOfBase(format::TypeId base, std::uint64_t ordinal) const {
  if (base == typeId) return 0;
  for (const auto& [id, offset] : bases)
    if (id == base && ordinal-- == 0) return offset;
  return std::nullopt;
}

void summarize(const Codec& unfinished) {
  if (unfinished.isSummarized || unfinished.isSkipped) return;
  auto& codec = const_cast<Codec&>(unfinished);
  codec.isSummarized = true;
  for (const CodecMember& member : codec.members) {
    summarize(*member.type);
    codec.nesting = std::max(codec.nesting, member.type->nesting + 1);
  }
  codec.isUnchanged = codec.size == codec.stored->size && codec.kind == codec.stored->kind && !codec.renumbering &&
                      codec.added.empty() && std::ranges::all_of(codec.members, isWhereItWas);
  listSteps(codec);
  switch (codec.kind) {
    case Kind::Bool: codec.isFlat = true; break;
    case Kind::Signed:
    case Kind::Unsigned:
    case Kind::Float:
    case Kind::Union:
      codec.isFlat = codec.isAnyBytes = true;
      codec.isDense = codec.isUnchanged;
      codec.leastBytes = codec.stored->size;
      break;
    case Kind::Array: summarizeArray(codec); break;
    case Kind::Record: summarizeRecord(codec); break;
    case Kind::Choice:
      codec.isFlat = std::ranges::all_of(codec.members, [](const CodecMember& one) { return one.type->isFlat; });
      break;
    case Kind::Shared: codec.leastBytes = sizeof(std::uint32_t); break;
    default: break;
  }
}

}  // namespace rhizome::runtime::image
