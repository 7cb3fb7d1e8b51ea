// One thread's copies of the `thread_local` variables of the translated files, with their guards.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "format/types.hpp"

namespace rhizome::runtime::host {

class ThreadLocals {
 public:
  /// The bytes of all the variables, one after another.
  using Values = std::vector<std::byte>;

  /// Those of the calling thread; none if `list` is null.
  explicit ThreadLocals(format::ListArrays* list) {
    if (!list) return;
    list(nullptr, this, [](void* self, const void* data, std::size_t bytes) {
      static_cast<ThreadLocals*>(self)->variables_.emplace_back(static_cast<std::byte*>(const_cast<void*>(data)),
                                                                bytes);
    });
  }

  [[nodiscard]] Values save() const {
    Values values;
    for (const std::span<std::byte> variable : variables_)
      values.insert(values.end(), variable.begin(), variable.end());
    return values;
  }

  void restore(std::span<const std::byte> values) const {
    for (const std::span<std::byte> variable : variables_) {
      std::ranges::copy(values.first(variable.size()), variable.begin());
      values = values.subspan(variable.size());
    }
  }

 private:
  std::vector<std::span<std::byte>> variables_;
};

}  // namespace rhizome::runtime::host
