#include "runtime/support/trace.hpp"

#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <nlohmann/json.hpp>
#include <utility>

#include "runtime/support/environment.hpp"
#include "runtime/support/log.hpp"

namespace rhizome::runtime {
namespace {

class TraceFile {
 public:
  /// Null if there is to be no trace. Never destroyed: a launch may come from a static destructor.
  static TraceFile* instance() {
    static TraceFile* const file = open();
    return file;
  }

  void add(const nlohmann::json& event, bool isLastOfCall) {
    const std::string text = event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    const std::scoped_lock lock(mutex_);
    std::fputs(std::exchange(separator_, ",\n"), file_);
    std::fputs(text.c_str(), file_);
    if (!isLastOfCall) return;
    // The next event overwrites the bracket, so the file is whole however the process ends.
    std::fputs("]\n", file_);
    if (std::fseek(file_, -2, SEEK_CUR) != 0 && !std::exchange(hasFailed_, true))
      logger().warn("the trace is incomplete: {}", std::strerror(errno));
  }

 private:
  explicit TraceFile(std::FILE* file) : file_(file) {}

  static TraceFile* open() {
    std::optional<std::string> path = environmentVariable("RHIZOME_TRACE");
    if (!path) return nullptr;
    boost::replace_all(*path, "%p", std::to_string(getpid()));
    if (std::FILE* const file = std::fopen(path->c_str(), "we")) return new TraceFile(file);
    logger().warn("cannot write RHIZOME_TRACE to \"{}\": {}", *path, std::strerror(errno));
    return nullptr;
  }

  std::mutex mutex_;
  std::FILE* file_;
  const char* separator_ = "[";
  bool hasFailed_ = false;
};

double inMicroseconds(std::chrono::duration<double, std::micro> time) { return time.count(); }

nlohmann::json sliceOf(const std::string& name, const char* category, Instant start, Instant end) {
  return {{"name", name},
          {"cat", category},
          {"ph", "X"},
          {"ts", inMicroseconds(start.time_since_epoch())},
          {"dur", inMicroseconds(end - start)},
          {"pid", getpid()},
          {"tid", gettid()}};
}

}  // namespace

bool isTracing() noexcept { return TraceFile::instance() != nullptr; }

void tracePhase(const char* name, Instant start, Instant end) noexcept {
  try {
    if (TraceFile* const file = TraceFile::instance()) file->add(sliceOf(name, "phase", start, end), false);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    // A launch that has begun to update the host must go on.
  }
}

void traceCall(const std::string& name, Instant start, Instant end, const std::string& device, const Stats* stats) {
  nlohmann::json slice = sliceOf(name, "call", start, end);
  slice["args"] = {{"device", device}, {"failed", stats == nullptr}};
  if (stats)
    slice["args"].update({{"bytesToDevice", stats->bytesToDevice},
                          {"bytesFromDevice", stats->bytesFromDevice},
                          {"executeMicroseconds", inMicroseconds(stats->execute)},
                          {"version", stats->version}});
  if (TraceFile* const file = TraceFile::instance()) file->add(slice, true);
}

}  // namespace rhizome::runtime
