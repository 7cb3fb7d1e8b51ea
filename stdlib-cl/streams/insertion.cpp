// Text for a `std::ostream`. Each operation chooses inline between the host and a buffer, and then makes one call.
#include "stdlib-cl/streams/insertion.hpp"

#include <cstring>
#include <ostream>

#include "stdlib-cl/streams/guard.hpp"

namespace rhizome::device {
namespace {

using Traits = std::char_traits<char>;

/// `write` returns whether the buffer took everything.
template <class Write>
void writeWithSentry(std::ostream& stream, Write write) {
  const std::ostream::sentry sentry(stream);
  if (!sentry) return;
  addState(stream, withBuffer(stream, [&](std::streambuf& buffer) {
             return write(buffer) ? std::ios::goodbit : std::ios::badbit;
           }));
}

[[gnu::noinline]] void putInBuffer(std::ostream& stream, char c) {
  writeWithSentry(stream, [&](std::streambuf& buffer) { return buffer.sputc(c) != Traits::eof(); });
}

[[gnu::noinline]] void writeInBuffer(std::ostream& stream, const char* text, std::streamsize size) {
  writeWithSentry(stream, [&](std::streambuf& buffer) { return buffer.sputn(text, size) == size; });
}

[[gnu::noinline]] void flushBuffer(std::ostream& stream) {
  if (stream.rdbuf()) writeWithSentry(stream, [](std::streambuf& buffer) { return buffer.pubsync() != -1; });
}

[[gnu::noinline]] void insertCharacter(std::ostream& stream, char c) {
  stream.width() == 0 ? putInBuffer(stream, c) : insertField(stream, &c, 1);
}

[[gnu::noinline]] void printText(Channel console, Operation operation, const char* text, std::size_t size) {
  __builtin_memcpy(printOn(console, operation, size), text, size);
}

[[gnu::noinline]] std::streamsize lengthOf(const char* text) { return static_cast<std::streamsize>(std::strlen(text)); }

}  // namespace

[[gnu::noinline]] void insertField(std::ostream& stream, const char* text, std::streamsize size,
                                   std::streamsize prefix) {
  writeWithSentry(stream, [&](std::streambuf& buffer) {
    std::streamsize padding = stream.width(0) - size;
    const std::ios::fmtflags side = stream.flags() & std::ios::adjustfield;
    const std::streamsize before = padding <= 0 || side == std::ios::left ? size
                                   : side == std::ios::internal           ? prefix
                                                                          : 0;
    if (before > 0 && buffer.sputn(text, before) != before) return false;
    for (const char fill = stream.fill(); padding > 0; --padding)
      if (buffer.sputc(fill) == Traits::eof()) return false;
    return before == size || buffer.sputn(text + before, size - before) == size - before;
  });
}

}  // namespace rhizome::device

namespace std {

using namespace rhizome::device;

template <>
ostream& ostream::put(char c) {
  if (isPrintedByHost(*this))
    printOn(consoleOf(*this), Operation::Byte, static_cast<unsigned char>(c));
  else
    putInBuffer(*this, c);
  return *this;
}

template <>
ostream& ostream::write(const char* text, streamsize size) {
  if (!isPrintedByHost(*this))
    writeInBuffer(*this, text, size);
  else if (size >= 0)
    printText(consoleOf(*this), Operation::Bytes, text, size);
  else
    setstate(badbit);
  return *this;
}

template <>
ostream& ostream::flush() {
  if (isPrintedByHost(*this))
    printOn(consoleOf(*this), Operation::Flush);
  else
    flushBuffer(*this);
  return *this;
}

template <>
ostream& __ostream_insert(ostream& stream, const char* text, streamsize size) {
  if (isPrintedByHost(stream))
    printText(consoleOf(stream), Operation::Text, text, size);
  else
    insertField(stream, text, size);
  return stream;
}

template <>
ostream& operator<< <char_traits<char>>(ostream& stream, char c) {
  if (isPrintedByHost(stream))
    printOn(consoleOf(stream), Operation::Character, static_cast<unsigned char>(c));
  else
    insertCharacter(stream, c);
  return stream;
}

template <>
ostream& operator<< <char_traits<char>>(ostream& stream, const char* text) {
  if (text) return __ostream_insert(stream, text, lengthOf(text));
  stream.setstate(ios::badbit);
  return stream;
}

}  // namespace std
