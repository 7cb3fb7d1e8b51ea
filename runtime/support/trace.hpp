// The timeline that RHIZOME_TRACE asks for, in the Trace Event format that Perfetto opens.
#pragma once

#include <chrono>
#include <string>

#include "rhizome/stats.hpp"

namespace rhizome::runtime {

using Instant = std::chrono::steady_clock::time_point;

bool isTracing() noexcept;

/// Each adds a slice to the calling thread's track. A call's slice leaves the file complete; `stats` is null if the
/// call failed.
void tracePhase(const char* name, Instant start, Instant end) noexcept;
void traceCall(const std::string& name, Instant start, Instant end, const std::string& device, const Stats* stats);

}  // namespace rhizome::runtime
