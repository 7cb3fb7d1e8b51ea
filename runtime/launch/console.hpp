// The host's side of `std::cout`, `cerr`, `clog`, `stdout` and `stderr` in kernels ("format/console.hpp").
#pragma once

#include <functional>
#include <ios>
#include <locale>
#include <mutex>
#include <span>
#include <string>

#include "format/console.hpp"

namespace rhizome::runtime {

/// What a launch that starts now is told.
format::HostStreamWords describeHostStreams();

/// Repeats on the host's streams what the work-items did, one item after another. Each of `outputs` holds the records
/// of one device's buffer.
void printOutput(std::span<const std::string> outputs);

/// Everything that a work-item may set in one of the three `std::ostream`s.
struct ConsoleFormat {
  static ConsoleFormat of(const std::ostream& stream);
  /// Writes only what differs, and does not throw for the state that it sets.
  void applyTo(std::ostream& stream) const;
  bool operator==(const ConsoleFormat&) const = default;

  std::streamsize width;
  std::streamsize precision;
  std::ios::fmtflags flags;
  char fill;
  std::ios::iostate state;
  std::ios::iostate exceptions;
  std::locale locale;
  std::ostream* tie;
};

struct ConsoleFormats {
  static ConsoleFormats current();
  void apply() const;

  std::array<ConsoleFormat, format::consoleCount> streams;
};

/// Gives each work-item, in its turn, the formats that the launch found. In the end a stream has the format of the last
/// item that left it changed. Other launches wait to print while this lives.
class ItemFormats {
 public:
  ItemFormats();
  ItemFormats(const ItemFormats&) = delete;
  ItemFormats& operator=(const ItemFormats&) = delete;
  ~ItemFormats();

  [[nodiscard]] const ConsoleFormats& initial() const { return initial_; }
  /// Notes what the item has changed, and undoes it.
  void endItem();

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  ConsoleFormats initial_;
  ConsoleFormats final_;
};

/// Calls `action` with the streams set to `formats`, and discards what this thread prints meanwhile.
void runMuted(const ConsoleFormats& formats, const std::function<void()>& action);

/// Held by whatever reads or changes the streams for a launch.
std::unique_lock<std::recursive_mutex> lockConsole();

}  // namespace rhizome::runtime
