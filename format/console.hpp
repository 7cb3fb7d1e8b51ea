// What a kernel prints. A work-item appends a record for each operation on a standard stream, and after the launch the
// host repeats those operations on its own streams. So a number for `std::cout` is never formatted on a device.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace rhizome::format {

/// The first three are the `std::ostream`s, and the next three their stream buffers.
enum class Channel : std::uint8_t { Cout, Cerr, Clog, CoutBuffer, CerrBuffer, ClogBuffer, Stdout, Stderr };
inline constexpr unsigned consoleCount = 3;

/// A device has only the "C" locale. It can pass any other on, but not use it.
enum class LocaleId : std::uint8_t {
  Classic,
  Global,
  OfCout,  ///< What the host had imbued it with. Those of the other two streams follow.
};

/// What `tie()` gives.
enum class Tie : std::uint8_t { Cout, Cerr, Clog, None, Other };

/// All that a kernel can read or set of `std::cout`, `cerr` or `clog`.
struct alignas(std::uint64_t) StreamFormat {
  std::int32_t width;
  std::int32_t precision;
  std::uint16_t flags;
  char fill;
  std::uint8_t state;
  std::uint8_t exceptions;
  LocaleId locale;
  Tie tie;
  std::uint8_t unused;
};

struct alignas(std::uint64_t) HostLocale {
  LocaleId global;
  /// These two are of the C library's locale, which `printf` and `strtod` follow.
  bool hasOtherDecimalPoint;
  bool groupsDigits;
  bool capitalizesFixed;  ///< Whether `fixed` and `uppercase` give "INF", as only newer releases of libstdc++ do.
  std::uint8_t unused[4];
};

/// How the host stands at the start of a launch. A kernel gets the words that it reads as arguments.
struct HostStreams {
  std::array<StreamFormat, consoleCount> formats;
  HostLocale locale;
};
using HostStreamWords = std::array<std::uint64_t, sizeof(HostStreams) / sizeof(std::uint64_t)>;

enum class Operation : std::uint8_t {
  End,     ///< The output was full. Nothing valid follows.
  Format,  ///< A `StreamFormat` follows.
  Flush,
  Byte,
  Bytes,  ///< As many as the value says follow, like those of `Text`.
  // The rest are insertions with `<<`.
  Text,
  Character,
  Bool,
  Short,
  Int,
  Long,
  UnsignedLong,
  Double,
  LongDouble,  ///< The value holds a `double`.
  Pointer,
};

struct Record {
  Operation operation : 4;
  Channel channel : 3;
  std::uint64_t startsItem : 1;  ///< In a launch in steps, an item starts once for each.
  std::uint64_t item : 56;       ///< The linear global id.
  std::uint64_t value;
};
static_assert(sizeof(Record) == 16);

/// The distance from a record to the next.
constexpr std::uint64_t recordBytes(Operation operation, std::uint64_t value) {
  const bool hasText = operation == Operation::Bytes || operation == Operation::Text;
  const std::uint64_t following = hasText ? value : operation == Operation::Format ? sizeof(StreamFormat) : 0;
  return sizeof(Record) + (following + alignof(Record) - 1) / alignof(Record) * alignof(Record);
}

/// The `Type::key`s of `std::ostream` and `FILE`. A pointer to either travels only as the name of a standard stream.
inline constexpr std::string_view ostreamKey = "So";
inline constexpr std::string_view fileKey = "8_IO_FILE";

}  // namespace rhizome::format
