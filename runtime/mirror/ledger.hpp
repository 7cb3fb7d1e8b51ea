// What a mirror holds: which host memory has a copy on the device, and how the two have drifted apart.
#pragma once

#include <optional>
#include <set>

#include "runtime/graph/blocks.hpp"
#include "runtime/graph/control_block.hpp"
#include "runtime/graph/vacancy.hpp"
#include "runtime/mirror/intervals.hpp"

namespace rhizome::mirror {

/// Host memory that lies in one piece on the device.
struct Resident {
  enum class Standing : std::uint8_t {
    Held,
    Parameters,  ///< A kernel object that is sent at each launch.
    Orphan,      ///< The host has let go of it, but the device's objects may not have.
  };

  Address host = 0;
  Address device = 0;
  std::uint64_t size = 0;
  Interval room;       ///< On the device, with its header and padding.
  Address holder = 0;  ///< Of an array: where the host's container keeps its address.
  /// Of a control block: the part of the host's counts that the device's include.
  graph::Counts counted;
  graph::BlockForm form;
  graph::Hold hold = graph::Hold::Root;
  Standing standing = Standing::Held;
  std::uint8_t alignmentBits = 0;
  bool isPlain = true;
  bool isInArena = false;
  bool isWhole = true;      ///< It is all of its allocation, so that no pointer into it needs a guard.
  bool hasExpired = false;  ///< It is a control block whose object both sides know to be gone.
  /// Set if only the bytes that kernels changed may come back: the host's bytes, as the device last had them.
  std::shared_ptr<std::byte[]> baseline = {};
  /// Set for a heap block that only raw pointers lead to, whose owner could not tell the mirror that it is gone.
  std::shared_ptr<const std::atomic<bool>> isFreedOnHost = {};
  std::vector<graph::Vacancy> vacancies = {};

  [[nodiscard]] Interval onHost() const { return Interval::of(host, size); }
  [[nodiscard]] Interval onDevice() const { return Interval::of(device, size); }
  /// From a host address to the device's; it may wrap around.
  [[nodiscard]] std::uint64_t shift() const { return device - host; }
  [[nodiscard]] bool isBlock() const { return graph::isBlock(hold); }
  [[nodiscard]] bool isStatic() const { return hold == graph::Hold::Variable || hold == graph::Hold::Constant; }
  [[nodiscard]] std::byte* baselineAt(Address onHost) const { return baseline.get() + (onHost - host); }
  [[nodiscard]] bool isHeld() const { return standing == Standing::Held; }
};

inline Interval bytesOf(const graph::Region& region) { return {region.address, region.end()}; }

/// The ledger has a weak count in each control block that it holds, so that it can see the object die. These counts
/// leave that out.
graph::Counts hostCounts(const Resident& controlBlock);

class Ledger {
 public:
  Ledger() = default;
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger();

  Resident& add(const Resident& resident);
  void remove(Resident& resident);
  void setStanding(Resident& resident, Resident::Standing standing);
  void setHold(Resident& resident, graph::Hold hold);
  /// Hands what is known of a resident's bytes over to a larger one, and removes it.
  void merge(Resident& part, std::uint64_t distance);

  /// The resident that holds an address, else the one that ends there. The host's side has only held ones.
  [[nodiscard]] Resident* atHost(Address address) const;
  [[nodiscard]] Resident* atDevice(Address address);
  /// For a raw pointer or a view on the host, to which the start of a control block means the end of what precedes it.
  [[nodiscard]] Resident* targetOf(Address pointer) const;
  /// The one that holds all of `host`.
  [[nodiscard]] Resident* holding(Interval host) const;
  [[nodiscard]] std::vector<Resident*> overlapping(Interval host) const;
  [[nodiscard]] bool hasAnyIn(Interval device) const;
  [[nodiscard]] std::map<Address, Resident>& all() { return byDevice_; }
  [[nodiscard]] const std::map<Address, Resident*>& controlBlocks() const { return controlBlocks_; }
  /// The device addresses of those that are not whole, and of those that the host may free unannounced.
  [[nodiscard]] const std::set<Address>& partial() const { return partial_; }
  [[nodiscard]] const std::set<Address>& watched() const { return watched_; }
  /// After a change to `isWhole` or `isFreedOnHost`.
  void reindex(const Resident& resident);

  /// Whether the device has the value of the pointer or container at a host address.
  [[nodiscard]] bool holdsSlot(Address host) const;
  /// Whether the host's container has moved on from an array, and has not been pushed since.
  [[nodiscard]] bool isAbandoned(const Resident& resident) const;
  /// A pointer's value for the host, if it leads to something that the host has.
  [[nodiscard]] std::optional<Address> toHost(Address device, Address anchor);

  /// Anchors are the objects that no container owns. All that is held can be reached from them.
  void addAnchor(const graph::Region& onDevice);
  /// Removes those inside `device`, unless `keeps` says otherwise. Returns whether it removed any.
  bool removeAnchors(Interval device, const std::function<bool(Interval, format::TypeId)>& keeps = {});
  /// Those that start in `device`, with the device's addresses.
  [[nodiscard]] std::vector<graph::Region> anchors(const graph::Plans& plans, Interval device = {0, ~Address{}});
  /// What an indexed pointer into `resident` may reach, likewise. A container's objects are its owner's to describe.
  [[nodiscard]] std::vector<graph::Region> contentsOf(const graph::Plans& plans, const Resident& resident);

  // These are sets of device addresses.
  Intervals written;  ///< The device may have changed them since the host last had them.
  Intervals unsent;   ///< Their value has not been given to the device. A launch that needs them takes the host's.
  Intervals alone;    ///< Unsent, and not to be written on the host.
  Intervals untyped;  ///< In residents that are not plain: sent as plain data, so no pointer there is translated.
  Intervals storage;  ///< Kernels may use the bytes among them for objects with pointers.
  /// Changes when a launch can no longer rely on what an earlier one found.
  std::uint64_t generation = 0;

 private:
  struct Anchor {
    std::uint64_t size;
    format::TypeId type;
  };

  void attach(Resident& resident);
  void detach(Resident& resident);

  std::map<Address, Resident> byDevice_;
  std::map<Address, Resident*> byHost_;
  std::map<Address, Resident*> controlBlocks_;
  std::multimap<Address, Anchor> anchors_;
  std::set<Address> partial_;
  std::set<Address> watched_;
};

}  // namespace rhizome::mirror
