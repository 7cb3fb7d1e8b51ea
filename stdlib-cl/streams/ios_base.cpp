// `std::ios_base`. It is no template, so its inline methods can be replaced only by their symbols.
#include <climits>

#include "stdlib-cl/device.hpp"
#include "stdlib-cl/streams/locale.hpp"

namespace rhizome::device {

using std::ios_base;
using std::streamsize;
using Flags = ios_base::fmtflags;

Flags flagsOf(const ios_base& stream) noexcept asm("_ZNKSt8ios_base5flagsEv");
Flags replaceFlags(ios_base& stream, Flags flags) noexcept asm("_ZNSt8ios_base5flagsESt13_Ios_Fmtflags");
Flags setFlags(ios_base& stream, Flags flags) noexcept asm("_ZNSt8ios_base4setfESt13_Ios_Fmtflags");
Flags setFlags(ios_base& stream, Flags flags, Flags mask) noexcept asm("_ZNSt8ios_base4setfESt13_Ios_FmtflagsS0_");
void unsetFlags(ios_base& stream, Flags mask) noexcept asm("_ZNSt8ios_base6unsetfESt13_Ios_Fmtflags");
streamsize precisionOf(const ios_base& stream) noexcept asm("_ZNKSt8ios_base9precisionEv");
streamsize setPrecision(ios_base& stream, streamsize precision) noexcept asm("_ZNSt8ios_base9precisionEl");
streamsize widthOf(const ios_base& stream) noexcept asm("_ZNKSt8ios_base5widthEv");
streamsize setWidth(ios_base& stream, streamsize width) noexcept asm("_ZNSt8ios_base5widthEl");
std::locale copyLocale(const ios_base& stream) noexcept asm("_ZNKSt8ios_base6getlocEv");

namespace {

void checkFitsFormat(const ios_base& stream, streamsize size) {
  if ((size < INT_MIN || size > INT_MAX) && isConsole(stream))
    rhizomeFault("the width or precision {0} is too large for the console", size);
}

}  // namespace

Flags flagsOf(const ios_base& stream) noexcept { return setting<&StreamFormat::flags>(stream, stream._M_flags); }

Flags replaceFlags(ios_base& stream, Flags flags) noexcept {
  return exchangeSetting<&StreamFormat::flags>(stream, stream._M_flags, flags);
}

Flags setFlags(ios_base& stream, Flags flags) noexcept { return setFlags(stream, flags, flags); }

Flags setFlags(ios_base& stream, Flags flags, Flags mask) noexcept {
  return replaceFlags(stream, (flagsOf(stream) & ~mask) | (flags & mask));
}

void unsetFlags(ios_base& stream, Flags mask) noexcept { setFlags(stream, Flags{}, mask); }

streamsize precisionOf(const ios_base& stream) noexcept {
  return setting<&StreamFormat::precision>(stream, stream._M_precision);
}

streamsize setPrecision(ios_base& stream, streamsize precision) noexcept {
  checkFitsFormat(stream, precision);
  return exchangeSetting<&StreamFormat::precision>(stream, stream._M_precision, precision);
}

streamsize widthOf(const ios_base& stream) noexcept { return setting<&StreamFormat::width>(stream, stream._M_width); }

streamsize setWidth(ios_base& stream, streamsize width) noexcept {
  checkFitsFormat(stream, width);
  return exchangeSetting<&StreamFormat::width>(stream, stream._M_width, width);
}

std::locale copyLocale(const ios_base& stream) noexcept { return std::locale(asLocaleBody(localeOf(stream))); }

}  // namespace rhizome::device

namespace std {

using namespace rhizome::device;

ios_base::ios_base() noexcept
    : _M_precision(),
      _M_width(),
      _M_flags(),
      _M_exception(),
      _M_streambuf_state(),
      _M_callbacks(),
      _M_word_size(_S_local_word_size),
      _M_word(_M_local_word) {
  noteOwnStreams();
}

ios_base::~ios_base() = default;

void ios_base::_M_init() noexcept {
  _M_precision = 6;
  _M_width = 0;
  _M_flags = skipws | dec;
  _M_ios_locale = locale();
}

locale ios_base::imbue(const locale& given) noexcept {
  const locale old = copyLocale(*this);
  if (isConsole(*this)) {
    StreamFormat changed = formatOf(consoleOf(*this));
    changed.locale = idOf(given);
    setFormat(consoleOf(*this), changed);
  } else {
    _M_ios_locale = given;
  }
  return old;
}

/// A console has no words, nor has a stream that copied its format.
ios_base::_Words& ios_base::_M_grow_words(int, bool) {
  rhizomeFault("iword and pword take only the first 8 indices on a device, and not those of std::cout, cerr or clog");
}

void ios_base::_M_move(ios_base& other) noexcept {
  _M_precision = other._M_precision;
  _M_width = other._M_width;
  _M_flags = other._M_flags;
  _M_exception = other._M_exception;
  _M_streambuf_state = other._M_streambuf_state;
  _M_ios_locale = other._M_ios_locale;
  _M_word_size = other._M_word_size;
  std::swap(_M_local_word, other._M_local_word);
}

void ios_base::_M_swap(ios_base& other) noexcept {
  std::swap(_M_precision, other._M_precision);
  std::swap(_M_width, other._M_width);
  std::swap(_M_flags, other._M_flags);
  std::swap(_M_exception, other._M_exception);
  std::swap(_M_streambuf_state, other._M_streambuf_state);
  std::swap(_M_ios_locale, other._M_ios_locale);
  std::swap(_M_word_size, other._M_word_size);
  std::swap(_M_local_word, other._M_local_word);
}

/// A kernel's text keeps its order either way, so the host is not told.
bool ios_base::sync_with_stdio(bool isWanted) {
  thread_local bool isOff = false;
  const bool wasOn = !isOff;
  isOff |= !isWanted;
  return wasOn;
}

ios_base::Init::Init() = default;
ios_base::Init::~Init() {}

}  // namespace std
