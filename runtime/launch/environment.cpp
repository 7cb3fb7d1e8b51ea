// glibc shows a generator's state only in exchange for another, so each is swapped out and back.
#include "runtime/launch/environment.hpp"

#include <array>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <mutex>
#include <utility>

#include "rhizome/errors.hpp"
#include "runtime/support/hash.hpp"

namespace rhizome::runtime {
namespace {

/// If item 0 draws nothing, the host's generators stay as they are. The other items must still get new numbers in each
/// launch, so the launches since the host last seeded are counted too.
struct LaunchHistory {
  std::mutex mutex;  ///< Also held while a generator is swapped out.
  std::uint64_t count = 0;
};
constinit LaunchHistory launchHistory;

/// Guarded by the mutex above.
struct Spare {
  std::array<std::uint32_t, format::RandomState::length + 1> state{};
  unsigned users = 0;
  unsigned seed = 0;
  char* programsState = nullptr;
};
constinit Spare spareGenerator;

/// The state of `rand` while it is swapped out. Its first word is five times the position plus the kind of generator.
class BorrowedRandomState {
 public:
  BorrowedRandomState() : bytes_(initstate(1, reinterpret_cast<char*>(spare_.data()), sizeof spare_)) {}
  BorrowedRandomState(const BorrowedRandomState&) = delete;
  BorrowedRandomState& operator=(const BorrowedRandomState&) = delete;
  ~BorrowedRandomState() { setstate(bytes_); }

  [[nodiscard]] bool isUsualKind() const { return tag() % kinds == usualKind; }

  [[nodiscard]] format::RandomState read() const {
    format::RandomState state{{}, tag() / kinds};
    std::memcpy(state.words, bytes_ + sizeof(Tag), sizeof state.words);
    return state;
  }

  void write(const format::RandomState& state) {
    const Tag tag = state.rear % format::RandomState::length * kinds + usualKind;
    std::memcpy(bytes_, &tag, sizeof tag);
    std::memcpy(bytes_ + sizeof tag, state.words, sizeof state.words);
  }

 private:
  using Tag = std::uint32_t;
  static constexpr Tag kinds = 5;
  static constexpr Tag usualKind = 3;

  [[nodiscard]] Tag tag() const {
    Tag tag = 0;
    std::memcpy(&tag, bytes_, sizeof tag);
    return tag;
  }

  std::array<std::uint32_t, 2> spare_{};
  char* bytes_;
};

format::RandomState readRandomState() {
  const BorrowedRandomState state;
  if (!state.isUsualKind())
    throw Error("a kernel calls rand, but initstate has changed its kind of generator; give that 128 bytes of state");
  return state.read();
}

std::uint64_t numberInPieces(const unsigned short* pieces) {
  return std::uint64_t{pieces[2]} << 32 | std::uint64_t{pieces[1]} << 16 | pieces[0];
}

void writeRand48State(const format::Rand48State& state) {
  std::array<unsigned short, 7> pieces{};
  for (unsigned piece = 0; piece < 3; ++piece) {
    pieces[piece] = static_cast<unsigned short>(state.value >> 16 * piece);
    pieces[piece + 3] = static_cast<unsigned short>(state.multiplier >> 16 * piece);
  }
  pieces[6] = static_cast<unsigned short>(state.addend);
  lcong48(pieces.data());
}

format::Rand48State readRand48State() {
  const auto successorOf = [](unsigned short value) {
    std::array<unsigned short, 3> pieces{value, 0, 0};
    nrand48(pieces.data());
    return numberInPieces(pieces.data());
  };
  const std::uint64_t addend = successorOf(0);
  const std::uint64_t multiplier = (successorOf(1) - addend) & format::Rand48State::mask;
  std::array<unsigned short, 3> zero{};
  const format::Rand48State state{numberInPieces(seed48(zero.data())), multiplier, addend};
  writeRand48State(state);
  return state;
}

}  // namespace

HostEnvironment::HostEnvironment(const format::ItemStateUse& use) {
  for (clockid_t clock = 0; use.usesClocks && clock < format::clockCount; ++clock)
    if (timespec now{}; clock_gettime(clock, &now) == 0)
      start_.clockStarts[clock] = now.tv_sec * format::nanosecondsPerSecond + now.tv_nsec;
  if (!use.draws()) return;

  const std::scoped_lock lock(launchHistory.mutex);
  if (use.drawsRandom) start_.generators.random = readRandomState();
  if (use.drawsRand48) start_.generators.rand48 = readRand48State();
  const std::uint64_t stateHash = hashOf(&start_.generators, sizeof start_.generators);
  number_ = ++launchHistory.count;
  start_.seed = format::scrambled(stateHash + number_);
}

HostEnvironment::~HostEnvironment() {
  if (number_ == 0) return;
  const std::scoped_lock lock(launchHistory.mutex);
  if (launchHistory.count == number_) --launchHistory.count;
}

void HostEnvironment::commit(const format::Generators& end) {
  if (std::exchange(number_, 0) == 0) return;
  const std::scoped_lock lock(launchHistory.mutex);
  if (end.random != start_.generators.random) {
    BorrowedRandomState state;
    if (state.isUsualKind()) state.write(end.random);
  }
  if (end.rand48 != start_.generators.rand48) writeRand48State(end.rand48);
}

SpareRandomState::SpareRandomState() {
  const std::scoped_lock lock(launchHistory.mutex);
  Spare& spare = spareGenerator;
  if (spare.users++ == 0)
    spare.programsState =
        initstate(++spare.seed * 0x9e3779b9U, reinterpret_cast<char*>(spare.state.data()), sizeof spare.state);
}

SpareRandomState::~SpareRandomState() {
  const std::scoped_lock lock(launchHistory.mutex);
  if (--spareGenerator.users == 0) setstate(spareGenerator.programsState);
}

void noteHostSeeding() {
  const std::scoped_lock lock(launchHistory.mutex);
  launchHistory.count = 0;
}

}  // namespace rhizome::runtime
