// Compares an access with the four that its word's cells remember, and then takes a cell itself. Four suffice for a
// word's last write and for readers enough to expose any later one, or for a different writer of each byte.
#include <bit>

#include "stdlib-cl/sanitizer/cell.hpp"

namespace rhizome::device::sanitizer {
namespace {

using format::shadowWordBytes;

/// How little would be lost by overwriting a cell, from most to least.
enum class Spare : std::uint8_t { No, Write, UnorderedRead, ReadInOwnPlace, OrderedRead, Empty, Superseded };

bool hasValue(std::uint32_t flags) { return (flags & (format::updateAccess | freeAccess)) == 0; }

bool conflicts(Cell other, Cell own, std::uint32_t flags) {
  if (other.bytesSharedWith(own) == 0 || !(other.isWrite() || own.isWrite())) return false;
  return !(other.isAtomic() && own.isAtomic()) && !(hasValue(flags) && other.hasSameEffect(own));
}

[[noreturn, gnu::noinline, gnu::flatten]] void failOnRace(Address word, Cell other, Cell own, std::uint32_t flags,
                                                          std::uint32_t position) {
  blame(position);
  const Address address = word + std::countr_zero(other.bytesSharedWith(own));
  const std::uint64_t item = linearIdOf(other.moment().item);
// A fault's message must be a literal.
#define FAIL(ownAccess, otherAccess)                                                        \
  rhizomeFault("data race on {0:v}: nothing orders this " ownAccess " and the " otherAccess \
               " by work-item {1:i} at {2:l}",                                              \
               address, item, other.position())
  if ((flags & freeAccess) != 0) FAIL("freeing", "access");
  if (!own.isWrite()) FAIL("read", "write");
  if (!other.isWrite()) FAIL("write", "read");
  FAIL("write", "write");
#undef FAIL
}

/// What one look at a word's cells says about recording an access there.
class CellChoice {
 public:
  explicit CellChoice(Cell own) : own_(own) {}

  void add(unsigned index, Cell other, bool isOrdered) {
    const bool isAlike = other.hasSameEffect(own_) && other.covers(own_);
    if (isAlike && other.hasSameMoment(own_)) witnesses_ = enoughWitnesses;
    if (isOrdered && other.kind() == own_.kind() && own_.covers(other)) return offer(index, other, Spare::Superseded);
    if (other.isWrite() && (isOrdered || !isAlike)) return offer(index, other, Spare::Write);
    if (isOrdered) return offer(index, other, Spare::OrderedRead);
    // Each byte prefers a cell of its own, or readers of different bytes would keep evicting one another.
    if (!isAlike) return offer(index, other, index == own_.firstByte() ? Spare::ReadInOwnPlace : Spare::UnorderedRead);

    // Two witnesses in one other group would both be ordered by a barrier there.
    const std::uint64_t group = other.moment().group();
    if (witnesses_ > 0 && group == firstGroup_ && group != own_.moment().group())
      return offer(index, other, Spare::Superseded);
    firstGroup_ = group;
    ++witnesses_;
  }

  void offer(unsigned index, Cell other, Spare spare) {
    if (spare <= spare_) return;
    index_ = index;
    victim_ = other;
    spare_ = spare;
  }

  /// Whoever conflicts with this access later differs from one of two others that did the same.
  [[nodiscard]] bool isWorthRecording() const {
    const Spare least = witnesses_ > 0 ? Spare::OrderedRead : own_.isWrite() ? Spare::Write : Spare::UnorderedRead;
    return witnesses_ < enoughWitnesses && spare_ >= least;
  }

  bool record(format::WordCells& cells) const {
    std::uint64_t expected = victim_.bits();
    return __atomic_compare_exchange_n(&cells[index_], &expected, own_.bits(), false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED);
  }

 private:
  static constexpr unsigned enoughWitnesses = 2;

  Cell own_;
  Cell victim_{0};
  unsigned index_ = 0;
  Spare spare_ = Spare::No;
  unsigned witnesses_ = 0;
  std::uint64_t firstGroup_ = 0;
};

Cell read(const volatile std::uint64_t& cell) { return Cell(cell); }

/// Takes a cell that is empty, or has an earlier access like this one by the same item.
bool takeIfFree(std::uint64_t& cell, Cell own) {
  std::uint64_t seen = cell;
  const Cell earlier(seen);
  const bool isFree =
      earlier.isEmpty() || (earlier.hasSameItem(own) && earlier.kind() == own.kind() && own.covers(earlier));
  return isFree && __atomic_compare_exchange_n(&cell, &seen, own.bits(), false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/// Whether no other cell has any of its bytes. Of two items that record at once, at least one sees the other.
bool isAlone(const format::WordCells& cells, Cell own) {
  std::uint64_t others = 0;
#pragma unroll
  for (unsigned step = 1; step < shadowWordBytes; ++step)
    others |= read(cells[(own.firstByte() + step) % cells.size()]).bits();
  return own.bytesSharedWith(Cell(others)) == 0;
}

[[gnu::always_inline]] void checkWord(format::WordCells& cells, Address word, Cell own, std::uint32_t flags,
                                      std::uint32_t position, bool isToRecord) {
  if (isToRecord && takeIfFree(cells[own.firstByte()], own)) {
    if (isAlone(cells, own)) return;
    isToRecord = false;
  }
  constexpr unsigned mostAttempts = 8;  // Endless retries would take quadratic time on a word that all items use.
#pragma nounroll
  for (unsigned attempt = 0;; ++attempt) {
    CellChoice choice(own);
#pragma nounroll
    for (unsigned index = 0; index < cells.size(); ++index) {
      const Cell other = read(cells[index]);
      if (other.isEmpty()) {
        choice.offer(index, other, Spare::Empty);
        continue;
      }
      const bool isOrdered = other.hasSameItem(own) || happensBefore(other.moment());
      if (!isOrdered && conflicts(other, own, flags)) failOnRace(word, other, own, flags, position);
      choice.add(index, other, isOrdered);
    }
    if (!isToRecord || attempt == mostAttempts || !choice.isWorthRecording()) return;
    // It looks again in any case, for those who came at the same time.
    isToRecord = !choice.record(cells);
  }
}

/// The bytes from `first` up to `last` of the word that starts `offset` bytes into an access, in their places.
std::uint32_t writtenValue(std::uint64_t offset, unsigned first, unsigned last, std::uint32_t flags,
                           std::uint64_t value) {
  if (!hasValue(flags)) return ~now().item;
  if ((flags & (format::writeAccess | format::atomicAccess)) != format::writeAccess) return 0;
  std::uint32_t word = 0;
  if ((flags & format::copyAccess) == 0) {
    word = std::rotr(value, static_cast<int>(offset % 8 * 8));
    return word & ~0U << 8 * first & ~0U >> 8 * (shadowWordBytes - last);
  }
#pragma nounroll
  for (unsigned byte = first; byte < last; ++byte)
    word |= std::uint32_t{*reinterpret_cast<const std::uint8_t*>(value + offset + byte)} << 8 * byte;
  return word;
}

}  // namespace

void checkForRaces(Address cells, Address address, std::uint64_t size, std::uint32_t flags, std::uint64_t value,
                   std::uint32_t position) noexcept {
  position = usersPosition(position);
  const Address end = address + size;
  auto* next = reinterpret_cast<format::WordCells*>(cells);
#pragma nounroll
  for (Address word = address / shadowWordBytes * shadowWordBytes; word < end; word += shadowWordBytes, ++next) {
    const unsigned first = word < address ? address - word : 0;
    const unsigned last = std::min(end - word, shadowWordBytes);
    const Cell own = Cell::of((1U << last) - (1U << first), flags,
                              writtenValue(word - address, first, last, flags, value), position);
    // After a block is freed, the map stops all but those who come at the same time. One cell is enough for them.
    checkWord(*next, word, own, flags, position, (flags & freeAccess) == 0 || word <= address);
  }
}

}  // namespace rhizome::device::sanitizer
