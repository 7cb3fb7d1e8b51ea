// Words and lines from a `std::istream`. For `char`, libstdc++ has these only in its binary.
#include <istream>
#include <limits>

#include "stdlib-cl/streams/guard.hpp"
#include "stdlib-cl/streams/locale.hpp"
#include "stdlib-cl/text/characters.hpp"

namespace rhizome::device {
namespace {

using std::ios;
using std::streamsize;
using Traits = std::char_traits<char>;

constexpr streamsize unlimited = std::numeric_limits<streamsize>::max();

/// Gives `keep` the characters before the first for which `isEnd` holds, until `count` reaches `most`. Returns the next
/// one, which stays in the buffer.
template <class IsEnd, class Keep>
int takeUntil(std::streambuf& buffer, streamsize& count, streamsize most, IsEnd isEnd, Keep keep) {
  int next = buffer.sgetc();
  for (; count < most && next != Traits::eof() && !isEnd(next); next = buffer.snextc(), ++count)
    keep(static_cast<char>(next));
  return next;
}

ios::iostate failureIfNone(streamsize count) { return count == 0 ? ios::failbit : ios::goodbit; }

/// The caller has made a sentry.
template <class Keep>
ios::iostate takeWord(std::istream& stream, streamsize most, Keep keep) {
  requireClassic(localeOf(stream));
  streamsize count = 0;
  const ios::iostate state = withBuffer(stream, [&](std::streambuf& buffer) {
    const int next = takeUntil(buffer, count, most, [](int c) { return isSpace(c); }, keep);
    stream.width(0);
    return count < most && next == Traits::eof() ? ios::eofbit : ios::goodbit;
  });
  return state | failureIfNone(count);
}

/// The same. `count` includes the delimiter.
template <class Keep>
ios::iostate takeLine(std::istream& stream, streamsize& count, streamsize most, char delimiter, Keep keep) {
  const auto isDelimiter = [&](int c) { return c == Traits::to_int_type(delimiter); };
  return withBuffer(stream, [&](std::streambuf& buffer) {
    const int next = takeUntil(buffer, count, most, isDelimiter, keep);
    if (!isDelimiter(next)) return next == Traits::eof() ? ios::eofbit : ios::failbit;
    buffer.sbumpc();
    ++count;
    return ios::goodbit;
  });
}

}  // namespace
}  // namespace rhizome::device

namespace std {

using namespace rhizome::device;

template <>
[[gnu::noinline]] istream& operator>>(istream& stream, string& word) {
  ios::iostate state = ios::failbit;
  if (istream::sentry(stream, /*noskipws=*/false)) {
    word.clear();
    state = takeWord(stream, stream.width() > 0 ? stream.width() : unlimited, [&](char c) { word.push_back(c); });
  }
  addState(stream, state);
  return stream;
}

[[gnu::noinline]] void __istream_extract(istream& stream, char* word, streamsize size) {
  ios::iostate state = ios::failbit;
  if (istream::sentry(stream, /*noskipws=*/false)) {
    if (stream.width() > 0) size = std::min(size, stream.width());
    state = takeWord(stream, size - 1, [&](char c) { *word++ = c; });
    *word = '\0';
  }
  addState(stream, state);
}

template <>
[[gnu::noinline]] istream& getline(istream& stream, string& line, char delimiter) {
  streamsize count = 0;
  ios::iostate state = ios::goodbit;
  if (istream::sentry(stream, /*noskipws=*/true)) {
    line.clear();
    state = takeLine(stream, count, unlimited, delimiter, [&](char c) { line.push_back(c); });
  }
  addState(stream, state | failureIfNone(count));
  return stream;
}

template <>
[[gnu::noinline]] istream& istream::getline(char* line, streamsize size, char delimiter) {
  _M_gcount = 0;
  iostate state = goodbit;
  if (sentry(*this, /*noskipws=*/true))
    state = takeLine(*this, _M_gcount, size - 1, delimiter, [&](char c) { *line++ = c; });
  if (size > 0) *line = '\0';
  addState(*this, state | failureIfNone(_M_gcount));
  return *this;
}

template <>
[[gnu::noinline]] istream& istream::ignore(streamsize most, int_type delimiter) {
  _M_gcount = 0;
  if (!sentry(*this, /*noskipws=*/true) || most <= 0) return *this;
  addState(*this, withBuffer(*this, [&](streambuf& buffer) {
    const int next = takeUntil(buffer, _M_gcount, most, [&](int c) { return c == delimiter; }, [](char) {});
    if (_M_gcount == most) return goodbit;
    if (next == Traits::eof()) return eofbit;
    buffer.sbumpc();
    ++_M_gcount;
    return goodbit;
  }));
  return *this;
}

template <>
istream& istream::ignore(streamsize most) {
  return ignore(most, Traits::eof());
}

template <>
[[gnu::noinline]] streamsize __copy_streambufs_eof(streambuf* source, streambuf* target, bool& isExhausted) {
  streamsize count = 0;
  const auto isRefused = [&](int c) { return target->sputc(static_cast<char>(c)) == Traits::eof(); };
  isExhausted = takeUntil(*source, count, unlimited, isRefused, [](char) {}) == Traits::eof();
  return count;
}

}  // namespace std
