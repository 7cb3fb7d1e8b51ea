// What a mirror remembers of the kernels that it has run, so that a launch walks no graph when nothing is new.
#pragma once

#include <list>

#include "runtime/mirror/parameters.hpp"
#include "runtime/mirror/reach.hpp"

namespace rhizome::mirror {

/// One kernel class on one set of objects.
struct Routine {
  const detail::Root* root = nullptr;
  graph::Subject subject;
  Address self = 0;
  std::optional<Reach> reach;
  std::optional<Parameters> parameters;
  Intervals* tangle = nullptr;
  bool isStale = false;                  ///< A kernel may have changed the pointers in `reach`.
  bool isDisturbed = false;              ///< It has done so since this routine last started.
  std::optional<std::uint64_t> notedAt;  ///< `Replica::exchanges` when its writes were last noted.
};

/// What one launch may do.
struct Prospect {
  const graph::Forecast& forecast;
  const Intervals& writes;
  bool writesPointers;
  std::vector<format::GuardedRange> guardedRanges;
};

class Routines {
 public:
  explicit Routines(Store& store) : store_(store) {}

  /// Sends what the mirror lacks. The result lives until the next call.
  Routine& prepare(const detail::MirroredKernel& call);
  [[nodiscard]] Prospect prospectOf(Routine& routine);
  /// Once the kernel is under way.
  void noteLaunch(Routine& routine, const Prospect& prospect);
  /// Drops the routines that can no longer be used.
  void tidy();

 private:
  Routine* find(const detail::MirroredKernel& call);
  Routine& add(const detail::MirroredKernel& call);
  void sendConstants(const format::Program& program);
  [[nodiscard]] std::vector<format::GuardedRange> guardedRangesOf(const Routine& routine) const;
  void entangle(Routine& routine);

  Store& store_;
  std::uint64_t generation_ = 0;
  std::list<Routine> routines_;  ///< Those of parameters first, the latest at the front.
  std::map<std::pair<const detail::Root*, const void*>, Routine*> held_;
  /// Kernels that write pointers may hand each other what they reach. A tangle is all that such a set of them may
  /// write.
  std::list<Intervals> tangles_;
  std::set<std::uint32_t> constants_;  ///< That have been sent.
};

}  // namespace rhizome::mirror
