#include "runtime/marshal/kernel_block.hpp"

#include <fmt/format.h>

#include <utility>

#include "rhizome/errors.hpp"
#include "runtime/types/allocation.hpp"
#include "runtime/types/rule.hpp"

namespace rhizome::runtime {

namespace {

[[noreturn]] void rejectArena() {
  throw DeviceError("the kernel overwrote the records of its allocator, probably through a stray pointer");
}

}  // namespace

bool KernelBlock::admit(Region& region, const format::Program& program) {
  if (region.ownership != Ownership::Interior && region.limit() > address + size) return false;
  if (region.isBorrowed()) return admitBorrowed(region, program);
  if (region.ownership == Ownership::Shared && region.address != address)
    throw CopyError("the kernel made it with make_shared<T[]>, which cannot come back; use a std::vector");
  if (region.isBlock()) use = region.plan->size == 1 ? Use::Pool : Use::Owned;
  return true;
}

/// A pointer may dangle into a block that has been used again, so an owner's word on a block is final.
bool KernelBlock::admitBorrowed(Region& region, const format::Program& program) {
  if (use >= Use::Whole) return false;
  if (use == Use::Pool) return region.ownership != Ownership::Interior;
  const bool wasReached = std::exchange(use, Use::Borrowed) == Use::Borrowed;

  const Plan& element = *region.plan;
  const Address first = address + (form.source == format::BlockHeader::Form::Array ? cookieBytes(element) : 0);
  const std::uint64_t bytes = address + size - first;
  const bool isDowncast = program.pointers.castsDown(element.typeId);
  const bool mayBeArray = form.source != format::BlockHeader::Form::Object ||
                          (region.ownership == Ownership::Interior && (!isDowncast || bytes == element.size));
  if (mayBeArray && element.size != 0 && region.address >= first && bytes % element.size == 0 &&
      (region.address - first) % element.size == 0 && (!element.isFlat() || region.ownership == Ownership::Interior)) {
    region.address = first;
    region.count = bytes / element.size;
    region.ownership = Ownership::View;
    if (!element.isFlat()) use = Use::Whole;
    return true;
  }
  if (region.ownership != Ownership::Interior) return true;
  if (!wasReached && (element.size == 0 || isDowncast))
    throw CopyError(
        fmt::format("it leads to {} bytes that the kernel allocated, and nothing says what they hold; "
                    "point to their own type, or to a base with a virtual destructor",
                    size));
  return false;
}

std::vector<AddressRange> usedPartsOfArena(BufferSource& buffer, Address arena) {
  const auto header = buffer.downloadValue<format::ArenaHeader>(arena);
  std::vector<AddressRange> parts;
  for (std::uint32_t region = 0; region <= format::commonRegion; ++region) {
    if (header.usedBytes(region) > header.regionBytes(region)) rejectArena();
    appendRange(parts, AddressRange::of(arena + header.regionOffset(region), header.usedBytes(region)));
  }
  return parts;
}

std::vector<KernelBlock> liveBlocksIn(BufferCache& cache, std::span<const AddressRange> parts) {
  using State = format::BlockHeader::State;
  std::vector<KernelBlock> blocks;
  for (const AddressRange& part : parts) {
    for (Address next = part.start; next < part.end;) {
      const auto header = cache.read<format::BlockHeader>(next);
      const Address address = next + sizeof header;
      next = address + header.granules * format::granule;
      if (next > part.end || header.size > next - address) rejectArena();
      if (header.state == State::Live)
        blocks.push_back({.address = address, .size = header.size, .form = formOf(header)});
      else if (header.state != State::Freed && header.state != State::FromHost)
        rejectArena();
    }
  }
  return blocks;
}

}  // namespace rhizome::runtime
