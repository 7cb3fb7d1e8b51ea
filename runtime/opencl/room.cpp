#include "runtime/opencl/room.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "format/heap.hpp"
#include "rhizome/errors.hpp"
#include "runtime/core/extents.hpp"
#include "runtime/core/text.hpp"

namespace rhizome::opencl {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;
constexpr std::uint64_t partAlignment = 256;

/// Raises `size` well past `wanted`, so that repeats are few. Returns false if it is at `most` already.
bool enlarge(std::uint64_t& size, std::uint64_t wanted, std::uint64_t most) {
  if (size >= most) return false;
  size = std::min(most, std::max(8 * size, 2 * std::min(wanted, most)));
  return true;
}

}  // namespace

Room::Room(const format::Program& program, const format::Code& code, const Options& options, std::uint64_t items,
           std::uint64_t start, std::uint64_t limit, const Appetite& earlier)
    : program_(program), options_(options), items_(items), start_(start), limit_(limit) {
  constexpr std::uint64_t arenaPerItem = 256;
  constexpr std::uint64_t leastGrowth = 2048;
  if (program.allocates) {
    const std::uint64_t guess = std::clamp(std::min(items, mebibyte) * arenaPerItem, 4 * mebibyte, 256 * mebibyte);
    sizes_.arenaBytes = std::min(std::max(guess, earlier.arenaBytes), largestPart());
  }
  if (program.prints) sizes_.outputBytes = std::max(mebibyte, earlier.outputBytes);
  sizes_.stackBytes = code.stackBytes;
  if (code.growsStack) {
    const std::uint64_t guess = code.stackBytes + std::max(leastGrowth, mebibyte / items);
    sizes_.stackBytes = std::max(code.stackBytes, std::min(std::max(guess, earlier.stackBytes), options.stackBytes));
  }
}

format::ArenaHeader Room::arena() const {
  // An arena that is no larger than the cap keeps it without counting.
  const bool mayPassCap = sizes_.arenaBytes > options_.allocationBytes;
  return format::planArena(sizes_.arenaBytes, items_,
                           mayPassCap ? std::max<std::uint64_t>(options_.allocationBytes, 1) : 0);
}

std::uint64_t Room::outputAddress() const {
  return start_ + (program_.allocates && arenaElsewhere_ == 0 ? core::roundUp(arena().totalBytes(), partAlignment) : 0);
}

std::uint64_t Room::scratchAddress() const {
  return outputAddress() + core::roundUp(sizes_.outputBytes, partAlignment);
}

std::optional<std::string> Room::grow(format::Reason::Kind lack, std::uint64_t wanted) {
  if (lack == format::Reason::Kind::StackFull) {
    if (enlarge(sizes_.stackBytes, 0, options_.stackBytes)) return std::nullopt;
    return fmt::format("the stack passed the cap of {} bytes set by Options::stackBytes", options_.stackBytes);
  }
  if (lack == format::Reason::Kind::ArenaFull) {
    if (enlarge(sizes_.arenaBytes, wanted, largestPart() - sizes_.outputBytes)) return std::nullopt;
    return fmt::format(
        "allocations filled the {} bytes that the device has for them, within the cap of {} set by "
        "Options::allocationBytes",
        sizes_.arenaBytes, options_.allocationBytes);
  }
  if (enlarge(sizes_.outputBytes, wanted, std::min(1024 * mebibyte, largestPart() - sizes_.arenaBytes)))
    return std::nullopt;
  return fmt::format("the launch printed more than {} bytes", sizes_.outputBytes);
}

void checkFits(std::string_view user, std::uint64_t bytes, const DeviceInfo& device) {
  if (bytes > device.maxAllocation)
    throw TooLarge(fmt::format("{} needs a buffer of {} bytes ({}), but the largest on {} is {} bytes ({})", user,
                               bytes, core::bytesText(bytes), device.name, device.maxAllocation,
                               core::bytesText(device.maxAllocation)));
}

void checkLocalsFit(const format::Program& program, const format::Code& code, const Options& options) {
  if (code.stackBytes > options.stackBytes)
    throw KernelFault(fmt::format("the locals of {} take {} bytes, past the cap of {} set by Options::stackBytes",
                                  program.name, code.stackBytes, options.stackBytes),
                      "", 0, 0);
}

std::string printedText(const graph::Outcome& outcome, const Room& room, std::uint64_t printedBytes) {
  std::string text(std::min(printedBytes, room.sizes().outputBytes), '\0');
  if (!text.empty())
    outcome.read(std::array{graph::Download{room.outputAddress(), std::as_writable_bytes(std::span(text))}});
  return text;
}

void print(const graph::Outcome& outcome, const Room& room, std::uint64_t printedBytes) {
  if (printedBytes == 0) return;
  const std::string text = printedText(outcome, room, printedBytes);
  std::fwrite(text.data(), 1, text.size(), stdout);
}

}  // namespace rhizome::opencl
