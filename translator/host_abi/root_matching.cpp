// Both compilers have the same roots. They are told apart by their template arguments and the places of their closures,
// then by the names of the functions and templates around those, and last by the order of the lambdas' numbers.
#include "translator/host_abi/root_matching.hpp"

#include "translator/host_abi/closure_names.hpp"
#include "translator/host_abi/host_types.hpp"
#include "translator/host_abi/type_differences.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// A root of either compiler.
struct NamedRoot {
  std::string symbol;
  ClosureName name;
};

struct HostRoot : NamedRoot {
  const HostInstance* instance = nullptr;
  bool isTaken = false;
};

struct OwnRoot : NamedRoot {
  std::size_t index = 0;
  std::vector<HostRoot*> candidates;
  std::vector<HostRoot*> candidatesByColumn;
};

std::vector<HostInstance> hostRootsIn(const HostObject& object, llvm::DWARFContext& dwarf) {
  std::vector<HostInstance> roots;
  llvm::StringSet<> seen;
  for (const auto& unit : dwarf.compile_units()) {
    for (const llvm::DWARFDebugInfoEntry& raw : unit->dies()) {
      const llvm::DWARFDie entry(unit.get(), &raw);
      if (entry.getTag() != llvm::dwarf::DW_TAG_variable) continue;
      const llvm::StringRef name = dwarfIdentifierOf(entry);
      if (name != "kernelRoot" && name != "typeRoot") continue;
      // g++ defines a variable apart from its declaration in a namespace.
      const llvm::DWARFDie declaration = entry.getAttributeValueAsReferencedDie(llvm::dwarf::DW_AT_specification);
      const llvm::DWARFDie wrapper = dwarfTypeOf(declaration ? declaration : entry);
      if (!wrapper || dwarfIdentifierOf(wrapper) != "RootOf") continue;
      const std::vector<llvm::DWARFDie> arguments = dwarfArgumentsOf(wrapper);
      const std::string symbol = dwarfSymbolOf(entry, object.file());
      if (arguments.size() == 1 && !symbol.empty() && seen.insert(symbol).second)
        roots.push_back({symbol, dwarfTypeOf(arguments.front()), name == "kernelRoot"});
    }
  }
  return roots;
}

/// The one of `theirs` that `root` is, where `ours` are the roots that might be one of `theirs` too.
HostRoot* choose(const OwnRoot& root, std::vector<const OwnRoot*> ours, std::vector<HostRoot*> theirs) {
  for (const std::string ClosureName::* part : {&ClosureName::outline, &ClosureName::shape}) {
    const auto partOf = [&](const NamedRoot* one) -> const std::string& { return one->name.*part; };
    // A part that tells no two roots apart need not be spelled alike by the compilers.
    if (llvm::all_equal(llvm::map_range(ours, partOf)) && llvm::all_equal(llvm::map_range(theirs, partOf))) continue;
    const auto differs = [&](const NamedRoot* other) { return partOf(other) != partOf(&root); };
    std::erase_if(ours, differs);
    std::erase_if(theirs, differs);
  }
  if (ours.size() != theirs.size()) return nullptr;

  // Among equal numbers, the rest of the symbol tells local classes of one name apart.
  const auto isEarlier = [](const NamedRoot* first, const NamedRoot* second) {
    return std::tie(first->name.numbers, first->symbol) < std::tie(second->name.numbers, second->symbol);
  };
  llvm::sort(ours, isEarlier);
  llvm::sort(theirs, isEarlier);
  HostRoot* chosen = theirs[llvm::find(ours, &root) - ours.begin()];
  const auto hasSameNumbers = [&](const OwnRoot* other) { return other->name.numbers == root.name.numbers; };
  return llvm::count_if(ours, hasSameNumbers) == 1 || chosen->symbol == root.symbol ? chosen : nullptr;
}

class RootMatcher {
 public:
  RootMatcher(const ParsedSource& parsed, llvm::ArrayRef<OwnInstance> instances, std::vector<HostRoot> theirs)
      : parsed_(parsed), finder_(parsed), instances_(instances), theirs_(std::move(theirs)), pairs_(instances.size()) {}

  std::vector<const HostInstance*> match() && {
    for (const auto& [index, root] : llvm::enumerate(instances_)) {
      if (mentionsUnnamedType(root.symbol)) {
        ours_.push_back({{root.symbol, closureNameOf(root.symbol, false)}, index, {}, {}});
      } else if (const auto same = std::ranges::find(theirs_, root.symbol, &HostRoot::symbol); same != theirs_.end()) {
        same->isTaken = true;
        pairs_[index] = same->instance;
      }
    }
    for (OwnRoot& root : ours_) findCandidates(root);
    const bool haveColumns = areColumnsRight();
    for (OwnRoot& root : ours_) {
      if (haveColumns) root.candidates = root.candidatesByColumn;
      for (const HostRoot* host : root.candidates) claimants_[host].push_back(&root);
    }
    // Each pair that is settled leaves fewer choices for the rest.
    for (bool hasProgressed = true; std::exchange(hasProgressed, false);)
      for (const OwnRoot& root : ours_) hasProgressed |= !isPaired(root) && pair(root);
    return std::move(pairs_);
  }

 private:
  /// They are if they leave a candidate to each root of one side. The host may have optimised some of ours away.
  bool areColumnsRight() const {
    const auto keepsCandidate = [](const OwnRoot& root) {
      return root.candidates.empty() || !root.candidatesByColumn.empty();
    };
    if (llvm::all_of(ours_, keepsCandidate)) return true;
    std::set<const HostRoot*> withoutColumn;
    for (const OwnRoot& root : ours_) withoutColumn.insert(root.candidates.begin(), root.candidates.end());
    for (const OwnRoot& root : ours_)
      if (finder_.leadsToClosure(instances_[root.index].type))  // Any other type is in every column.
        for (const HostRoot* host : root.candidatesByColumn) withoutColumn.erase(host);
    return withoutColumn.empty();
  }

  void findCandidates(OwnRoot& own) {
    const OwnInstance& root = instances_[own.index];
    for (HostRoot& host : theirs_) {
      const llvm::DWARFDie type = host.instance->type;
      if (host.isTaken || host.instance->isCallable != root.isCallable || !type) continue;
      if (areDifferent(parsed_, root.type, type)) continue;
      const std::optional<ClosureFinder::Found> closures = finder_.find(root.type, type);
      if (!closures) continue;
      own.candidates.push_back(&host);
      const auto isInColumn = [&](const auto& one) {
        return hasColumnOf(one.second, *parsed_.origins[one.first].closure);
      };
      if (llvm::all_of(*closures, isInColumn)) own.candidatesByColumn.push_back(&host);
    }
  }

  bool isPaired(const OwnRoot& own) const { return pairs_[own.index] != nullptr; }

  bool pair(const OwnRoot& own) {
    // All the roots that shared candidates connect with this one.
    llvm::SetVector<const OwnRoot*, std::vector<const OwnRoot*>> ours;
    llvm::SetVector<HostRoot*, std::vector<HostRoot*>> theirs;
    ours.insert(&own);
    for (std::size_t next = 0; next < ours.size(); ++next)
      for (HostRoot* host : ours[next]->candidates)
        if (!host->isTaken && theirs.insert(host))
          for (const OwnRoot* rival : claimants_[host])
            if (!isPaired(*rival)) ours.insert(rival);
    std::vector<HostRoot*> left;
    llvm::copy_if(own.candidates, std::back_inserter(left), [](const HostRoot* host) { return !host->isTaken; });
    const bool hasNoChoice = left.size() == 1 && ours.size() == theirs.size();
    HostRoot* host = hasNoChoice ? left.front() : choose(own, ours.takeVector(), theirs.takeVector());
    if (!llvm::is_contained(own.candidates, host)) return false;
    host->isTaken = true;
    pairs_[own.index] = host->instance;
    return true;
  }

  const ParsedSource& parsed_;
  ClosureFinder finder_;
  llvm::ArrayRef<OwnInstance> instances_;
  std::vector<HostRoot> theirs_;
  std::vector<OwnRoot> ours_;
  llvm::DenseMap<const HostRoot*, std::vector<const OwnRoot*>> claimants_;
  std::vector<const HostInstance*> pairs_;
};

void refuseUnpaired(const ParsedSource& parsed, UnitRoot& root) {
  root.refuse(
      llvm::formatv("{0}: error: cannot tell which of the host compiler's types is '{1}'; give each lambda "
                    "a line of its own, outside macros, and let every compiler see the same launches",
                    parsed.origins[root.type].position, parsed.unit.types[root.type].name));
}

}  // namespace

std::vector<const HostInstance*> pairInstances(const ParsedSource& parsed, const HostCompiler& host,
                                               llvm::ArrayRef<OwnInstance> ours, llvm::ArrayRef<HostInstance> theirs) {
  const bool isOldGcc = !host.isClang && host.abiVersion < 18;
  std::vector<HostRoot> named;
  for (const HostInstance& one : theirs) named.push_back({{one.symbol, closureNameOf(one.symbol, isOldGcc)}, &one});
  return RootMatcher(parsed, ours, std::move(named)).match();
}

std::vector<llvm::DWARFDie> matchRoots(ParsedSource& parsed, const HostCompiler& host, const HostObject& object,
                                       llvm::DWARFContext& dwarf) {
  const ClosureFinder finder(parsed);
  const auto needsMatching = [&](const UnitRoot& root) {
    return finder.leadsToClosure(root.type) || mentionsUnnamedType(root.symbol);
  };
  std::vector<llvm::DWARFDie> types(parsed.unit.roots.size());
  if (llvm::none_of(parsed.unit.roots, needsMatching)) return types;

  std::vector<OwnInstance> ours;
  ours.reserve(types.size());
  for (const UnitRoot& root : parsed.unit.roots) ours.push_back({root.symbol, root.type, !root.entry.empty()});
  const std::vector<HostInstance> theirs = hostRootsIn(object, dwarf);
  const std::vector<const HostInstance*> pairs = pairInstances(parsed, host, ours, theirs);
  const auto isLeftOver = [&](const HostInstance& one) {
    return !llvm::is_contained(pairs, &one) && mentionsUnnamedType(one.symbol);
  };
  for (const auto& [root, paired, type] : llvm::zip(parsed.unit.roots, pairs, types)) {
    if (paired && needsMatching(root)) type = paired->type;
    if (!mentionsUnnamedType(root.symbol)) continue;
    // Code that only Clang compiles is harmless, unless the host has a root left over that it may stand for.
    if (!paired && llvm::any_of(theirs, isLeftOver)) refuseUnpaired(parsed, root);
    root.symbol = paired ? paired->symbol : "";
  }
  return types;
}

}  // namespace rhizome::translator
