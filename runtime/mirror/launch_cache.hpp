// What a mirror remembers of the kernels that it has run, so that a launch traverses no graph when nothing is new.
#pragma once

#include <list>

#include "runtime/mirror/captures.hpp"

namespace rhizome::runtime::mirror {

/// One kernel class on one set of objects.
struct CachedLaunch {
  const detail::Root* root = nullptr;
  TypeHandle handle;
  Address self = 0;
  std::optional<ReachableGraph> graph;
  std::optional<Parameters> parameters;
  std::optional<Captures> captures;      ///< Unless the kernel is a held object of a class.
  AddressRanges* aliasGroup = nullptr;   ///< One of `LaunchCache::aliasGroups_`.
  bool isStale = false;                  ///< A kernel may have changed the pointers in `graph`.
  bool isReseated = false;               ///< The host has given its variables other blocks since `graph` was made.
  bool isDisturbed = false;              ///< It has done so since this kernel last started.
  std::optional<std::uint64_t> notedAt;  ///< `MirrorBuffer::exchanges` when its writes were last noted.

  // Of the launch at hand.
  const ReachableGraph::Accesses* accesses = nullptr;
  std::vector<format::GuardedRange> guardedRanges;
  [[nodiscard]] const AddressRanges& writes() const {
    return accesses->summary.writes.isAnywhere ? *aliasGroup : accesses->writes;
  }
};

class LaunchCache {
 public:
  explicit LaunchCache(MirrorState& state) : state_(state) {}

  /// Sends what the mirror lacks, and works out what the launch may do. The result lives until the next call.
  /// After a `Conflict`, the mirror is still sound.
  CachedLaunch& prepare(const detail::MirroredKernel& call);
  /// Once the kernel is under way: records what it may write.
  void noteLaunch(CachedLaunch& launch);
  /// Drops the entries that can no longer be used.
  void dropOutdated();

 private:
  CachedLaunch* find(const detail::MirroredKernel& call);
  /// Takes the host's changes. Returns false if the launch does not fit them, and may then have dropped any launch.
  bool follow(CachedLaunch& launch);
  void noteReseated();
  void makeRoomFor(const detail::MirroredKernel& call, const TypeHandle& handle);
  /// Fills in `captures`, if the kernel has any.
  PlacedGraph admitKernel(const detail::MirroredKernel& call, const TypeHandle& handle, std::vector<Capture>& captures);
  /// Returns the kernel as narrowed to the targets that the mirror may hold.
  TypeHandle widenView(const TypeHandle& kernel);
  CachedLaunch& add(const detail::MirroredKernel& call);
  void sendConstants(const format::Program& program);
  void traverse(CachedLaunch& launch);
  void summarize(CachedLaunch& launch);
  [[nodiscard]] std::vector<format::GuardedRange> guardedRangesOf(const CachedLaunch& launch) const;
  void joinAliasGroup(CachedLaunch& launch);

  MirrorState& state_;
  std::uint64_t generation_ = 0;
  std::list<CachedLaunch> launches_;  ///< Those with parameters first, the latest at the front.
  std::map<std::pair<const detail::Root*, const void*>, CachedLaunch*> held_;
  /// Kernels that write pointers and reach common memory may hand each other what they reach. Each of these is all that
  /// such a group of kernels may write.
  std::list<AddressRanges> aliasGroups_;
  std::set<std::uint32_t> constants_;  ///< That have been sent.
};

}  // namespace rhizome::runtime::mirror
