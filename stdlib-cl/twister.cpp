// Renews the one word of a Mersenne twister's state that its next draw reads. libstdc++ renews all of them at once
// when they run out, and so passes over the state twice, which a GPU's caches are too small for.
#include <random>

#include "stdlib-cl/device.hpp"

namespace rhizome::device {

std::size_t lanes() noexcept asm("arg.lanes");

namespace {

/// libstdc++'s members.
template <class Engine>
struct TwisterState {
  Engine::result_type words[Engine::state_size];
  std::size_t next;
};

template <class Engine>
[[gnu::always_inline]] inline void renewNextWord(TwisterState<Engine>& state) {
  static_assert(sizeof state == sizeof(Engine));
  // A CPU renews all of them faster, with its vector units.
  if (lanes() == 1) return;
  using Word = Engine::result_type;
  constexpr std::size_t size = Engine::state_size;
  constexpr Word lowBits = (Word{1} << Engine::mask_bits) - 1;
  const std::size_t index = state.next < size ? state.next : 0;
  const auto after = [index](std::size_t distance) {
    return index < size - distance ? index + distance : index + distance - size;
  };
  const Word mixed = (state.words[index] & ~lowBits) | (state.words[after(1)] & lowBits);
  state.words[index] = state.words[after(Engine::shift_size)] ^ (mixed >> 1) ^ (mixed & 1 ? Engine::xor_mask : 0);
  state.next = index;
}

}  // namespace

void renewWord32(void* engine) noexcept asm("support.renewWord32.early");
[[gnu::always_inline]] void renewWord32(void* engine) noexcept {
  renewNextWord(*static_cast<TwisterState<std::mt19937>*>(engine));
}

void renewWord64(void* engine) noexcept asm("support.renewWord64.early");
[[gnu::always_inline]] void renewWord64(void* engine) noexcept {
  renewNextWord(*static_cast<TwisterState<std::mt19937_64>*>(engine));
}

}  // namespace rhizome::device
