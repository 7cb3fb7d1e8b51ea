// Keeps a stack of the user's calls that are under way, and adds it to a fault's record. Calls that were inlined need
// no entry, since a position names its callers.
#include <algorithm>

#include "stdlib-cl/fault.hpp"
#include "stdlib-cl/sanitizer/shadow.hpp"

namespace rhizome::device::sanitizer {

/// How many calls are under way, in the upper half, and the position of the last.
using CallState = std::uint64_t;

void startCalls(std::uint32_t* room) SANITIZER_ENTRY(startCalls);
CallState callState() SANITIZER_ENTRY(callState);
void enterCall(CallState outer, std::uint32_t position) SANITIZER_ENTRY(enterCall);
void leaveCall(CallState outer) SANITIZER_ENTRY(leaveCall);
void saveCallsOfThrow(Address exception, std::uint32_t position) SANITIZER_ENTRY(saveCallsOfThrow);
void restoreCallsOfThrow(Address exception) SANITIZER_ENTRY(restoreCallsOfThrow);
void recordFault(std::uint32_t reason, std::uint32_t position, std::uint64_t first, std::uint64_t second,
                 std::uint64_t third) SANITIZER_ENTRY(recordFault);

namespace {

using format::mostTracedCalls;

thread_local std::uint32_t* calls;
thread_local std::uint32_t depth;
thread_local std::uint32_t lastPosition;
// Unwinding runs destructors, whose calls overwrite the stack. So the last throw has a copy, which follows it.
thread_local Address thrown;
thread_local CallState stateOfThrow;

void copyCalls(std::uint32_t* target) {
  const std::uint32_t count = std::min(std::uint32_t{depth}, mostTracedCalls);
#pragma nounroll
  for (std::uint32_t index = 0; index < count; ++index) target[index] = calls[index];
}

}  // namespace

std::uint32_t usersPosition(std::uint32_t position) noexcept {
  return position == noPosition ? lastPosition : position;
}

void blame(std::uint32_t position) noexcept { lastPosition = usersPosition(position); }

/// `room` has space for two stacks if the kernel unwinds, and is null if it makes no call.
void startCalls(std::uint32_t* room) noexcept {
  calls = room;
  lastPosition = noPosition;
}

CallState callState() noexcept { return CallState{depth} << 32 | lastPosition; }

void enterCall(CallState outer, std::uint32_t position) noexcept {
  const std::uint32_t index = outer >> 32;
  if (index < mostTracedCalls) calls[index] = position;
  depth = index + 1;
  lastPosition = position;
}

void leaveCall(CallState outer) noexcept {
  depth = outer >> 32;
  lastPosition = outer;
}

/// An exception that is thrown again keeps the calls of its first throw.
void saveCallsOfThrow(Address exception, std::uint32_t position) noexcept {
  if (exception == thrown) return;
  thrown = exception;
  stateOfThrow = CallState{depth} << 32 | usersPosition(position);
  copyCalls(calls + mostTracedCalls);
}

void restoreCallsOfThrow(Address exception) noexcept {
  calls += mostTracedCalls;
  leaveCall(exception == thrown ? stateOfThrow : noPosition);
}

/// Takes the place of "support.recordFault".
[[gnu::noinline]] void recordFault(std::uint32_t reason, std::uint32_t position, std::uint64_t first,
                                   std::uint64_t second, std::uint64_t third) noexcept {
  if (!recordIfFirst(reason, usersPosition(position), first, second, third)) return;
  header().fault.depth = depth;
  copyCalls(header().fault.calls);
}

}  // namespace rhizome::device::sanitizer
