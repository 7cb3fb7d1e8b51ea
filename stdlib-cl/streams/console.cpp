// A work-item's variables start as zeros, so they hold how its formats differ from the host's.
#include "stdlib-cl/streams/console.hpp"

#include <bit>

#include "stdlib-cl/device.hpp"
#include "stdlib-cl/output.hpp"
#include "stdlib-cl/streams/console_variable.hpp"

namespace rhizome::device {

std::uint64_t coutSizes() noexcept asm("arg.hostStreams0");
std::uint64_t coutFlags() noexcept asm("arg.hostStreams1");
std::uint64_t cerrSizes() noexcept asm("arg.hostStreams2");
std::uint64_t cerrFlags() noexcept asm("arg.hostStreams3");
std::uint64_t clogSizes() noexcept asm("arg.hostStreams4");
std::uint64_t clogFlags() noexcept asm("arg.hostStreams5");

/// The bytes of a `std::ostream`, which no constant expression can construct.
struct ConsoleObject {
  const void* vtable;
  const void* baseVtable;  ///< Its `std::ios` starts here.
  char state[sizeof(std::ios) - sizeof(void*)];
};

extern const void* const ostreamVtable[10] asm("_ZTVSo");
constexpr ConsoleObject consoleObject{&ostreamVtable[3], &ostreamVtable[8], {}};
extern const ConsoleObject coutObject asm("_ZSt4cout") = consoleObject;
extern const ConsoleObject cerrObject asm("_ZSt4cerr") = consoleObject;
extern const ConsoleObject clogObject asm("_ZSt4clog") = consoleObject;

/// The bytes of a `ConsoleBuffer`.
struct BufferObject {
  const void* vtable;
  char pointers[sizeof(std::streambuf) - sizeof(void*)];
  Channel channel;
};

extern const void* const bufferVtable[16] asm("_ZTVN7rhizome6device13ConsoleBufferE");

namespace {

constexpr BufferObject hostBuffers[] = {{&bufferVtable[2], {}, Channel::CoutBuffer},
                                        {&bufferVtable[2], {}, Channel::CerrBuffer},
                                        {&bufferVtable[2], {}, Channel::ClogBuffer}};

/// A `StreamFormat`.
struct FormatWords {
  std::uint64_t sizes;
  std::uint64_t flags;
};

using SizeChanges = ConsoleVariable<std::uint64_t, struct SizesTag>;
using FlagChanges = ConsoleVariable<std::uint64_t, struct FlagsTag>;

/// Turns a format into its difference from the host's, and back.
FormatWords relativeToHost(Channel console, FormatWords words) {
  return {words.sizes ^ forConsole(console, coutSizes(), cerrSizes(), clogSizes()),
          words.flags ^ forConsole(console, coutFlags(), cerrFlags(), clogFlags())};
}

void keepFormat(Channel console, StreamFormat changed) {
  const FormatWords changes = relativeToHost(console, std::bit_cast<FormatWords>(changed));
  SizeChanges::set(console, changes.sizes);
  FlagChanges::set(console, changes.flags);
}

}  // namespace

Channel consoleOf(const std::ios_base& stream) noexcept {
  const void* const address = &stream;
  // Without branches, which LLVM would copy into each caller's.
  const unsigned steps = 3 * (address == &coutObject.baseVtable) + 2 * (address == &cerrObject.baseVtable) +
                         (address == &clogObject.baseVtable);
  return static_cast<Channel>(static_cast<unsigned>(noConsole) - steps);
}

std::ostream* consoleStream(Channel console) noexcept {
  const ConsoleObject* const object = forConsole(console, &coutObject, &cerrObject, &clogObject);
  return reinterpret_cast<std::ostream*>(const_cast<ConsoleObject*>(object));
}

std::streambuf* hostBufferOf(Channel console) noexcept {
  return reinterpret_cast<std::streambuf*>(const_cast<BufferObject*>(&hostBuffers[static_cast<unsigned>(console)]));
}

[[gnu::noinline]] StreamFormat formatOf(Channel console) noexcept {
  return std::bit_cast<StreamFormat>(relativeToHost(console, {SizeChanges::get(console), FlagChanges::get(console)}));
}

[[gnu::noinline]] void setFormat(Channel console, StreamFormat changed) noexcept {
  const auto before = std::bit_cast<FormatWords>(formatOf(console));
  const auto after = std::bit_cast<FormatWords>(changed);
  if (before.sizes == after.sizes && before.flags == after.flags) return;
  keepFormat(console, changed);
  *reinterpret_cast<FormatWords*>(appendRecord(console, Operation::Format)) = after;
}

[[gnu::noinline]] char* printOn(Channel console, Operation operation, std::uint64_t value) noexcept {
  StreamFormat after = formatOf(console);
  if (after.state & std::ios::badbit) after.state |= std::ios::failbit;
  if (after.state == std::ios::goodbit && operation >= Operation::Text) after.width = 0;
  keepFormat(console, after);
  return appendRecord(console, operation, value);
}

}  // namespace rhizome::device
