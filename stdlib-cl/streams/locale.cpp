// As much of `std::locale` as streams need: copying one, and classifying characters in the "C" locale.
#include "stdlib-cl/streams/locale.hpp"

#include <array>

#include "stdlib-cl/text/characters.hpp"
#include "stdlib-cl/text/host_locale.hpp"

namespace rhizome::device {
namespace {

using Classes = std::ctype_base::mask;

constexpr Classes classesOf(int c) {
  const bool isVisible = isBetween(c, '!', '~');
  const bool isLetterOrDigit = digitValue(c) < largestBase;
  return (isUpper(c) ? _ISupper | _ISalpha : 0) | (isLower(c) ? _ISlower | _ISalpha : 0) | (isDigit(c) ? _ISdigit : 0) |
         (digitValue(c) < 16 ? _ISxdigit : 0) | (isSpace(c) ? _ISspace : 0) | (c == ' ' || c == '\t' ? _ISblank : 0) |
         (isVisible ? _ISgraph : 0) | (isVisible || c == ' ' ? _ISprint : 0) | (c < ' ' || c == '\x7f' ? _IScntrl : 0) |
         (isLetterOrDigit ? _ISalnum : 0) | (isVisible && !isLetterOrDigit ? _ISpunct : 0);
}

constexpr auto classTable = [] {
  std::array<Classes, std::ctype<char>::table_size> table{};
  for (std::size_t c = 0; c < table.size(); ++c) table[c] = classesOf(static_cast<int>(c));
  return table;
}();

/// The bytes of a `std::ctype<char>`. The methods below, and those that only read the table, need no others.
constexpr struct {
  const void* before[6];
  const Classes* table;
  char after[sizeof(std::ctype<char>) - 7 * sizeof(void*)];
} ctypeObject{{}, classTable.data(), {}};

#pragma GCC diagnostic ignored "-Winvalid-offsetof"
static_assert(offsetof(std::ctype<char>, _M_table) == sizeof ctypeObject.before);

constexpr const void* classicLocale = nullptr;
static_assert(format::LocaleId::Classic == format::LocaleId{});

}  // namespace

void requireClassic(format::LocaleId id) noexcept {
  if (id != format::LocaleId::Classic)
    rhizomeFault(
        "a device has only the \"C\" locale, but this stream or the host has another; call "
        "imbue(std::locale::classic())");
}

const std::ctype<char>& useCtype(const std::locale& locale) noexcept asm("_ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale");
const std::ctype<char>& useCtype(const std::locale& locale) noexcept {
  requireClassic(idOf(locale));
  return reinterpret_cast<const std::ctype<char>&>(ctypeObject);
}

// These replace inline methods, which would make virtual calls and fill caches.
char widen(const std::ctype<char>&, char c) noexcept asm("_ZNKSt5ctypeIcE5widenEc");
char narrow(const std::ctype<char>&, char c, char) noexcept asm("_ZNKSt5ctypeIcE6narrowEcc");
char upperCase(const std::ctype<char>&, char c) noexcept asm("_ZNKSt5ctypeIcE7toupperEc");
char lowerCase(const std::ctype<char>&, char c) noexcept asm("_ZNKSt5ctypeIcE7tolowerEc");

char widen(const std::ctype<char>&, char c) noexcept { return c; }
char narrow(const std::ctype<char>&, char c, char) noexcept { return c; }
char upperCase(const std::ctype<char>&, char c) noexcept { return static_cast<char>(toUpper(c)); }
char lowerCase(const std::ctype<char>&, char c) noexcept { return static_cast<char>(toLower(c)); }

}  // namespace rhizome::device

namespace std {

using namespace rhizome::device;

locale::locale() noexcept : _M_impl(asLocaleBody(hostLocale().global)) {}
locale::locale(_Impl* body) noexcept : _M_impl(body) {}
locale::locale(const locale& other) noexcept = default;
locale::~locale() noexcept {}

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies a number.
const locale& locale::operator=(const locale& other) noexcept {
  _M_impl = other._M_impl;
  return *this;
}

const locale& locale::classic() { return reinterpret_cast<const locale&>(classicLocale); }

bool locale::operator==(const locale& other) const noexcept {
  // Two of the host's may be equal under different ids.
  if (_M_impl != other._M_impl && _M_impl) requireClassic(idOf(other));
  return _M_impl == other._M_impl;
}

string locale::name() const {
  requireClassic(idOf(*this));
  return "C";
}

}  // namespace std
