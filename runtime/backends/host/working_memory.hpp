// The working memory of a launch in steps, on the host.
#pragma once

#include <cstring>

#include "rhizome/detail/steps.hpp"
#include "runtime/support/address.hpp"
#include "runtime/support/pooled_memory.hpp"

namespace rhizome::runtime::host {

class WorkingMemory {
 public:
  explicit WorkingMemory(const detail::Steps& steps)
      : steps_(steps), bytes_(pooledBytes(steps.workingBytes + detail::Steps::alignment)) {
    for (const detail::Steps::Objects& objects : steps.objects) std::memset(start() + objects.offset, 0, objects.bytes);
  }
  WorkingMemory(const WorkingMemory&) = delete;
  WorkingMemory& operator=(const WorkingMemory&) = delete;
  ~WorkingMemory() {
    for (const detail::Steps::Objects& objects : steps_.objects)
      objects.destroy(start() + objects.offset, objects.bytes);
  }

  [[nodiscard]] std::byte* start() const {
    return hostBytes(alignUp(addressOf(bytes_.get()), detail::Steps::alignment));
  }

 private:
  const detail::Steps& steps_;
  PooledBytes bytes_;
};

}  // namespace rhizome::runtime::host
