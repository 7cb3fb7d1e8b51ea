// The address of a manager leads to its entry in the debug information, and that to its class and the target's type.
#include "translator/host_abi/target_matching.hpp"

#include "translator/host_abi/closure_names.hpp"
#include "translator/host_abi/root_matching.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/libstdcxx.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

using SectionOffset = std::pair<std::uint64_t, std::uint64_t>;

struct HostHelpers {
  std::set<std::string> symbols;
  std::multimap<SectionOffset, std::string> managers;
};

/// Leaves out the parts and copies that an optimiser makes, whose symbols have a suffix.
HostHelpers helpersIn(const llvm::object::ObjectFile& object) {
  HostHelpers helpers;
  for (const llvm::object::SymbolRef symbol : object.symbols()) {
    const llvm::StringRef name = llvm::cantFail(symbol.getName());
    const llvm::object::section_iterator section = llvm::cantFail(symbol.getSection());
    if (!libstdcxx::isTypeErasureHelper(name) || name.contains('.') || section == object.section_end()) continue;
    helpers.symbols.insert(name.str());
    if (libstdcxx::isManager(name))
      helpers.managers.emplace(SectionOffset(section->getIndex(), llvm::cantFail(symbol.getValue())), name);
  }
  return helpers;
}

/// Empty unless exactly one manager starts where `function` has code. g++ does not name a local one there.
std::string managerAt(llvm::DWARFDie function, const HostHelpers& helpers) {
  for (const llvm::DWARFAddressRange& range :
       llvm::expectedToOptional(function.getAddressRanges()).value_or(llvm::DWARFAddressRangesVector())) {
    const SectionOffset start(range.SectionIndex, range.LowPC);
    if (range.LowPC < range.HighPC && helpers.managers.count(start) == 1) return helpers.managers.find(start)->second;
  }
  return "";
}

llvm::DWARFDie classOfMethod(llvm::DWARFDie method) {
  for (const llvm::dwarf::Attribute link : {llvm::dwarf::DW_AT_abstract_origin, llvm::dwarf::DW_AT_specification})
    if (const llvm::DWARFDie next = method.getAttributeValueAsReferencedDie(link)) return classOfMethod(next);
  return method.getParent();
}

struct HostTarget {
  llvm::DWARFDie type;  ///< Invalid unless the debug information says all that is needed.
  bool isInline = false;
};

HostTarget targetOfHandler(llvm::DWARFDie handler) {
  const libstdcxx::Handler kind = libstdcxx::handlerNamed(dwarfIdentifierOf(handler));
  bool isInline = kind == libstdcxx::Handler::InlineAny;
  if (kind == libstdcxx::Handler::None) return {};
  if (kind == libstdcxx::Handler::Function) {
    const std::vector<llvm::DWARFDie> bases = dwarfFieldsOf(handler);
    if (bases.size() != 1) return {};
    handler = dwarfTypeOf(bases.front());
    const auto constant = llvm::find_if(handler.children(), [](llvm::DWARFDie member) {
      return dwarfIdentifierOf(member) == libstdcxx::inlineTargetConstant &&
             member.find(llvm::dwarf::DW_AT_const_value);
    });
    if (constant == handler.end()) return {};
    isInline = dwarfNumberOf(*constant, llvm::dwarf::DW_AT_const_value) != 0;
  }
  const std::vector<llvm::DWARFDie> arguments = dwarfArgumentsOf(handler);
  return {arguments.size() == 1 ? dwarfTypeOf(arguments.front()) : llvm::DWARFDie(), isInline};
}

std::map<std::string, HostTarget> hostTargetsOf(const HostHelpers& helpers, llvm::DWARFContext& dwarf) {
  std::map<std::string, HostTarget> targets;
  for (const auto& unit : dwarf.compile_units()) {
    for (const llvm::DWARFDebugInfoEntry& raw : unit->dies()) {
      const llvm::DWARFDie entry(unit.get(), &raw);
      const std::string manager = entry.getTag() == llvm::dwarf::DW_TAG_subprogram ? managerAt(entry, helpers) : "";
      if (manager.empty()) continue;
      if (const HostTarget target = targetOfHandler(classOfMethod(entry)); target.type)
        targets.emplace(manager, target);
    }
  }
  return targets;
}

/// The host's manager for each of the unit's targets; empty where there is none, or a doubt.
std::vector<std::string> pairManagers(const ParsedSource& parsed, const HostCompiler& host,
                                      const std::map<std::string, HostTarget>& hostTargets) {
  std::vector<OwnInstance> ours;
  for (const UnitTarget& target : parsed.unit.targets) {
    const llvm::StringRef expected = metadataString(*parsed.module->getFunction(target.manager), hostSymbolMetadata);
    ours.push_back({mentionsUnnamedType(target.manager) ? target.manager : expected.str(), target.type,
                    libstdcxx::isFunctionManager(target.manager)});
  }
  std::vector<HostInstance> theirs;
  theirs.reserve(hostTargets.size());
  for (const auto& [manager, target] : hostTargets)
    theirs.push_back({manager, target.type, libstdcxx::isFunctionManager(manager)});
  std::vector<std::string> managers;
  for (const HostInstance* paired : pairInstances(parsed, host, ours, theirs))
    managers.push_back(paired ? paired->symbol : "");
  return managers;
}

}  // namespace

HostTargets matchTargets(ParsedSource& parsed, const HostCompiler& host, const HostObject& object,
                         llvm::DWARFContext& dwarf) {
  if (parsed.unit.targets.empty()) return {};
  const HostHelpers helpers = helpersIn(object.file());
  const std::map<std::string, HostTarget> hostTargets = hostTargetsOf(helpers, dwarf);
  const std::vector<std::string> managers = pairManagers(parsed, host, hostTargets);
  HostTargets matched;
  for (const auto& [target, manager, trait] : llvm::zip(parsed.unit.targets, managers, parsed.traitNumbers)) {
    target.manager = manager;
    target.invoker = libstdcxx::invokerAmong(helpers.symbols, manager);
    matched.types.emplace_back();
    if (manager.empty()) continue;
    const auto& [type, isInline] = hostTargets.at(manager);
    matched.types.back() = type;
    if (isInline == target.isInline) continue;
    if (trait != format::none) matched.areInline[trait] = isInline;
    target.refusal =
        "the host compiler and Clang disagree on whether it needs a heap block; name each capture in the "
        "lambda's brackets";
  }
  return matched;
}

}  // namespace rhizome::translator
