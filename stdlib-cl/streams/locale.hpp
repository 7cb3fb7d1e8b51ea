// On a device a `std::locale` holds only a `format::LocaleId`.
#pragma once

#include "stdlib-cl/streams/console.hpp"

namespace rhizome::device {

inline format::LocaleId idOf(const std::locale& locale) {
  return static_cast<format::LocaleId>(reinterpret_cast<std::uintptr_t>(locale._M_impl));
}

inline std::locale::_Impl* asLocaleBody(format::LocaleId id) {
  return reinterpret_cast<std::locale::_Impl*>(static_cast<std::uintptr_t>(id));
}

inline format::LocaleId localeOf(const std::ios_base& stream) {
  return isConsole(stream) ? formatOf(consoleOf(stream)).locale : idOf(stream._M_ios_locale);
}

/// A work-item that would use any other locale fails.
void requireClassic(format::LocaleId id) noexcept;

}  // namespace rhizome::device
