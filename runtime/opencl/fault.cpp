// Looks a fault record up in the catalog's tables of reasons and positions.
#include "runtime/opencl/fault.hpp"

#include <fmt/format.h>

#include <cstdint>

#include "runtime/core/extents.hpp"

namespace rhizome::opencl {
namespace {

/// The message may quote the user's code, braces and all, so it cannot serve as a format string.
std::string withValues(std::string message, const format::FaultRecord& record) {
  for (std::size_t index = 0; index < std::size(record.values); ++index) {
    const std::string mark = fmt::format("{{{}}}", index);
    for (auto at = message.find(mark); at != std::string::npos; at = message.find(mark, at))
      message.replace(at, mark.size(), std::to_string(static_cast<std::int64_t>(record.values[index])));
  }
  return message;
}

std::string itemText(const Extent& item, const Extent& size) {
  if (size[2] != 1) return fmt::format("({}, {}, {})", item[0], item[1], item[2]);
  if (size[1] != 1) return fmt::format("({}, {})", item[0], item[1]);
  return std::to_string(item[0]);
}

}  // namespace

KernelFault describeFault(const format::FaultRecord& record, const format::Catalog& catalog,
                          const format::Program& program, const Extent& size) {
  if (record.reason >= catalog.reasons.size() || record.position >= catalog.positions.size())
    throw DeviceError(
        fmt::format("{} overwrote the launch's own records, probably through a stray pointer", program.name));

  const format::Position& position = catalog.positions[record.position];
  const Extent item = {record.item[0], record.item[1], record.item[2]};
  const std::string message =
      fmt::format("{}:{}: {} (work-item {} of {})", position.file, position.line,
                  withValues(catalog.reasons[record.reason].message, record), itemText(item, size), program.name);
  return {message, position.file, position.line, core::linearIndex(item, size)};
}

}  // namespace rhizome::opencl
