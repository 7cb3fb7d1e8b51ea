// Reads, saves and restores the formats of the host's standard streams.
#include <langinfo.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <sstream>

#include "runtime/launch/console.hpp"
#include "runtime/support/standard_streams.hpp"

namespace rhizome::runtime {
namespace {

std::int32_t saturated(std::streamsize size) {
  using Limits = std::numeric_limits<std::int32_t>;
  return static_cast<std::int32_t>(std::clamp<std::streamsize>(size, Limits::min(), Limits::max()));
}

format::StreamFormat describeConsole(unsigned index) {
  const ConsoleFormat host = ConsoleFormat::of(*consoles[index]);
  const auto ownLocale = static_cast<format::LocaleId>(static_cast<unsigned>(format::LocaleId::OfCout) + index);
  const auto tied = std::ranges::find(consoles, host.tie);
  return {.width = saturated(host.width),
          .precision = saturated(host.precision),
          .flags = static_cast<std::uint16_t>(host.flags),
          .fill = host.fill,
          .state = static_cast<std::uint8_t>(host.state),
          .exceptions = static_cast<std::uint8_t>(host.exceptions),
          .locale = host.locale == std::locale::classic() ? format::LocaleId::Classic : ownLocale,
          .tie = tied != consoles.end() ? static_cast<format::Tie>(tied - consoles.begin())
                 : host.tie             ? format::Tie::Other
                                        : format::Tie::None,
          .unused = 0};
}

}  // namespace

std::unique_lock<std::recursive_mutex> lockConsole() {
  static auto& mutex = *new std::recursive_mutex;  // Never destroyed: a launch may come from a static destructor.
  return std::unique_lock(mutex);
}

format::HostStreamWords describeHostStreams() {
  const auto lock = lockConsole();
  format::HostStreams host{};
  for (unsigned index = 0; index < consoles.size(); ++index) host.formats[index] = describeConsole(index);
  host.locale.global = std::locale() == std::locale::classic() ? format::LocaleId::Classic : format::LocaleId::Global;
  host.locale.hasOtherDecimalPoint = std::string_view(nl_langinfo(RADIXCHAR)) != ".";
  host.locale.groupsDigits = *nl_langinfo(THOUSEP) != '\0';
  static const bool capitalizesFixed =
      (std::ostringstream() << std::fixed << std::uppercase << HUGE_VAL).str() == "INF";
  host.locale.capitalizesFixed = capitalizesFixed;
  return std::bit_cast<format::HostStreamWords>(host);
}

ConsoleFormat ConsoleFormat::of(const std::ostream& stream) {
  return {stream.width(),   stream.precision(),  stream.flags(),  stream.fill(),
          stream.rdstate(), stream.exceptions(), stream.getloc(), stream.tie()};
}

void ConsoleFormat::applyTo(std::ostream& stream) const {
  if (stream.width() != width) stream.width(width);
  if (stream.precision() != precision) stream.precision(precision);
  if (stream.flags() != flags) stream.flags(flags);
  if (stream.fill() != fill) stream.fill(fill);
  if (stream.getloc() != locale) stream.imbue(locale);
  if (stream.tie() != tie) stream.tie(tie);
  if (stream.rdstate() == state && stream.exceptions() == exceptions) return;
  stream.exceptions(std::ios::goodbit);
  stream.clear(state);
  try {
    stream.exceptions(exceptions);
  } catch (const std::ios::failure&) {  // NOLINT(bugprone-empty-catch)
    // The mask is set, and the item has had its throw.
  }
}

ConsoleFormats ConsoleFormats::current() {
  const auto lock = lockConsole();
  return {{ConsoleFormat::of(std::cout), ConsoleFormat::of(std::cerr), ConsoleFormat::of(std::clog)}};
}

void ConsoleFormats::apply() const {
  for (unsigned index = 0; index < consoles.size(); ++index) streams[index].applyTo(*consoles[index]);
}

ItemFormats::ItemFormats() : lock_(lockConsole()), initial_(ConsoleFormats::current()), final_(initial_) {}

ItemFormats::~ItemFormats() {
  endItem();
  final_.apply();
}

void ItemFormats::endItem() {
  for (unsigned index = 0; index < consoles.size(); ++index) {
    const ConsoleFormat left = ConsoleFormat::of(*consoles[index]);
    if (left == initial_.streams[index]) continue;
    final_.streams[index] = left;
    initial_.streams[index].applyTo(*consoles[index]);
  }
}

}  // namespace rhizome::runtime
