// The outputs of `copy_if` and `reduce_by_key`, whose length only the kernel finds out. Such a kernel counts its
// results first, and writes nothing if they are more than its room.
#pragma once

#include "rhizome/detail/algorithm/extents.hpp"

namespace rhizome::detail {

/// A view that is given either its length, or else a raw pointer, which takes the rest of its allocation along.
template <class T>
struct OpenView {
  std::span<T> elements;
  T* unbounded = nullptr;

  T& operator()(std::size_t index) const { return unbounded ? unbounded[index] : elements.begin()[index]; }
};

/// Returns the count of `attempt(room, views...)`, which is at most `most`, and writes so many results to each output.
/// Where the room is not known, a first attempt with none finds the length.
template <class Attempt, class... Outs>
std::size_t writeCounted(const AnyTarget& on, std::size_t most, Attempt attempt, const Outs&... outs) {
  const auto exactView = [&]<class Out>(const Out& out, std::size_t length) {
    if constexpr (std::contiguous_iterator<Out>)
      return OpenView<std::iter_value_t<Out>>{output(on, out, length).elements};
    else
      return output(on, out, length);
  };
  if constexpr ((std::contiguous_iterator<Outs> && ...)) {
    // A mirror would go on holding the destroyed objects in spare capacity, with the blocks that they seem to own.
    const bool maySendAll = !on.isMirror() || (std::is_trivially_destructible_v<std::iter_value_t<Outs>> && ...);
    if (maySendAll && ((roomAt(outs, most) != unknownRoom) && ...)) {
      const std::size_t room = std::min({roomAt(outs, most)...});
      const std::size_t count =
          attempt(room, OpenView<std::iter_value_t<Outs>>{{}, room == 0 ? nullptr : std::to_address(outs)}...);
      if (count > room) on.rejectShortRange("output", room, count);
      return count;
    }
  }
  const std::size_t count = attempt(0, exactView(outs, 0)...);
  return count == 0 ? 0 : attempt(count, exactView(outs, count)...);
}

/// The first element of such an output must not lie in an input.
template <class In, class... Outs>
void checkStartsApart(const AnyTarget& on, const In& in, const Outs&... outs) {
  (checkApart(on, InPlace::Forbidden, in, viewOf(outs, std::min<std::size_t>(roomAt(outs, 1), 1))), ...);
}

}  // namespace rhizome::detail
