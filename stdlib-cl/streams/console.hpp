// `std::cout`, `cerr` and `clog`. Each is a constant, whose address is the same for every work-item. What an item sets
// is kept in variables of its own, so this folder replaces every method of libstdc++'s that touches a stream's state.
#pragma once

#include <ios>

#include "format/console.hpp"
#include "stdlib-cl/streams/features.hpp"

namespace rhizome::device {

using format::Channel;
using format::Operation;
using format::StreamFormat;

inline constexpr auto noConsole = static_cast<Channel>(format::consoleCount);

// Any other function that names a console makes `usesConsole()` true.
Channel consoleOf(const std::ios_base& stream) noexcept asm("rhizome.consoleOf");
std::ostream* consoleStream(Channel console) noexcept asm("rhizome.consoleStream");

inline bool isConsole(const std::ios_base& stream) {
  return usesConsole() && (!usesOwnStreams() || consoleOf(stream) != noConsole);
}

StreamFormat formatOf(Channel console) noexcept;
void setFormat(Channel console, StreamFormat changed) noexcept;

/// The one that leads to the host.
std::streambuf* hostBufferOf(Channel console) noexcept;
/// The same, unless the work-item has set another.
std::streambuf* bufferOf(Channel console) noexcept;
void setBuffer(Channel console, std::streambuf* buffer) noexcept;
bool isRedirected(Channel console) noexcept;

/// Whether what is written to `stream` is left to the host.
inline bool isPrintedByHost(const std::ios_base& stream) {
  return isConsole(stream) && !(usesRedirection() && isRedirected(consoleOf(stream)));
}

/// Records an operation, and changes the format as that will on the host. Returns the room for its text.
char* printOn(Channel console, Operation operation, std::uint64_t value = 0) noexcept;

/// Reads what a stream keeps in `own`, and a console in the member `ofConsole` of its format.
template <auto ofConsole, class Value>
Value setting(const std::ios_base& stream, const Value& own) {
  return isConsole(stream) ? static_cast<Value>(formatOf(consoleOf(stream)).*ofConsole) : own;
}

/// Changes it, and returns the value that it had.
template <auto ofConsole, class Value>
Value exchangeSetting(const std::ios_base& stream, Value& own, Value value) {
  const Value old = setting<ofConsole>(stream, own);
  if (isConsole(stream)) {
    StreamFormat changed = formatOf(consoleOf(stream));
    changed.*ofConsole = static_cast<std::remove_reference_t<decltype(changed.*ofConsole)>>(value);
    setFormat(consoleOf(stream), changed);
  } else {
    own = value;
  }
  return old;
}

}  // namespace rhizome::device
