// A program that asks for a launch must not change its objects meanwhile. One that only calls a standard parallel
// algorithm has made no such promise: its other threads may write the elements that the call leaves alone.
#pragma once

#include <utility>

namespace rhizome::runtime {

/// While this lives, its thread's launches write back only the bytes that they changed, however large the array.
class ConcurrentWriters {
 public:
  ConcurrentWriters() = default;
  ConcurrentWriters(const ConcurrentWriters&) = delete;
  ConcurrentWriters& operator=(const ConcurrentWriters&) = delete;
  ~ConcurrentWriters() { mayExist_ = outer_; }

  static bool mayExist() { return mayExist_; }

 private:
  static inline thread_local bool mayExist_ = false;
  bool outer_ = std::exchange(mayExist_, true);
};

}  // namespace rhizome::runtime
