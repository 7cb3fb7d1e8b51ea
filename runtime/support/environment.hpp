// Reading the environment variables that steer the library.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace rhizome::runtime {

/// An empty variable counts as unset, as is usual in a shell.
inline std::optional<std::string> environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  if (!value || !*value) return std::nullopt;
  return value;
}

}  // namespace rhizome::runtime
