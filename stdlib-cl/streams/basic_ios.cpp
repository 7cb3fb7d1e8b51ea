// The methods of `std::ios` that touch a stream's state or its locale.
#include <algorithm>
#include <ostream>

#include "stdlib-cl/device.hpp"
#include "stdlib-cl/streams/locale.hpp"

namespace std {

using namespace rhizome::device;
using rhizome::format::Tie;

template <>
ios::iostate ios::rdstate() const {
  return setting<&StreamFormat::state>(*this, _M_streambuf_state);
}

template <>
ios::iostate ios::exceptions() const {
  return setting<&StreamFormat::exceptions>(*this, _M_exception);
}

template <>
streambuf* ios::rdbuf() const {
  return isConsole(*this) ? bufferOf(consoleOf(*this)) : _M_streambuf;
}

template <>
[[gnu::noinline]] void ios::clear(iostate state) {
  if (!rdbuf()) state |= badbit;
  exchangeSetting<&StreamFormat::state>(*this, _M_streambuf_state, state);
  if (usesExceptionMasks() && (exceptions() & state)) __throw_ios_failure("basic_ios::clear");
  if (usesConsole() && (exceptions() & state))
    rhizomeFault("a stream failed, for which the host had asked for a std::ios_base::failure");
}

/// Called by a handler, for what a stream's buffer has thrown.
template <>
[[gnu::noinline]] void ios::_M_setstate(iostate state) {
  exchangeSetting<&StreamFormat::state>(*this, _M_streambuf_state, rdstate() | state);
  if (exceptions() & state) throw;
}

template <>
void ios::exceptions(iostate mask) {
  noteExceptionMasks();
  exchangeSetting<&StreamFormat::exceptions>(*this, _M_exception, mask);
  clear(rdstate());
}

template <>
streambuf* ios::rdbuf(streambuf* buffer) {
  noteOwnStreams();
  noteRedirection();
  streambuf* const old = rdbuf();
  if (isConsole(*this))
    setBuffer(consoleOf(*this), buffer);
  else
    _M_streambuf = buffer;
  clear();
  return old;
}

template <>
ostream* ios::tie() const {
  if (!isConsole(*this)) return _M_tie;
  const Tie tied = formatOf(consoleOf(*this)).tie;
  if (tied == Tie::Other) rhizomeFault("the host has tied the console to a stream that a kernel cannot use");
  return tied == Tie::None ? nullptr : consoleStream(static_cast<Channel>(tied));
}

}  // namespace std

namespace rhizome::device {
namespace {

void setTie(std::ios& stream, std::ostream* tied) {
  if (!isConsole(stream)) {
    stream._M_tie = tied;
    return;
  }
  if (tied && !isConsole(*tied)) rhizomeFault("a kernel cannot tie the console to a stream of its own");
  StreamFormat changed = formatOf(consoleOf(stream));
  changed.tie = tied ? static_cast<format::Tie>(consoleOf(*tied)) : format::Tie::None;
  setFormat(consoleOf(stream), changed);
}

}  // namespace
}  // namespace rhizome::device

namespace std {

template <>
ostream* ios::tie(ostream* tied) {
  noteTies();
  ostream* const old = tie();
  setTie(*this, tied);
  return old;
}

template <>
char ios::fill() const {
  if (isConsole(*this)) return formatOf(consoleOf(*this)).fill;
  return _M_fill_init ? _M_fill : ' ';
}

template <>
char ios::fill(char given) {
  const char old = fill();
  exchangeSetting<&StreamFormat::fill>(*this, _M_fill, given);
  if (!isConsole(*this)) _M_fill_init = true;
  return old;
}

template <>
char ios::widen(char c) const {
  return c;
}

template <>
char ios::narrow(char c, char) const {
  return c;
}

/// A stream uses no facet on a device.
template <>
void ios::_M_cache_locale(const locale&) {}

template <>
locale ios::imbue(const locale& given) {
  const locale old = ios_base::imbue(given);
  if (!isPrintedByHost(*this) && rdbuf()) rdbuf()->pubimbue(given);
  return old;
}

template <>
[[gnu::noinline]] ios& ios::copyfmt(const ios& other) {
  if (this == &other) return *this;
  flags(other.flags());
  width(other.width());
  precision(other.precision());
  fill(other.fill());
  setTie(*this, other.tie());
  ios_base::imbue(other.getloc());
  if (!isConsole(*this)) {
    _M_word_size = other._M_word_size;
    std::copy_n(other._M_local_word, _S_local_word_size, _M_local_word);
  }
  exchangeSetting<&StreamFormat::exceptions>(*this, _M_exception, other.exceptions());
  clear(rdstate());
  return *this;
}

}  // namespace std
