#include "runtime/support/byte_diff.hpp"

#include <array>
#include <bit>

#include "runtime/support/parallel.hpp"

namespace rhizome::runtime {
namespace {

/// Stores those bytes of `value` that have a bit set in `flips`.
void writeChangedBytes(std::byte* to, Address flips, Address value) {
  const auto changed = std::bit_cast<std::array<std::byte, sizeof flips>>(flips);
  const auto bytes = std::bit_cast<std::array<std::byte, sizeof value>>(value);
  std::byte unused{};
  // Choosing the destination, rather than branching, keeps random data fast.
  for (std::size_t index = 0; index < bytes.size(); ++index)
    *(changed[index] != std::byte() ? to + index : &unused) = bytes[index];
}

void writeChangesAlone(std::byte* to, const std::byte* before, const std::byte* after, AddressRange part) {
  if (std::memcmp(before + part.start, after + part.start, part.size()) == 0) return;
  std::uint64_t done = part.start;
  for (; done + sizeof(Address) <= part.end; done += sizeof(Address)) {
    const Address was = load(before + done);
    const Address now = load(after + done);
    if (was != now) writeChangedBytes(to + done, was ^ now, now);
  }
  for (; done < part.end; ++done)
    if (before[done] != after[done]) to[done] = after[done];
}

}  // namespace

void writeChanges(std::byte* to, const std::byte* before, const std::byte* after, std::uint64_t size) noexcept {
  if (size <= bytesPerTask) return writeChangesAlone(to, before, after, {0, size});
  inParallelOrAlone((size + bytesPerTask - 1) / bytesPerTask, [&](std::uint64_t task) {
    writeChangesAlone(to, before, after, AddressRange::of(task * bytesPerTask, bytesPerTask).within({0, size}));
  });
}

void flipBits(std::byte* to, std::span<const std::byte> flips) noexcept {
  std::size_t done = 0;
  for (; done + sizeof(Address) <= flips.size(); done += sizeof(Address))
    if (const Address word = load(&flips[done])) writeChangedBytes(to + done, word, load(to + done) ^ word);
  for (; done < flips.size(); ++done)
    if (flips[done] != std::byte()) to[done] ^= flips[done];
}

}  // namespace rhizome::runtime
