// <cctype>, and comparing strings without regard to case. A test that holds returns the same bit as the host's.
#include <cctype>
#include <cstddef>

#include "stdlib-cl/text/characters.hpp"

namespace rhizome::device {
namespace {

bool isVisible(int c) { return isBetween(c, '!', '~'); }
bool isLetterOrDigit(int c) { return digitValue(c) < largestBase; }

/// The host takes a negative `char`, other than EOF, for its unsigned value.
int asUnsigned(int c) { return isBetween(c, -128, -2) ? c + 256 : c; }

}  // namespace

extern "C" {

int isalnum(int c) noexcept { return isLetterOrDigit(c) ? _ISalnum : 0; }
int isalpha(int c) noexcept { return isLower(toLower(c)) ? _ISalpha : 0; }
int isblank(int c) noexcept { return c == ' ' || c == '\t' ? _ISblank : 0; }
int iscntrl(int c) noexcept { return isBetween(c, 0, ' ' - 1) || c == '\x7f' ? _IScntrl : 0; }
int isdigit(int c) noexcept { return isDigit(c); }  // Host compilers expand this one to a comparison.
int isgraph(int c) noexcept { return isVisible(c) ? _ISgraph : 0; }
int islower(int c) noexcept { return isLower(c) ? _ISlower : 0; }
int isprint(int c) noexcept { return isVisible(c) || c == ' ' ? _ISprint : 0; }
int ispunct(int c) noexcept { return isVisible(c) && !isLetterOrDigit(c) ? _ISpunct : 0; }
int isspace(int c) noexcept { return isSpace(c) ? _ISspace : 0; }
int isupper(int c) noexcept { return isUpper(c) ? _ISupper : 0; }
int isxdigit(int c) noexcept { return digitValue(c) < 16 ? _ISxdigit : 0; }
int isascii(int c) noexcept { return isBetween(c, 0, 127); }
int tolower(int c) noexcept { return toLower(asUnsigned(c)); }
int toupper(int c) noexcept { return toUpper(asUnsigned(c)); }

int strncasecmp(const char* left, const char* right, std::size_t limit) noexcept {
  for (std::size_t i = 0; i < limit; ++i) {
    const int order = toLower(static_cast<unsigned char>(left[i])) - toLower(static_cast<unsigned char>(right[i]));
    if (order != 0 || left[i] == '\0') return order;
  }
  return 0;
}
int strcasecmp(const char* left, const char* right) noexcept { return strncasecmp(left, right, ~std::size_t{0}); }

}  // extern "C"
}  // namespace rhizome::device
