// What `std::cout.rdbuf()` gives: a buffer that holds nothing, and passes every character on to the host's.
#include "stdlib-cl/device.hpp"
#include "stdlib-cl/output.hpp"
#include "stdlib-cl/streams/console_variable.hpp"

namespace rhizome::device {

/// Any call of a buffer's virtual function may seem to lead here, so each asks whether its kernel can print.
class ConsoleBuffer final : public std::streambuf {
  std::streamsize xsputn(const char* text, std::streamsize size) override;
  int_type overflow(int_type c) override;
  int sync() override;
  pos_type seekoff(off_type, std::ios::seekdir, std::ios::openmode) override { return refuseSeeking(); }
  pos_type seekpos(pos_type, std::ios::openmode) override { return refuseSeeking(); }

  static pos_type refuseSeeking() {
    if (usesConsole()) rhizomeFault("a kernel has no position in std::cout, std::cerr or std::clog");
    return -1;
  }

  Channel channel_;
};

[[gnu::noinline]] std::streamsize ConsoleBuffer::xsputn(const char* text, std::streamsize size) {
  if (usesConsole() && size > 0) __builtin_memcpy(appendRecord(channel_, Operation::Bytes, size), text, size);
  return size;
}

ConsoleBuffer::int_type ConsoleBuffer::overflow(int_type c) {
  if (usesConsole() && c != traits_type::eof()) appendRecord(channel_, Operation::Byte, c);
  return traits_type::not_eof(c);
}

int ConsoleBuffer::sync() {
  if (usesConsole()) appendRecord(channel_, Operation::Flush);
  return 0;
}

namespace {

using OwnBuffer = ConsoleVariable<std::streambuf*, struct BufferTag>;
using HasOwnBuffer = ConsoleVariable<bool, struct BufferTag>;

}  // namespace

std::streambuf* bufferOf(Channel console) noexcept {
  if (usesRedirection() && isRedirected(console)) return OwnBuffer::get(console);
  return hostBufferOf(console);
}

void setBuffer(Channel console, std::streambuf* buffer) noexcept {
  OwnBuffer::set(console, buffer);
  HasOwnBuffer::set(console, buffer != hostBufferOf(console));
}

bool isRedirected(Channel console) noexcept { return HasOwnBuffer::get(console); }

}  // namespace rhizome::device
