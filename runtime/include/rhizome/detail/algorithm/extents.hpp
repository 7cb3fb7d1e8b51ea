// Checks of a call's ranges, on the host. A range that is given by its start alone ends, at the latest, with the
// allocation that it lies in.
#pragma once

#include <limits>

#include "rhizome/detail/algorithm/target.hpp"
#include "rhizome/detail/algorithm/views.hpp"

namespace rhizome::detail {

/// The heap block or static variable that `pointer` leads into, or to the end of. Null has an empty one. The sizes of
/// heap blocks are noted, since every algorithm may launch on a mirror.
std::optional<std::span<const std::byte>> allocationAround(const void* pointer);

inline constexpr std::size_t unknownRoom = std::numeric_limits<std::size_t>::max();

enum class Side : std::uint8_t { After, Before };

template <class T>
std::size_t roomInAllocation(T* element, Side side) {
  const auto allocation = allocationAround(element);
  if (!allocation) return unknownRoom;
  const auto before = static_cast<std::size_t>(reinterpret_cast<const std::byte*>(element) - allocation->data());
  return (side == Side::Before ? before : allocation->size() - before) / sizeof(T);
}

/// A deque's table of blocks has spare entries at both ends, which hold anything but a live block.
template <class Iterator>
std::size_t roomInDeque(const Iterator& iterator, Side side, std::size_t wanted) {
  if (!iterator._M_node) return 0;
  const std::size_t entries = roomInAllocation(iterator._M_node, side);
  if (entries == unknownRoom) return unknownRoom;
  const auto blockLength = static_cast<std::size_t>(iterator._M_last - iterator._M_first);
  const bool isAfter = side == Side::After;
  std::size_t room = isAfter ? iterator._M_last - iterator._M_cur : iterator._M_cur - iterator._M_first;
  for (std::size_t step = 1; room < wanted && step < entries + !isAfter; ++step, room += blockLength)
    if (roomInAllocation(*(isAfter ? iterator._M_node + step : iterator._M_node - step), Side::After) != blockLength)
      break;
  return room;
}

/// At most how many elements lie to one side of an iterator. It may stop counting at `wanted`.
template <class Iterator>
std::size_t roomAt(const Iterator& iterator, std::size_t wanted, Side side = Side::After) {
  if constexpr (std::contiguous_iterator<Iterator>)
    return roomInAllocation(std::to_address(iterator), side);
  else if constexpr (isDequeIterator<Iterator>)
    return roomInDeque(iterator, side, wanted);
  else if constexpr (isReverseIterator<Iterator>)
    return roomAt(iterator.base(), wanted, side == Side::After ? Side::Before : Side::After);
  else if constexpr (TransformIterator<Iterator>)
    return roomAt(iterator.base(), wanted, side);
  else
    return unknownRoom;
}

template <class Iterator>
std::size_t lengthOf(const AnyTarget& on, const Iterator& first, const Iterator& last) {
  on.check([&] {
    if (last < first) on.rejectBackwardRange();
  });
  return last < first ? 0 : static_cast<std::size_t>(last - first);
}

/// Checks a range that is given by its start, which `role` names in the error. Returns `length`, or less on a rank
/// whose arguments do not count.
template <class Iterator>
std::size_t checkRoom(const AnyTarget& on, const Iterator& first, std::size_t length, const char* role) {
  const std::size_t room = length == 0 ? 0 : roomAt(first, length);
  on.check([&] {
    if (room < length) on.rejectShortRange(role, room, length);
  });
  return std::min(room, length);
}

template <class Iterator>
auto viewFrom(const AnyTarget& on, const Iterator& first, std::size_t length, const char* role) {
  return viewOf(first, checkRoom(on, first, length, role));
}

template <class Iterator>
auto secondInput(const AnyTarget& on, const Iterator& first, std::size_t length) {
  return viewFrom(on, first, length, "second input");
}

template <class Iterator>
auto output(const AnyTarget& on, const Iterator& first, std::size_t length) {
  return viewFrom(on, first, length, "output");
}

/// Whether an algorithm may write each result over the element that it comes from.
enum class InPlace : std::uint8_t { Allowed, Forbidden };

/// The memory of some neighbouring elements.
struct Footprint {
  std::uintptr_t start;
  std::uintptr_t end;

  bool operator==(const Footprint&) const = default;
};

/// The footprints of a range's blocks. It has none if its elements are computed.
template <class View>
std::vector<Footprint> footprintsOf(const View& view) {
  std::vector<Footprint> all;
  const auto add = [&](const auto& elements) {
    const auto start = reinterpret_cast<std::uintptr_t>(elements.data());
    all.push_back({start, start + elements.size_bytes()});
  };
  if constexpr (requires { view.elements; })
    add(view.elements);
  else if constexpr (requires { view.blocks; })
    std::ranges::for_each(view.blocks, add);
  else if constexpr (requires { view.base; })
    return footprintsOf(view.base);
  return all;
}

template <class View>
inline constexpr bool isReversed = false;
template <class View>
inline constexpr bool isReversed<ReverseView<View>> = !isReversed<View>;
template <class Iterator, class View>
inline constexpr bool isReversed<TransformView<Iterator, View>> = isReversed<View>;

bool overlap(std::vector<Footprint> first, const std::vector<Footprint>& second);

/// Work-items would race where an output overlaps an input.
template <class In, class Out>
void checkApart(const AnyTarget& on, InPlace inPlace, const In& in, const Out& out) {
  on.check([&] {
    const std::vector<Footprint> read = footprintsOf(in);
    const std::vector<Footprint> written = footprintsOf(out);
    const bool isInPlace = read == written && isReversed<In> == isReversed<Out>;
    if (isInPlace && inPlace == InPlace::Allowed) return;
    if (overlap(read, written)) on.rejectOverlap();
  });
}

}  // namespace rhizome::detail
