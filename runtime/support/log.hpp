// The library's log: the spdlog logger "rhizome", on stderr.
#pragma once

#include <spdlog/logger.h>

namespace rhizome::runtime {

/// Shows warnings and errors only, unless RHIZOME_LOG names another level.
spdlog::logger& logger();

}  // namespace rhizome::runtime
