// The variables that a kernel refers to directly, or through other variables. Each launch takes the host's changes to
// them. One that owns no memory is a `ParameterBlock` where it can be, and the others are held.
#pragma once

#include "runtime/mirror/parameters.hpp"
#include "runtime/mirror/reachable_graph.hpp"

namespace rhizome::runtime::mirror {

struct Capture {
  Region object;  ///< On the host; at most `largestVariable` bytes.
  std::string name;
};

/// Those of a kernel whose graph has just been sent. Each comes after the one that leads to it.
std::vector<Capture> findCaptures(MirrorState& state, const detail::MirroredKernel& call, const PlacedGraph& graph);

/// The members of a kernel object, as variables.
std::vector<Capture> capturesInside(const Region& kernel);

class Captures {
 public:
  /// `isKernelHeld` says that the kernel object outlives the launch on the device.
  Captures(MirrorState& state, const detail::MirroredKernel& call, std::vector<Capture> found, const PlacedGraph& graph,
           const ReachableGraph::Accesses& accesses, bool isKernelHeld);
  Captures(const Captures&) = delete;
  Captures& operator=(const Captures&) = delete;
  ~Captures();

  /// Takes the host's changes. Returns false at the first that needs another cached launch. Throws `Conflict`.
  [[nodiscard]] bool follow();
  /// Whether `follow` looks at all of a range on the device.
  [[nodiscard]] bool covers(AddressRange device) const { return held_.contains(device); }

  /// Before a launch that may write `writes`: adds to `wanted` what `finish` will read.
  void watch(const AddressRanges& writes, AddressRanges& wanted);
  /// After it: returns a closure's results, and holds what cannot be sent afresh. `hasKernelChanged` says that the
  /// kernel object has just become held.
  void finish(bool hasKernelChanged);

 private:
  struct Entry {
    AddressRange host;
    AddressRange device;
    std::optional<ParameterBlock> block;  ///< Unless it is held.
    bool mayBeStorage = false;            ///< For objects with pointers, so it waits for a pull.
    bool mayBeWritten = false;            ///< By the launch at hand.
  };

  void holdAll();

  MirrorState& state_;
  bool isClosure_;
  std::vector<Capture> found_;
  std::vector<Entry> entries_;
  AddressRanges held_;  ///< On the device.
};

}  // namespace rhizome::runtime::mirror
