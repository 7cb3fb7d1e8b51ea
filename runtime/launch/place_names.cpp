#include "runtime/launch/place_names.hpp"

#include <fmt/format.h>

namespace rhizome::runtime {
namespace {

std::optional<std::string> sharedVariableAt(std::uint64_t distance, PathEnd wanted, const format::Code& code) {
  for (const format::SharedVariable& variable : code.sharedVariables) {
    std::uint64_t offset = distance % code.groupBlockBytes - variable.offset;
    if (offset >= variable.size) continue;
    std::string name = variable.name;
    if (wanted == PathEnd::Value)
      for (const std::uint64_t stride : variable.strides)
        name += fmt::format("[{}]", std::exchange(offset, offset % stride) / stride);
    return "the shared variable '" + name + "'";
  }
  return std::nullopt;
}

}  // namespace

std::string nameOfPlace(Address address, PathEnd wanted, const format::Catalog& catalog, const format::Program& program,
                        Address groupBlocks, const Fault::PathTo& pathTo) {
  if (address >= groupBlocks)
    if (const auto name = sharedVariableAt(address - groupBlocks, wanted, program.versions.front())) return *name;
  for (const format::Static& entry : catalog.statics)
    if (entry.type == format::none && AddressRange::of(entry.address, entry.size).contains({address, address}))
      return entry.name.empty() ? "a string literal" : "'" + entry.name + "'";
  if (const std::optional<std::string> path = pathTo(address, wanted))
    return path->empty() ? "the kernel object" : "'" + *path + "'";
  return "memory that a kernel allocated";
}

}  // namespace rhizome::runtime
