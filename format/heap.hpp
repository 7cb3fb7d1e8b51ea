// The launch's one buffer, as the runtime lays it out and the device library sees it:
//
//   null zone | header | statics | the object graph | guarded ranges | marks | arena | printed output |
//   working memory | environment | group blocks | stacks | item heaps | shadow memory
//
// A device pointer is an offset from the start of the buffer, so null is 0.
#pragma once

#include <cstdint>

namespace rhizome::format {

/// Of a deeper stack, a fault keeps the outermost calls and the last one.
inline constexpr std::uint32_t mostTracedCalls = 24;

/// The first failure of a launch. Messages stay on the host.
struct FaultRecord {
  std::uint32_t claimed;                 ///< Set by the item that fills in the rest.
  std::uint32_t reason;                  ///< An index into `Catalog::reasons`.
  std::uint32_t position;                ///< An index into `Catalog::positions`.
  std::uint32_t depth;                   ///< In a sanitized kernel: how many calls were under way.
  std::uint64_t item[3];                 ///< The global id.
  std::uint64_t values[3];               ///< What the reason's message refers to.
  std::uint32_t calls[mostTracedCalls];  ///< Their positions, from the kernel on.
};

/// What was sent of memory whose extent the host does not know, such as an array on its stack.
struct GuardedRange {
  std::uint64_t start;
  std::uint64_t end;
};

/// Where the `GuardedRange`s of a launch lie, by rising address.
struct GuardedRanges {
  std::uint64_t address;
  std::uint64_t count;
};

/// All zeros at the start of a launch, but for the guarded ranges.
struct HeapHeader {
  FaultRecord fault;
  std::uint64_t printedBytes;
  GuardedRanges guardedRanges;
  /// `fault.claimed` as it was when the current step started. Unlike that, it is the same for all items of the step.
  std::uint32_t hasStepFailed = 0;
  std::uint32_t locks = 0;     ///< A device without 64-bit atomics takes one of these bits for each.
  std::uint64_t returned = 0;  ///< A number that a launch in steps gives back.
};

/// Nothing lives below the header, so that a stray use of a null pointer damages nothing.
inline constexpr std::uint64_t headerAddress = 256;
inline constexpr std::uint64_t staticsAddress = 512;
static_assert(headerAddress + sizeof(HeapHeader) <= staticsAddress);

/// Every work-item's stack starts at a multiple of this.
inline constexpr std::uint64_t stackAlignment = 16;
inline constexpr std::uint64_t groupBlockAlignment = 256;

}  // namespace rhizome::format
