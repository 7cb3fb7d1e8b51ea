// <cwctype> in the "C" locale, where only ASCII has classes, and the numbers of <cwchar>.
#include <cctype>
#include <cinttypes>
#include <cstdlib>

// <cwchar> would bring inline definitions.
using WideInt = unsigned;

namespace rhizome::device {
namespace {

constexpr WideInt asciiCount = 128;

/// Gives `read` the ASCII start of `text`, which is all that a number can be made of.
template <class Read>
auto readNarrowed(const wchar_t* text, wchar_t** end, Read read) {
  std::size_t length = 0;
  while (text[length] > 0 && static_cast<WideInt>(text[length]) < asciiCount) ++length;
  auto* const narrow = static_cast<char*>(std::malloc(length + 1));
  for (std::size_t i = 0; i < length; ++i) narrow[i] = static_cast<char>(text[i]);
  narrow[length] = '\0';
  char* stop = narrow;
  const auto value = read(narrow, &stop);
  if (end) *end = const_cast<wchar_t*>(text) + (stop - narrow);
  std::free(narrow);
  return value;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define RHIZOME_WIDE_CLASS(name) \
  int isw##name(WideInt c) noexcept { return c < asciiCount ? is##name(static_cast<int>(c)) : 0; }
#define RHIZOME_WIDE_REAL(Real, suffix)                                                                          \
  Real wcsto##suffix(const wchar_t* text, wchar_t** end) noexcept {                                              \
    return readNarrowed(text, end, [](const char* narrow, char** stop) { return strto##suffix(narrow, stop); }); \
  }
// Since glibc 2.38, the headers lead C++ programs to the second name.
#define RHIZOME_WIDE_INTEGER(Integer, suffix)                                                                         \
  Integer __isoc23_strto##suffix(const char*, char**, int) noexcept;                                                  \
  Integer wcsto##suffix(const wchar_t* text, wchar_t** end, int base) noexcept {                                      \
    return readNarrowed(text, end,                                                                                    \
                        [=](const char* narrow, char** stop) { return strto##suffix(narrow, stop, base); });          \
  }                                                                                                                   \
  Integer __isoc23_wcsto##suffix(const wchar_t* text, wchar_t** end, int base) noexcept {                             \
    return readNarrowed(text, end,                                                                                    \
                        [=](const char* narrow, char** stop) { return __isoc23_strto##suffix(narrow, stop, base); }); \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

RHIZOME_WIDE_CLASS(alnum)
RHIZOME_WIDE_CLASS(alpha)
RHIZOME_WIDE_CLASS(blank)
RHIZOME_WIDE_CLASS(cntrl)
RHIZOME_WIDE_CLASS(digit)
RHIZOME_WIDE_CLASS(graph)
RHIZOME_WIDE_CLASS(lower)
RHIZOME_WIDE_CLASS(print)
RHIZOME_WIDE_CLASS(punct)
RHIZOME_WIDE_CLASS(space)
RHIZOME_WIDE_CLASS(upper)
RHIZOME_WIDE_CLASS(xdigit)

WideInt towlower(WideInt c) noexcept { return c < asciiCount ? tolower(static_cast<int>(c)) : c; }
WideInt towupper(WideInt c) noexcept { return c < asciiCount ? toupper(static_cast<int>(c)) : c; }

RHIZOME_WIDE_REAL(float, f)
RHIZOME_WIDE_REAL(double, d)
RHIZOME_WIDE_REAL(long double, ld)
RHIZOME_WIDE_INTEGER(long, l)
RHIZOME_WIDE_INTEGER(long long, ll)
RHIZOME_WIDE_INTEGER(long, imax)
RHIZOME_WIDE_INTEGER(unsigned long, ul)
RHIZOME_WIDE_INTEGER(unsigned long long, ull)
RHIZOME_WIDE_INTEGER(unsigned long, umax)

}  // extern "C"
}  // namespace rhizome::device
