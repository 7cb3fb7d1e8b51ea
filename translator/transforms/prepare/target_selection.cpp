// Searches the call graph, in which a dispatcher does not lead to a target's code, but the function that makes it does.
#include "translator/transforms/prepare/target_selection.hpp"

#include "translator/analysis/held_targets.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/libstdcxx.hpp"
#include "translator/transforms/memory/statics.hpp"

namespace rhizome::translator {
namespace {

using TargetIds = std::set<format::TargetId>;

/// Some functions, and all that they reach.
struct ReachedCode {
  GlobalSet globals;
  CodeUses uses;
  TargetIds made;
};

class TargetSelector {
 public:
  TargetSelector(llvm::Module& module, const format::Catalog& catalog)
      : module_(module), catalog_(catalog), marks_(module, catalog) {
    for (llvm::Function& function : module)
      if (const format::TargetId target = targetOfHelper(function); target != format::none)
        helpers_[target].push_back(&function);
  }

  KernelTargets run(llvm::Function& kernel, format::TypeId kernelType) {
    ReachedCode own;
    extend(own, {&kernel});
    ReachedCode all = own;
    TargetIds held;
    for (bool hasGrown = true; std::exchange(hasGrown, false);) {
      for (const format::TargetId target : all.uses.findHeldTargets(catalog_, kernelType, marks_)) {
        hasGrown |= held.insert(target).second;
        extend(all, helpers_.lookup(target));
      }
    }

    KernelTargets selected{.uses = {}, .made = own.made, .inlineMembers = {}};
    for (const format::TargetId target : held)
      if (catalog_.targets[target].isInline)
        addMembersOf(catalog_, catalog_.targets[target].type, selected.inlineMembers);
    // A capture that only the host has is refused if it counts as used, and does no harm while it stays in place.
    const auto isUnsupported = [&](format::FieldId id) {
      return catalog_.types[catalog_.types[id.type].fields[id.index].type].kind == format::Kind::Unsupported;
    };
    if (llvm::none_of(all.globals,
                      [](const llvm::GlobalValue* one) { return libstdcxx::mayMoveTarget(one->getName()); }))
      std::erase_if(selected.inlineMembers, isUnsupported);
    for (const format::TargetId target : held) selected.uses.push_back(useOf(target, own, selected.inlineMembers));
    held.merge(all.made);
    for (llvm::Function& function : module_)
      if (function.hasFnAttribute(dispatcherAttribute)) keepCases(function, held);
    return selected;
  }

 private:
  /// Does not enter what is `known`.
  void extend(ReachedCode& code, llvm::ArrayRef<llvm::GlobalValue*> start, const GlobalSet& known = {}) const {
    std::size_t next = code.globals.size();
    const auto add = [&](llvm::GlobalValue* global) {
      if (!known.contains(global)) code.globals.insert(global);
    };
    llvm::for_each(start, add);
    while (next < code.globals.size()) {
      llvm::GlobalValue& global = *code.globals[next++];
      code.uses.add(global, marks_);
      llvm::for_each(globalsNamedBy(global), add);
      auto* function = llvm::dyn_cast<llvm::Function>(&global);
      if (!function) continue;
      const bool isDispatcher = function->hasFnAttribute(dispatcherAttribute);
      for (llvm::Instruction& instruction : llvm::instructions(*function))
        for (llvm::GlobalValue* named : globalsNamedBy(instruction))
          if (!isDispatcher || targetOfHelper(*named) == format::none) add(named);
      for (const llvm::StringRef number : metadataStrings(*function, madeTargetsMetadata)) {
        const format::TargetId target = std::stoul(number.str());
        code.made.insert(target);
        llvm::for_each(helpers_.lookup(target), add);
      }
    }
  }

  KernelTargets::Use useOf(format::TargetId target, const ReachedCode& own,
                           const std::set<format::FieldId>& inlineMembers) const {
    ReachedCode code;
    extend(code, helpers_.lookup(target), own.globals);
    KernelTargets::Use use{target, {}, std::move(code.uses.fields), std::move(code.made)};
    // A closure's captures matter only where the closure is, so nothing is gained by making them conditional.
    const format::TypeId type = catalog_.targets[target].type;
    const bool isClosure = llvm::StringRef(catalog_.types[type].name).rsplit("(lambda at ").second.ends_with(")");
    std::erase_if(use.fields, [&](format::FieldId field) {
      return own.uses.fields.contains(field) || inlineMembers.contains(field) || (isClosure && field.type == type);
    });
    if (code.uses.variables.empty()) return use;
    for (const llvm::GlobalVariable* variable : code.uses.variables)
      if (!variable->hasAttribute(libraryAttribute)) use.variables.insert(nameOfStatic(*variable));
    // Variables of different files may have one name.
    for (const llvm::GlobalVariable* variable : own.uses.variables) use.variables.erase(nameOfStatic(*variable));
    return use;
  }

  static void keepCases(llvm::Function& dispatcher, const TargetIds& kept) {
    for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(dispatcher)) {
      const format::TargetId target = targetOfHelper(*call->getCalledFunction());
      if (target == format::none || kept.contains(target)) continue;
      auto* choice = llvm::cast<llvm::SwitchInst>(dispatcher.getEntryBlock().getTerminator());
      choice->removeCase(choice->findCaseValue(choice->findCaseDest(call->getParent())));
      llvm::DeleteDeadBlock(call->getParent());
    }
  }

  llvm::Module& module_;
  const format::Catalog& catalog_;
  FieldMarks marks_;
  llvm::DenseMap<format::TargetId, llvm::SmallVector<llvm::GlobalValue*, 2>> helpers_;
};

}  // namespace

void KernelTargets::addTo(format::Program& program, const format::Catalog& catalog) const {
  program.madeTargets.assign(made.begin(), made.end());
  for (const Use& use : uses) {
    format::TargetUse added{use.target, {}, {}, {use.made.begin(), use.made.end()}};
    llvm::copy_if(program.statics, std::back_inserter(added.statics), [&](std::uint32_t index) {
      return catalog.statics[index].type != format::none && use.variables.contains(catalog.statics[index].name);
    });
    std::ranges::set_intersection(use.fields, program.usedFields, std::back_inserter(added.usedFields));
    if (!added.statics.empty() || !added.usedFields.empty() || !added.madeTargets.empty())
      program.targetUses.push_back(std::move(added));
  }
}

KernelTargets selectTargets(llvm::Function& kernel, format::TypeId kernelType, const format::Catalog& catalog) {
  if (catalog.targets.empty()) return {};
  return TargetSelector(*kernel.getParent(), catalog).run(kernel, kernelType);
}

}  // namespace rhizome::translator
