// Where an algorithm's ranges end and whether they overlap, and the errors that follow.
#include "rhizome/detail/algorithm/extents.hpp"

#include <fmt/format.h>

#include "rhizome/detail/algorithm/merge_path.hpp"
#include "rhizome/errors.hpp"
#include "runtime/types/allocation.hpp"

namespace rhizome::detail {

std::optional<std::span<const std::byte>> allocationAround(const void* pointer) {
  const runtime::Address address = runtime::addressOf(pointer);
  if (!pointer) return std::span<const std::byte>();
  const std::optional<runtime::Allocation> around = runtime::allocationAt(address);
  if (!around) return std::nullopt;
  return {{runtime::hostBytes(around->start), around->end - around->start}};
}

bool overlap(std::vector<Footprint> first, const std::vector<Footprint>& second) {
  std::ranges::sort(first, {}, &Footprint::start);
  return std::ranges::any_of(second, [&](const Footprint& one) {
    const auto next = std::ranges::upper_bound(first, one.start, {}, &Footprint::end);
    return next != first.end() && std::max(next->start, one.start) < std::min(next->end, one.end);
  });
}

void AnyTarget::reject(const std::string& message, std::size_t element) const {
  throw KernelFault(fmt::format("{}:{}: {}", site_.file, site_.line, message), site_.file, site_.line, element);
}

void AnyTarget::rejectShortRange(const char* role, std::size_t length, std::size_t needed) const {
  reject(fmt::format("the {} range is too short: it needs {} elements, and has room for {}", role, needed, length),
         length);
}

void AnyTarget::rejectOverlap() const {
  reject("the output range overlaps an input, so the result would depend on the order of the work-items", 0);
}

void AnyTarget::rejectBackwardRange() const { reject("the range ends before it starts", 0); }

void rejectOrder() {
  throw KernelFault(
      "the comparison is not a strict weak order of these elements, or the input of a merge is not sorted", "", 0,
      globalId());
}

}  // namespace rhizome::detail
