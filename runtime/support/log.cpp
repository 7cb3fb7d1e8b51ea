#include "runtime/support/log.hpp"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "runtime/support/environment.hpp"
#include "runtime/support/text.hpp"

namespace rhizome::runtime {
namespace {

std::shared_ptr<spdlog::logger> makeLogger() {
  // A program that uses spdlog may register its own first, to send the lines elsewhere.
  if (auto registered = spdlog::get("rhizome")) return registered;

  auto made = spdlog::stderr_color_mt("rhizome");
  const std::string name = lowerCase(environmentVariable("RHIZOME_LOG").value_or("warn"));
  const auto level = spdlog::level::from_str(name);
  const bool known = level != spdlog::level::off || name == "off";
  made->set_level(known ? level : spdlog::level::warn);
  if (!known) made->warn("RHIZOME_LOG is \"{}\", but the levels are trace, debug, info, warn, error and off", name);
  return made;
}

}  // namespace

spdlog::logger& logger() {
  // Never destroyed: a launch may come from a static destructor.
  static const auto* const instance = new std::shared_ptr(makeLogger());
  return **instance;
}

}  // namespace rhizome::runtime
