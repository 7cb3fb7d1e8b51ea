// A device has only the "C" locale. Where the host's would give other text, a work-item fails.
#pragma once

#include <bit>

#include "format/console.hpp"
#include "stdlib-cl/device.hpp"

namespace rhizome::device {

std::uint64_t hostLocaleWord() noexcept asm("arg.hostStreams6");
static_assert(offsetof(format::HostStreams, locale) == 6 * sizeof(std::uint64_t));

inline format::HostLocale hostLocale() { return std::bit_cast<format::HostLocale>(hostLocaleWord()); }

/// For what follows the C library's locale.
inline void requireDecimalPoint(bool mayGroupDigits = false) {
  if (hostLocale().hasOtherDecimalPoint || (mayGroupDigits && hostLocale().groupsDigits))
    rhizomeFault(
        "the host's locale writes numbers in its own way, which a device cannot; call setlocale(LC_NUMERIC, \"C\")");
}

}  // namespace rhizome::device
