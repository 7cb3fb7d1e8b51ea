// Looks a fault record up in the catalog's tables of reasons and positions.
#include "runtime/launch/fault.hpp"

#include <fmt/format.h>

#include "runtime/launch/last_throw.hpp"
#include "runtime/launch/place_names.hpp"
#include "runtime/marshal/thrown.hpp"
#include "runtime/support/extents.hpp"

namespace rhizome::runtime {
namespace {

/// The message may quote the user's code, braces and all, so it cannot serve as a format string.
void fillIn(std::string& message, std::size_t index, std::string_view style, const std::function<std::string()>& text) {
  const std::string mark = fmt::format("{{{}{}}}", index, style);
  for (auto at = message.find(mark); at != std::string::npos; at = message.find(mark, at)) {
    const std::string filling = text();
    message.replace(at, mark.size(), filling);
    at += filling.size();
  }
}

std::string itemText(const Extent& item, const Extent& size) {
  if (size[2] != 1) return fmt::format("({}, {}, {})", item[0], item[1], item[2]);
  if (size[1] != 1) return fmt::format("({}, {})", item[0], item[1]);
  return std::to_string(item[0]);
}

}  // namespace

Fault::Fault(const format::FaultRecord& record, const TypeHandle& handle, const Extent& size)
    : record_(record), catalog_(handle.module->catalog()), program_(*handle.program), size_(size) {
  const bool isPlaced = record.position == format::none || record.position < catalog_.positions.size();
  if (record.reason >= catalog_.reasons.size() || !isPlaced)
    throw DeviceError(
        fmt::format("{} overwrote the launch's own records, probably through a stray pointer", program_.name));
}

bool Fault::isOutOfScratch() const {
  using enum format::Reason::Kind;
  return kind() == StackFull || kind() == ItemHeapFull || kind() == ArenaFull || kind() == OutputFull;
}

std::size_t Fault::workItem() const { return linearIndex({record_.item[0], record_.item[1], record_.item[2]}, size_); }

std::vector<StackFrame> Fault::trace() const {
  const auto framesOf = [&](std::uint32_t index) {
    std::vector<StackFrame> frames;
    for (; index < catalog_.positions.size(); index = catalog_.positions[index].caller) {
      const format::Position& position = catalog_.positions[index];
      frames.insert(frames.begin(), {position.function, position.file, position.line});
    }
    return frames;
  };
  std::vector<StackFrame> trace;
  for (const std::uint32_t call : std::span(record_.calls, std::min(record_.depth, format::mostTracedCalls)))
    std::ranges::copy(framesOf(call), std::back_inserter(trace));
  // A fault in a library function has the position of the last call.
  const std::vector<StackFrame> last = framesOf(record_.position);
  if (!last.empty() && (trace.empty() || trace.back() != last.back()))
    std::ranges::copy(last, std::back_inserter(trace));
  return trace;
}

KernelFault Fault::saying(std::string_view message) const {
  const std::vector<StackFrame> frames = trace();
  const StackFrame last = frames.empty() ? StackFrame() : frames.back();
  const std::string where = frames.empty() ? "" : fmt::format("{}:{}: ", last.file, last.line);
  const std::string item = itemText({record_.item[0], record_.item[1], record_.item[2]}, size_);
  return {fmt::format("{}{} (work-item {} of {}){}", where, message, item, program_.name,
                      program_.isSanitized ? traceText(frames) : ""),
          last.file, last.line, workItem(), frames};
}

std::string Fault::message(const DeviceView& device, const Completion& completion, const PathTo& pathTo) const {
  std::string text = reason().message;
  for (std::size_t index = 0; index < std::size(record_.values); ++index) {
    const std::uint64_t value = record_.values[index];
    const auto name = [&](PathEnd wanted) {
      return nameOfPlace(value, wanted, catalog_, program_, completion.groupBlocks, pathTo);
    };
    fillIn(text, index, "", [&] { return std::to_string(static_cast<std::int64_t>(value)); });
    fillIn(text, index, ":u", [&] { return std::to_string(value); });
    fillIn(text, index, ":s", [&] { return readText(device.cache().source(), value, completion.end); });
    fillIn(text, index, ":v", [&] { return name(PathEnd::Value); });
    fillIn(text, index, ":b", [&] { return name(PathEnd::Holder); });
    fillIn(text, index, ":i", [&] { return itemText(positionAt(value, size_), size_); });
    fillIn(text, index, ":l", [&] {
      if (value >= catalog_.positions.size()) return std::string("an unknown line");
      return fmt::format("{}:{}", catalog_.positions[value].file, catalog_.positions[value].line);
    });
  }
  return text;
}

void Fault::raiseOutOfRange(const std::optional<std::string>& path) const {
  const std::string memory = !path           ? "the memory behind a raw pointer"
                             : path->empty() ? "the kernel object"
                                             : "the memory behind '" + *path + "'";
  throw GraphError(saying(fmt::format("the kernel reaches beyond what was sent of {}, whose extent is unknown; use a "
                                      "std::span of the whole array, or launch the complete object",
                                      memory))
                       .what());
}

void Fault::rethrow(const std::exception_ptr& exception) const {
  const KernelFault place = saying("");
  LastThrow::note(program_.name, {place.workItem(), place.file(), place.line(), place.trace()});
  std::rethrow_exception(exception);
}

void Fault::raiseThrown(const DeviceView& device, Address end) const {
  const Address object = record_.values[0];
  // After unwinding, only the exception itself knows where it came from.
  Fault atThrow = *this;
  if (record_.position == format::none && object >= sizeof(format::ThrownHeader) && object <= end)
    atThrow.record_.position =
        device.cache().source().downloadValue<format::ThrownHeader>(object - sizeof(format::ThrownHeader)).position;
  std::exception_ptr exception;
  try {
    exception = copyException(device, object, end);
  } catch (const CopyError& error) {
    throw atThrow.saying(error.what());
  }
  atThrow.rethrow(exception);
}

void Fault::raise(const DeviceView& device, const Completion& completion, const PathTo& pathTo) const {
  using enum format::Reason::Kind;
  if (kind() == OutOfRange) raiseOutOfRange(pathTo(record_.values[0], PathEnd::Holder));
  if (kind() == Exception) raiseThrown(device, completion.end);
  const std::string text = message(device, completion, pathTo);
  if (kind() == LibraryException) rethrow(libraryException(reason().exceptionType, text));
  if (kind() == HostOnly) throw HostOnlyFault(saying(text));
  throw saying(text);
}

}  // namespace rhizome::runtime
