// `rand`, `drand48` and their relatives. Item 0 draws from the host's generators. Each other item has its own, which
// are seeded when it first draws.
#include <cstdlib>

#include "stdlib-cl/environment.hpp"

namespace rhizome {
std::size_t globalSize(unsigned dimension) noexcept;
}

namespace rhizome::device {

std::uint64_t step() noexcept asm("arg.step");

namespace {

template <class State>
State& stateOfItem(State& hosts) {
  [[clang::loader_uninitialized]] thread_local State own;
  thread_local bool isSeeded = false;
  const std::uint64_t item = (clGlobalId(2) * globalSize(1) + clGlobalId(1)) * globalSize(0) + clGlobalId(0);
  if (item == 0) return hosts;
  if (!isSeeded) own.seedFromKey(environment()->keyOf(item, step()));
  isSeeded = true;
  return own;
}

}  // namespace

extern "C" {

// The translator knows by these two that a kernel draws.
format::RandomState* rhizomeRandomState() noexcept { return &stateOfItem(environment()->generators.random); }
format::Rand48State* rhizomeRand48State() noexcept { return &stateOfItem(environment()->generators.rand48); }

}  // extern "C"

namespace {

/// Draws from a state that the caller keeps, in three pieces of 16 bits.
template <class Draw>
auto drawFrom(unsigned short* pieces, Draw draw) {
  format::Rand48State state = *rhizomeRand48State();
  state.value = std::uint64_t{pieces[2]} << 32 | std::uint64_t{pieces[1]} << 16 | pieces[0];
  const auto number = draw(state);
  for (unsigned piece = 0; piece < 3; ++piece) pieces[piece] = static_cast<unsigned short>(state.value >> 16 * piece);
  return number;
}

}  // namespace

extern "C" {

[[gnu::weak]] int rand() noexcept { return rhizomeRandomState()->next(); }
[[gnu::weak]] long random() noexcept { return rhizomeRandomState()->next(); }
[[gnu::weak]] void srand(unsigned seed) noexcept { rhizomeRandomState()->seed(seed); }
[[gnu::weak]] void srandom(unsigned seed) noexcept { rhizomeRandomState()->seed(seed); }

/// Takes 11, 10 and 10 bits from three steps of the C standard's example generator, as glibc does.
[[gnu::weak]] int rand_r(unsigned* seed) noexcept {
  const auto take = [&](unsigned bits) { return ((*seed = *seed * 1103515245 + 12345) >> 16) % (1U << bits); };
  const unsigned high = take(11);
  const unsigned middle = take(10);
  return static_cast<int>(high << 20 | middle << 10 | take(10));
}

[[gnu::weak]] double drand48() noexcept { return rhizomeRand48State()->nextReal(); }
[[gnu::weak]] long lrand48() noexcept { return rhizomeRand48State()->nextPositive(); }
[[gnu::weak]] long mrand48() noexcept { return rhizomeRand48State()->nextSigned(); }
[[gnu::weak]] void srand48(long seed) noexcept { rhizomeRand48State()->seed(seed); }

[[gnu::weak]] double erand48(unsigned short pieces[3]) noexcept {
  return drawFrom(pieces, [](format::Rand48State& state) { return state.nextReal(); });
}
[[gnu::weak]] long nrand48(unsigned short pieces[3]) noexcept {
  return drawFrom(pieces, [](format::Rand48State& state) { return state.nextPositive(); });
}
[[gnu::weak]] long jrand48(unsigned short pieces[3]) noexcept {
  return drawFrom(pieces, [](format::Rand48State& state) { return state.nextSigned(); });
}

}  // extern "C"

}  // namespace rhizome::device
