#include "runtime/graph/made_block.hpp"

#include <fmt/format.h>

#include <utility>

#include "rhizome/errors.hpp"
#include "runtime/graph/allocation.hpp"
#include "runtime/graph/rule.hpp"

namespace rhizome::graph {

Address MadeBlock::firstOf(const Plan& element) const {
  return address + (form.source == format::BlockHeader::Form::Array ? cookieBytes(element) : 0);
}

std::optional<std::uint64_t> MadeBlock::lengthAt(Address start, const Plan& element) const {
  return lengthOfNewArray(address, size, start, element);
}

bool MadeBlock::admit(Region& region, const format::Program& program) {
  if (region.hold != Hold::Interior && region.limit() > address + size) return false;
  if (region.isBorrowed()) return admitBorrowed(region, program);
  if (region.hold == Hold::Shared && region.address != address)
    throw Obstacle("the kernel made it with make_shared<T[]>, which cannot come back; use a std::vector");
  if (region.isBlock()) use = region.plan->size == 1 ? Use::Pool : Use::Owned;
  return true;
}

/// A pointer may dangle into a block that has been used again, so an owner's word on a block is final.
bool MadeBlock::admitBorrowed(Region& region, const format::Program& program) {
  if (use >= Use::Whole) return false;
  if (use == Use::Pool) return region.hold != Hold::Interior;
  const bool wasReached = std::exchange(use, Use::Borrowed) == Use::Borrowed;

  const Plan& element = *region.plan;
  const Address first = firstOf(element);
  const std::uint64_t bytes = address + size - first;
  const bool isDowncast = program.pointers.castsDown(element.typeId);
  const bool mayBeArray = form.source != format::BlockHeader::Form::Object ||
                          (region.hold == Hold::Interior && (!isDowncast || bytes == element.size));
  if (mayBeArray && element.size != 0 && region.address >= first && bytes % element.size == 0 &&
      (region.address - first) % element.size == 0 && (!element.isFlat() || region.hold == Hold::Interior)) {
    region.address = first;
    region.count = bytes / element.size;
    region.hold = Hold::View;
    if (!element.isFlat()) use = Use::Whole;
    return true;
  }
  if (region.hold != Hold::Interior) return true;
  if (!wasReached && (element.size == 0 || isDowncast))
    throw Obstacle(
        fmt::format("it leads to {} bytes that the kernel allocated, and nothing says what they hold; "
                    "point to their own type, or to a base with a virtual destructor",
                    size));
  return false;
}

void rejectArena() {
  throw DeviceError("the kernel overwrote the records of its allocator, probably through a stray pointer");
}

}  // namespace rhizome::graph
