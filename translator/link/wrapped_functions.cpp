// The runtime defines `__wrap_NAME` for each name here.
#include "translator/link/wrapped_functions.hpp"

#include "translator/support/command_error.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// A program may have a `random` or a `clock` of its own. A sanitizer's definitions are weak.
llvm::StringSet<> ownDefinitions(const HostObject& program) {
  using llvm::object::SymbolRef;
  llvm::StringSet<> names;
  for (const SymbolRef symbol : program.file().symbols()) {
    const std::uint32_t flags = require(symbol.getFlags(), "a symbol");
    if ((flags & (SymbolRef::SF_Global | SymbolRef::SF_Weak | SymbolRef::SF_Undefined)) == SymbolRef::SF_Global)
      names.insert(require(symbol.getName(), "a symbol"));
  }
  return names;
}

}  // namespace

format::ItemStateUse itemStateUseOf(const format::Catalog& catalog) {
  format::ItemStateUse use;
  for (const format::Program& program : catalog.programs) use.add(program.itemState);
  return use;
}

Words wrappingArguments(const format::ItemStateUse& use, const HostObject& trial) {
  if (use == format::ItemStateUse()) return {};
  const llvm::StringSet<> own = ownDefinitions(trial);
  Words arguments;
  const auto wrap = [&](bool isNeeded, std::initializer_list<llvm::StringRef> names) {
    for (const llvm::StringRef name : names)
      if (isNeeded && (name.starts_with("_") || !own.contains(name))) arguments.push_back("-Wl,--wrap=" + name.str());
  };
  wrap(use.drawsRandom, {"rand", "random", "srand", "srandom"});
  wrap(use.drawsRand48, {"drand48", "lrand48", "mrand48", "srand48"});
  wrap(use.usesClocks,
       {"clock", "clock_gettime", "getrusage", "gettimeofday", "time", "timespec_get", "nanosleep", "sleep", "usleep",
        "_ZNSt6chrono3_V212steady_clock3nowEv", "_ZNSt6chrono3_V212system_clock3nowEv"});
  wrap(use.exits, {"exit", "quick_exit", "_Exit", "_exit"});
  wrap(use.hasThreadLocals, {"__cxa_thread_atexit"});
  wrap(use.locks,
       {"pthread_mutex_lock", "pthread_mutex_trylock", "pthread_mutex_timedlock", "pthread_mutex_clocklock",
        "pthread_mutex_unlock", "pthread_rwlock_rdlock", "pthread_rwlock_tryrdlock", "pthread_rwlock_timedrdlock",
        "pthread_rwlock_clockrdlock", "pthread_rwlock_wrlock", "pthread_rwlock_trywrlock", "pthread_rwlock_timedwrlock",
        "pthread_rwlock_clockwrlock", "pthread_rwlock_unlock"});
  // An item that fails while it initializes a static must let the others go on.
  wrap(use.exits || use.locks, {"__cxa_guard_acquire", "__cxa_guard_release", "__cxa_guard_abort"});
  return arguments;
}

}  // namespace rhizome::translator
