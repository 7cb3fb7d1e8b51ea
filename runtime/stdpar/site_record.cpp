#include "runtime/stdpar/site_record.hpp"

#include <map>
#include <tuple>

namespace rhizome::detail::stdpar {

SiteRecord& SiteRecord::of(const CallInfo& call) {
  using Key = std::tuple<const void*, const void*, unsigned, std::uintptr_t>;
  // Never destroyed: a call may come from a static destructor.
  static auto& mutex = *new std::mutex;
  static auto& records = *new std::map<Key, SiteRecord>;
  const std::scoped_lock lock(mutex);
  return records[{call.instance, call.site.file, call.site.line, call.function}];
}

}  // namespace rhizome::detail::stdpar
