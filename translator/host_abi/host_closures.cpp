// Pairs a closure's captures with the host's by name.
#include "translator/host_abi/host_closures.hpp"

#include "translator/host_abi/host_types.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

std::uint64_t sizeOfField(llvm::DWARFDie field) {
  llvm::DWARFDie type = dwarfTypeOf(field);
  return type ? type.getTypeSize(sizeof(void*)).value_or(0) : 0;
}

/// DWARF states only an alignment that was asked for. A wrong guess shows in the layouts of the classes around.
std::uint64_t alignmentOf(llvm::DWARFDie type) {
  if (!type) return 1;
  if (const std::uint64_t stated = dwarfNumberOf(type, llvm::dwarf::DW_AT_alignment)) return stated;
  if (type.getTag() == llvm::dwarf::DW_TAG_array_type) return alignmentOf(dwarfTypeOf(type));
  if (!isDwarfClass(type.getTag())) return std::max<std::uint64_t>(type.getTypeSize(sizeof(void*)).value_or(1), 1);
  std::uint64_t alignment = type.find(llvm::dwarf::DW_AT_containing_type) ? sizeof(void*) : 1;
  for (const llvm::DWARFDie field : dwarfFieldsOf(type))
    alignment = std::max(alignment, alignmentOf(dwarfTypeOf(field)));
  return alignment;
}

/// Nor does it state this. A class with member functions is taken to have a constructor.
bool seemsPod(llvm::DWARFDie type) {
  const auto isFunctionOrBase = [](llvm::DWARFDie part) {
    return part.getTag() == llvm::dwarf::DW_TAG_subprogram || part.getTag() == llvm::dwarf::DW_TAG_inheritance;
  };
  return type && type.getTag() != llvm::dwarf::DW_TAG_reference_type &&
         llvm::none_of(type.children(), isFunctionOrBase);
}

/// Empty if `host` cannot be this closure, or does not say enough.
std::optional<ClosureLayout> layoutOf(const format::Type& closure, llvm::DWARFDie host,
                                      llvm::ArrayRef<format::Type> types, const ClosureFinder& finder) {
  const FieldPairs pairs = pairFields(closure, host);
  ClosureLayout layout{.size = dwarfNumberOf(host, llvm::dwarf::DW_AT_byte_size), .clangCount = closure.fields.size()};
  const auto add = [&](llvm::DWARFDie field, std::uint32_t index) -> const ClosureLayout::Capture& {
    return layout.captures.emplace_back(ClosureLayout::Capture{index, hostNameOf(field, true).str(),
                                                               dwarfPositionOf(field) / CHAR_BIT, sizeOfField(field)});
  };
  for (const auto& [index, field] : llvm::enumerate(pairs.ofFields)) {
    if (repeatsEarlierField(pairs, index)) return std::nullopt;
    if (!field) continue;
    // A closure within may be about to change its size.
    const format::TypeId type = closure.fields[index].type;
    if (add(field, index).size != types[type].size && !finder.leadsToClosure(type)) return std::nullopt;
  }
  for (const llvm::DWARFDie field : pairs.hostOnly) {
    const std::uint64_t possible = llvm::MinAlign(layout.size, add(field, format::none).offset);
    layout.extrasArePod &= seemsPod(dwarfTypeOf(field));
    layout.extraAlignment = std::max(layout.extraAlignment, llvm::MinAlign(possible, alignmentOf(dwarfTypeOf(field))));
  }
  std::ranges::stable_sort(layout.captures, {}, &ClosureLayout::Capture::offset);
  return layout;
}

bool isClangs(const ClosureLayout& layout, const format::Type& closure) {
  const auto isInPlace = [&](const ClosureLayout::Capture& capture) {
    return capture.field != format::none && closure.fields[capture.field].offset == capture.offset;
  };
  return layout.size == closure.size && layout.captures.size() == closure.fields.size() &&
         llvm::all_of(layout.captures, isInPlace);
}

}  // namespace

ClosureLayouts differingClosures(const ParsedSource& parsed, llvm::ArrayRef<llvm::DWARFDie> rootTypes,
                                 llvm::ArrayRef<llvm::DWARFDie> targetTypes, llvm::DWARFContext& dwarf) {
  const ClosureFinder finder(parsed);
  ClosureFinder::Found reached;
  for (const auto& [root, host] : llvm::zip(parsed.unit.roots, rootTypes))
    if (std::optional<ClosureFinder::Found> found = finder.find(root.type, host)) reached.merge(*found);
  for (const auto& [target, host] : llvm::zip(parsed.unit.targets, targetTypes))
    if (std::optional<ClosureFinder::Found> found = finder.find(target.type, host)) reached.merge(*found);

  ClosureLayouts layouts;
  std::optional<std::vector<llvm::DWARFDie>> unnamed;
  for (const auto& [id, type] : llvm::enumerate(parsed.unit.types)) {
    const std::optional<ClosureOrigin>& origin = parsed.origins[id].closure;
    if (!origin) continue;
    std::vector<llvm::DWARFDie> hosts;
    if (const auto found = reached.find(id); found != reached.end()) {
      hosts.push_back(found->second);
    } else {
      if (!unnamed) unnamed = dwarfClassesIn(dwarf).lookup("");
      hosts = writtenAt(*unnamed, *origin);
    }
    std::vector<ClosureLayout> possible;
    for (const llvm::DWARFDie host : hosts)
      if (std::optional<ClosureLayout> layout = layoutOf(type, host, parsed.unit.types, finder))
        possible.push_back(*layout);
    if (!possible.empty() && llvm::all_equal(possible) && !isClangs(possible.front(), type))
      layouts[origin->id] = possible.front();
  }
  return layouts;
}

}  // namespace rhizome::translator
