// Sorts a launch's records by work-item, and performs each on the host's stream.
#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "rhizome/errors.hpp"
#include "runtime/launch/console.hpp"
#include "runtime/support/standard_streams.hpp"

namespace rhizome::runtime {
namespace {

using format::Channel;
using format::Operation;

template <class Value>
Value valueAtStart(std::string_view bytes) {
  Value value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

[[noreturn]] void rejectRecord() {
  throw DeviceError("a kernel overwrote the text that it had printed, probably through a stray pointer");
}

/// Records of one item that lie side by side.
struct RecordRun {
  std::uint64_t item;
  std::string_view bytes;
};

void appendRuns(std::string_view output, std::vector<RecordRun>& runs) {
  const std::size_t earlier = runs.size();
  while (output.size() >= sizeof(format::Record)) {
    const auto record = valueAtStart<format::Record>(output);
    if (record.operation == Operation::End) return;
    const std::uint64_t size = format::recordBytes(record.operation, record.value);
    if (size > output.size() || size < sizeof record) rejectRecord();
    if (runs.size() > earlier && runs.back().item == record.item)
      runs.back().bytes = {runs.back().bytes.data(), runs.back().bytes.size() + size};
    else
      runs.push_back({record.item, output.substr(0, size)});
    output.remove_prefix(size);
  }
}

class Replay {
 public:
  void perform(std::string_view run) {
    while (!run.empty()) {
      const auto record = valueAtStart<format::Record>(run);
      perform(record, run.substr(sizeof record));
      run.remove_prefix(format::recordBytes(record.operation, record.value));
    }
  }

 private:
  void perform(const format::Record& record, std::string_view following) {
    if (record.startsItem && std::exchange(mayHaveChanged_, false)) formats_.endItem();
    const auto index = static_cast<unsigned>(record.channel) % format::consoleCount;
    const char byte = static_cast<char>(record.value);
    const std::string_view text =
        record.operation == Operation::Byte ? std::string_view(&byte, 1) : following.substr(0, record.value);
    if (record.channel >= Channel::Stdout)
      return onFile(record.channel == Channel::Stdout ? stdout : stderr, record, text);
    if (record.channel >= Channel::CoutBuffer) return onBuffer(consoles[index]->rdbuf(), record, text);
    mayHaveChanged_ |= record.operation == Operation::Format || consoles[index]->width() != 0;
    if (record.operation != Operation::Format) return onStream(*consoles[index], record, text);
    onHost(valueAtStart<format::StreamFormat>(following), index).applyTo(*consoles[index]);
  }

  static void onFile(std::FILE* file, const format::Record& record, std::string_view text) {
    if (record.operation == Operation::Flush)
      std::fflush(file);
    else
      std::fwrite(text.data(), 1, text.size(), file);
  }

  static void onBuffer(std::streambuf* buffer, const format::Record& record, std::string_view text) {
    if (!buffer) return;
    if (record.operation == Operation::Flush)
      buffer->pubsync();
    else
      buffer->sputn(text.data(), text.size());
  }

  static void onStream(std::ostream& stream, const format::Record& record, std::string_view text) {
    const std::uint64_t value = record.value;
    switch (record.operation) {
      case Operation::Flush: stream.flush(); return;
      case Operation::Byte: stream.put(static_cast<char>(value)); return;
      case Operation::Bytes: stream.write(text.data(), text.size()); return;
      case Operation::Text: stream << text; return;
      case Operation::Character: stream << static_cast<char>(value); return;
      case Operation::Bool: stream << (value != 0); return;
      case Operation::Short: stream << static_cast<short>(value); return;
      case Operation::Int: stream << static_cast<int>(value); return;
      case Operation::Long: stream << static_cast<std::int64_t>(value); return;
      case Operation::UnsignedLong: stream << value; return;
      case Operation::Double: stream << std::bit_cast<double>(value); return;
      case Operation::LongDouble: stream << static_cast<long double>(std::bit_cast<double>(value)); return;
      case Operation::Pointer: stream << std::bit_cast<const void*>(value); return;
      default: rejectRecord();
    }
  }

  [[nodiscard]] ConsoleFormat onHost(const format::StreamFormat& given, unsigned index) const {
    using format::Tie;
    return {.width = given.width,
            .precision = given.precision,
            .flags = static_cast<std::ios::fmtflags>(given.flags),
            .fill = given.fill,
            .state = static_cast<std::ios::iostate>(given.state),
            .exceptions = static_cast<std::ios::iostate>(given.exceptions),
            .locale = localeOf(given.locale),
            .tie = given.tie < Tie::None    ? consoles[static_cast<unsigned>(given.tie)]
                   : given.tie == Tie::None ? nullptr
                                            : formats_.initial().streams[index].tie};
  }

  [[nodiscard]] std::locale localeOf(format::LocaleId id) const {
    if (id == format::LocaleId::Classic) return std::locale::classic();
    if (id == format::LocaleId::Global) return {};
    const unsigned index = static_cast<unsigned>(id) - static_cast<unsigned>(format::LocaleId::OfCout);
    if (index >= format::consoleCount) rejectRecord();
    return formats_.initial().streams[index].locale;
  }

  ItemFormats formats_;
  bool mayHaveChanged_ = false;  ///< A format, since the item started.
};

}  // namespace

void printOutput(std::span<const std::string> outputs) {
  std::vector<RecordRun> runs;
  for (const std::string& output : outputs) appendRuns(output, runs);
  if (runs.empty()) return;
  std::ranges::stable_sort(runs, {}, &RecordRun::item);
  Replay replay;
  for (const RecordRun& run : runs) replay.perform(run.bytes);
}

}  // namespace rhizome::runtime
