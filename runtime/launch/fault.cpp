// Looks a fault record up in the catalog's tables of reasons and positions.
#include "runtime/launch/fault.hpp"

#include <fmt/format.h>

#include "runtime/marshal/thrown.hpp"
#include "runtime/support/extents.hpp"

namespace rhizome::runtime {
namespace {

/// The message may quote the user's code, braces and all, so it cannot serve as a format string.
std::string withValues(std::string message, const format::FaultRecord& record, BufferSource& buffer,
                       std::uint64_t end) {
  for (std::size_t index = 0; index < std::size(record.values); ++index) {
    const std::uint64_t value = record.values[index];
    const auto fill = [&](std::string_view style, const auto& text) {
      const std::string mark = fmt::format("{{{}{}}}", index, style);
      for (auto at = message.find(mark); at != std::string::npos; at = message.find(mark, at)) {
        const std::string filling = text();
        message.replace(at, mark.size(), filling);
        at += filling.size();
      }
    };
    fill("", [&] { return std::to_string(static_cast<std::int64_t>(value)); });
    fill(":u", [&] { return std::to_string(value); });
    fill(":s", [&] { return readText(buffer, value, end); });
  }
  return message;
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

KernelFault Fault::saying(std::string_view message) const {
  const bool hasLine = record_.position != format::none;  // An exception has none.
  const format::Position position = hasLine ? catalog_.positions[record_.position] : format::Position{};
  const std::string where = hasLine ? fmt::format("{}:{}: ", position.file, position.line) : "";
  const Extent item = {record_.item[0], record_.item[1], record_.item[2]};
  return {fmt::format("{}{} (work-item {} of {})", where, message, itemText(item, size_), program_.name), position.file,
          position.line, linearIndex(item, size_)};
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

void Fault::raise(const DeviceView& device, Address end, const PathTo& pathTo) const {
  if (kind() == format::Reason::Kind::OutOfRange) raiseOutOfRange(pathTo(record_.values[0]));
  const std::string message = withValues(reason().message, record_, device.cache().source(), end);
  std::exception_ptr exception;
  if (kind() == format::Reason::Kind::LibraryException) exception = libraryException(reason().exceptionType, message);
  try {
    if (kind() == format::Reason::Kind::Exception) exception = copyException(device, record_.values[0], end);
  } catch (const CopyError& error) {
    throw saying(error.what());
  }
  if (exception) std::rethrow_exception(exception);
  if (kind() == format::Reason::Kind::HostOnly) throw HostOnlyFault(saying(message));
  throw saying(message);
}

}  // namespace rhizome::runtime
