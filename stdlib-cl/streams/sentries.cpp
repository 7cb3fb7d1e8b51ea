// What a stream does before each operation.
#include <istream>
#include <ostream>

#include "stdlib-cl/streams/guard.hpp"
#include "stdlib-cl/streams/locale.hpp"
#include "stdlib-cl/text/characters.hpp"

namespace rhizome::device {
namespace {

/// Not through `flush`, whose own sentry would make every insertion recursive.
[[gnu::noinline]] void flushTies(const std::ios& stream) {
  for (std::ostream* tied = stream.tie(); tied && tied->good(); tied = tied->tie()) {
    if (isPrintedByHost(*tied)) {
      printOn(consoleOf(*tied), Operation::Flush);
      return;
    }
    if (tied->rdbuf()->pubsync() == -1) tied->setstate(std::ios::badbit);
  }
}

std::ios::iostate skipSpace(std::streambuf& buffer) {
  for (;; buffer.sbumpc()) {
    const int next = buffer.sgetc();
    if (!isSpace(next)) return next == std::char_traits<char>::eof() ? std::ios::eofbit : std::ios::goodbit;
  }
}

}  // namespace
}  // namespace rhizome::device

namespace std {

using namespace rhizome::device;

template <>
[[gnu::noinline]] ostream::sentry::sentry(ostream& stream) : _M_ok(false), _M_os(stream) {
  ios& base = stream;
  if (usesTies() && !isPrintedByHost(base) && base.good()) flushTies(base);
  _M_ok = base.good();
  if (base.bad()) base.setstate(ios::failbit);
}

template <>
[[gnu::noinline]] istream::sentry::sentry(istream& stream, bool keepsSpace) : _M_ok(false) {
  ios& base = stream;
  ios::iostate state = ios::goodbit;
  if (usesTies() && base.good()) flushTies(base);
  if (!keepsSpace && base.good() && (base.flags() & ios::skipws)) {
    requireClassic(localeOf(base));
    state = withBuffer(base, [](streambuf& buffer) { return skipSpace(buffer); });
  }
  _M_ok = base.good() && state == ios::goodbit;
  if (!_M_ok) base.setstate(state | ios::failbit);
}

}  // namespace std
