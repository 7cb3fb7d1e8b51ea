// Numbers for a `std::ostream`. The console records them, and any other stream gets the text that `std::num_put` gives.
#include <memory>
#include <ostream>

#include "stdlib-cl/device.hpp"
#include "stdlib-cl/streams/insertion.hpp"
#include "stdlib-cl/streams/locale.hpp"
#include "stdlib-cl/text/host_locale.hpp"
#include "stdlib-cl/text/write_real.hpp"

namespace rhizome::device {
namespace {

using std::ios;

unsigned baseOf(ios::fmtflags flags) {
  const ios::fmtflags base = flags & ios::basefield;
  return base == ios::hex ? 16 : base == ios::oct ? 8 : 10;
}

/// Outside base 10, a negative number is written as its bits, which `mask` selects.
[[gnu::noinline]] void insertInteger(std::ostream& stream, std::uint64_t value, bool isSigned, std::uint64_t mask,
                                     ios::fmtflags flags) {
  requireClassic(localeOf(stream));
  char text[sizeof "01777777777777777777777"];
  Writer out(text, sizeof text);
  const unsigned base = baseOf(flags);
  if (base != 10) {
    value &= mask;
    if ((flags & ios::showbase) && value != 0) out.put(base == 16 ? "0x" : "0");
  } else if (isSigned && static_cast<std::int64_t>(value) < 0) {
    value = -value;
    out.put('-');
  } else if (isSigned && (flags & ios::showpos)) {
    out.put('+');
  }
  const std::size_t prefix = base == 8 ? 0 : out.length();
  out.putNumber(value, base, 1);
  if (flags & ios::uppercase) out.capitalizeFrom(0);
  insertField(stream, text, out.length(), prefix);
}

/// Returns the length of the sign, or else of the "0x".
std::size_t writeAsStream(Writer& out, Binary value, ios::fmtflags flags, std::streamsize precision) {
  const ios::fmtflags field = flags & ios::floatfield;
  const Notation notation = field == ios::fixed        ? Notation::Fixed
                            : field == ios::scientific ? Notation::Scientific
                            : field == ios::floatfield ? Notation::Hexadecimal
                                                       : Notation::General;
  const bool isHexadecimal = notation == Notation::Hexadecimal;
  if (value.isNegative() || (flags & ios::showpos)) out.put(value.isNegative() ? '-' : '+');
  const std::size_t sign = out.length();
  if (isHexadecimal && value.isFinite()) out.put("0x");
  const std::size_t prefix = sign > 0 ? sign : out.length();
  writeReal(out, value, notation, isHexadecimal ? -1 : static_cast<int>(precision), flags & ios::showpoint);
  if ((flags & ios::uppercase) && (notation != Notation::Fixed || hostLocale().capitalizesFixed)) out.capitalizeFrom(0);
  return prefix;
}

/// Formats again if the text is long. A loop does that, so that a driver inlines only one copy.
[[gnu::noinline]] void insertReal(std::ostream& stream, Binary value) {
  requireClassic(localeOf(stream));
  char shortText[64];
  std::unique_ptr<char[]> longText;
  for (std::size_t room = sizeof shortText;; longText = std::make_unique_for_overwrite<char[]>(room)) {
    char* const text = longText ? longText.get() : shortText;
    Writer out(text, room);
    const std::size_t prefix = writeAsStream(out, value, stream.flags(), stream.precision());
    if (out.length() <= room) return insertField(stream, text, out.length(), prefix);
    room = out.length();
  }
}

template <class Integer>
void insertInBuffer(std::ostream& stream, Integer value) {
  constexpr auto mask = static_cast<std::make_unsigned_t<Integer>>(-1);
  insertInteger(stream, value, std::is_signed_v<Integer>, mask, stream.flags());
}

void insertInBuffer(std::ostream& stream, bool value) {
  if (!(stream.flags() & ios::boolalpha)) return insertInBuffer(stream, long{value});
  requireClassic(localeOf(stream));
  insertField(stream, value ? "true" : "false", value ? 4 : 5);
}

void insertInBuffer(std::ostream& stream, const void* pointer) {
  const ios::fmtflags flags = (stream.flags() & ~(ios::basefield | ios::uppercase)) | ios::hex | ios::showbase;
  insertInteger(stream, reinterpret_cast<std::uintptr_t>(pointer), false, ~std::uint64_t{0}, flags);
}

void insertInBuffer(std::ostream& stream, double value) { insertReal(stream, Binary::of(value)); }

void insertInBuffer(std::ostream& stream, long double value) {
  if ((stream.flags() & ios::floatfield) == ios::floatfield)
    rhizomeFault("a device cannot write the hexadecimal digits of a long double; convert it to double");
  insertInBuffer(stream, static_cast<double>(value));
}

template <class Number>
std::ostream& insertNumber(std::ostream& stream, Operation operation, Number value) {
  if (!isPrintedByHost(stream))
    insertInBuffer(stream, value);
  else if constexpr (std::is_floating_point_v<Number>)
    printOn(consoleOf(stream), operation, Binary::of(static_cast<double>(value)).bits);
  else if constexpr (std::is_pointer_v<Number>)
    printOn(consoleOf(stream), operation, reinterpret_cast<std::uintptr_t>(value));
  else
    printOn(consoleOf(stream), operation, value);
  return stream;
}

}  // namespace
}  // namespace rhizome::device

namespace std {

using namespace rhizome::device;

template <>
ostream& ostream::operator<<(short value) {
  return insertNumber(*this, Operation::Short, value);
}

template <>
ostream& ostream::operator<<(int value) {
  return insertNumber(*this, Operation::Int, value);
}

// The other operators call this method.
// NOLINTBEGIN(bugprone-macro-parentheses): it defines a function.
#define RHIZOME_INSERT(Number, operation)                    \
  template <>                                                \
  template <>                                                \
  ostream& ostream::_M_insert(Number value) {                \
    return insertNumber(*this, Operation::operation, value); \
  }
// NOLINTEND(bugprone-macro-parentheses)

RHIZOME_INSERT(bool, Bool)
RHIZOME_INSERT(long, Long)
RHIZOME_INSERT(long long, Long)
RHIZOME_INSERT(unsigned long, UnsignedLong)
RHIZOME_INSERT(unsigned long long, UnsignedLong)
RHIZOME_INSERT(double, Double)
RHIZOME_INSERT(long double, LongDouble)
RHIZOME_INSERT(const void*, Pointer)

}  // namespace std
