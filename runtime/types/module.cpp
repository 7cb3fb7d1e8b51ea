#include "runtime/types/module.hpp"

#include <algorithm>
#include <unordered_map>

#include "format/encoding.hpp"
#include "rhizome/errors.hpp"
#include "runtime/support/hash.hpp"
#include "runtime/types/library_objects.hpp"
#include "runtime/types/plans.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime {
namespace {

/// The loaded modules. Each registers its `format::Glue`, which is decoded when one of its roots is first asked for.
class GlueRegistry {
 public:
  /// Never destroyed: glue is added before, and removed after, other static objects.
  static GlueRegistry& instance() {
    static auto* const registry = new GlueRegistry;
    return *registry;
  }

  void add(const format::Glue* glue) {
    const std::scoped_lock lock(mutex_);
    undecoded_.push_back(glue);
  }

  void remove(const format::Glue* glue) {
    const std::scoped_lock lock(mutex_);
    std::erase(undecoded_, glue);
    std::erase_if(roots_, [&](const auto& entry) { return entry.second.glue == glue; });
  }

  std::optional<TypeHandle> find(const void* root) {
    const std::scoped_lock lock(mutex_);
    while (!roots_.contains(root) && !undecoded_.empty()) {
      decode(undecoded_.back());
      undecoded_.pop_back();
    }
    if (const auto found = roots_.find(root); found != roots_.end()) return found->second.handle;
    return std::nullopt;
  }

 private:
  struct Entry {
    const format::Glue* glue;
    TypeHandle handle;
  };

  void decode(const format::Glue* glue) {
    const auto module = std::make_shared<const Module>(*glue);
    for (const format::Root& root : module->catalog().roots) {
      const format::Program* program =
          root.program == format::none ? nullptr : &module->catalog().programs[root.program];
      roots_.emplace(module->address(root.symbol), Entry{glue, {module, root.type, program}});
    }
  }

  std::mutex mutex_;
  std::vector<const format::Glue*> undecoded_;
  std::unordered_multimap<const void*, Entry> roots_;  ///< Two shared libraries may describe the same root.
};

/// Removes from `all` what only targets outside `held` have in their `list`.
template <class T>
void dropUsesOfOthers(std::vector<T>& all, std::span<const format::TargetUse> uses,
                      std::vector<T> format::TargetUse::* list, const TargetSet& held) {
  std::map<T, bool> isNeeded;
  for (const format::TargetUse& use : uses)
    for (const T& item : use.*list) isNeeded[item] |= held.contains(use.target);
  std::erase_if(all, [&](const T& item) { return isNeeded.contains(item) && !isNeeded[item]; });
}

format::Program withOnlyTargets(format::Program program, const TargetSet& held) {
  dropUsesOfOthers(program.statics, program.targetUses, &format::TargetUse::statics, held);
  dropUsesOfOthers(program.usedFields, program.targetUses, &format::TargetUse::usedFields, held);
  TargetSet made(program.madeTargets.begin(), program.madeTargets.end());
  for (const format::TargetUse& use : program.targetUses)
    if (held.contains(use.target)) made.insert(use.madeTargets.begin(), use.madeTargets.end());
  program.madeTargets.assign(made.begin(), made.end());
  std::erase_if(program.targetUses, [&](const format::TargetUse& use) { return held.contains(use.target); });
  return program;
}

std::vector<void*> addressesOf(const format::Glue& glue, const format::Catalog& catalog) {
  std::vector addresses(glue.addresses, glue.addresses + catalog.symbols.size());
  for (const auto [user, used] : catalog.dependencies)
    if (!glue.addresses[used]) addresses[user] = nullptr;
  return addresses;
}

}  // namespace

Module::Module(const format::Glue& glue)
    : catalog_(format::decode<format::Catalog>({glue.catalog, glue.catalogSize})),
      addresses_(addressesOf(glue, catalog_)),
      listThreadLocals_(glue.listThreadLocals),
      buildId_(hashOf(glue.catalog, glue.catalogSize)),
      symbols_(std::make_unique<Symbols>(*this)) {}

Module::~Module() = default;

void* Module::address(format::SymbolId symbol) const { return symbol == format::none ? nullptr : addresses_[symbol]; }

std::uint64_t Module::hostAddress(const format::Static& entry) const {
  const std::optional<Address> counterpart = hostCounterpartOf(entry.name);
  const void* const own = counterpart ? hostBytes(*counterpart) : address(entry.symbol);
  return addressOf(own ? own : entry.bytes.data());
}

const Plans& Module::plans(const format::Program* program) const {
  const std::scoped_lock lock(mutex_);
  if (!ownedOnly_) ownedOnly_ = std::make_unique<Plans>(*this);
  std::unique_ptr<Plans>& plans = plans_[program];
  if (!plans) plans = std::make_unique<Plans>(*ownedOnly_, program);
  return *plans;
}

const Plans& Module::valuePlans() const {
  std::call_once(haveValuePlans_, [&] {
    const auto hasTransient = [](const format::Type& type) {
      return std::ranges::any_of(type.fields, &format::Field::isTransient);
    };
    if (std::ranges::none_of(catalog_.types, hasTransient)) return;
    ownedValues_ = std::make_unique<Plans>(*this, /*skipsTransients=*/true);
    values_ = std::make_unique<Plans>(*ownedValues_, nullptr);
  });
  return values_ ? *values_ : plans(nullptr);
}

const format::Program& Module::narrowed(const format::Program& program, const TargetSet& held) const {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a program lives as long as its module.
  if (program.targetUses.empty()) return program;
  TargetSet relevant;
  for (const format::TargetUse& use : program.targetUses)
    if (held.contains(use.target)) relevant.insert(use.target);
  const std::scoped_lock lock(mutex_);
  std::pair key(&program, std::move(relevant));
  const auto known = narrowed_.find(key);
  if (known != narrowed_.end()) return known->second;
  return narrowed_.emplace(std::move(key), withOnlyTargets(program, held)).first->second;
}

std::optional<TypeHandle> lookUpType(const void* root) { return GlueRegistry::instance().find(root); }

TypeHandle findType(const void* root) {
  if (std::optional<TypeHandle> found = lookUpType(root)) {
    if (found->program && !found->program->refusal.empty()) throw Error(found->program->refusal);
    return *std::move(found);
  }
  throw Error(
      "this type was not translated: call rhizome_add_kernels() in CMake on the target whose source uses it, and on "
      "the executable or shared library that links that target; or put rhizome-translate before the compiler in the "
      "commands that compile and link");
}

}  // namespace rhizome::runtime

void rhizomeAddGlue(const rhizome::format::Glue* glue) { rhizome::runtime::GlueRegistry::instance().add(glue); }

void rhizomeRemoveGlue(const rhizome::format::Glue* glue) { rhizome::runtime::GlueRegistry::instance().remove(glue); }
