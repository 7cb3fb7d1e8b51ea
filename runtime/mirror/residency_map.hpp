// What a mirror holds: which host memory has a copy on the device, and where the two may differ.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "runtime/mirror/packed_array.hpp"
#include "runtime/mirror/variables.hpp"
#include "runtime/support/heap_blocks.hpp"
#include "runtime/traverse/spare_elements.hpp"
#include "runtime/types/control_block.hpp"

namespace rhizome::runtime::mirror {

struct Resident : Mapping {
  enum class Status : std::uint8_t {
    Held,
    Parameters,  ///< A kernel object that is sent at each launch.
    Orphan,      ///< The host has let go of it, but the device's objects may not have.
  };

  AddressRange allocation = {};  ///< On the device, with its header and padding.
  BlockForm form = {};
  Ownership ownership = Ownership::Root;
  std::uint8_t alignmentBits = 0;
  bool isPlain = true;
  bool isWhole = true;  ///< It is all of its host allocation, so that no pointer into it needs a guard.
  bool isInArena = false;
  bool hasHeader = true;        ///< Otherwise it lies in `ResidencyMap::denseRows`.
  bool hasExpired = false;      ///< It is a control block whose object both sides know to be gone.
  bool isArrayOfOwner = false;  ///< It is a container's array, whose address is the first word at `ownerSlot`.
  bool isLoose = false;         ///< The host has taken it from its owner, and has not shown the mirror the new one.
  bool hasNewLength = false;    ///< It is loose, and its new owner has more or fewer elements in it.
  bool isStillFree = false;     ///< For SANITIZE: the host has freed it, and has no other block in its place.
  Status status = Status::Held;
  Address ownerSlot = 0;         ///< The host's container or `unique_ptr` that owns it; 0 if none does.
  Address formerSlot = 0;        ///< Of a loose block: where its owner was, for messages.
  std::uint64_t spareBytes = 0;  ///< Of a container's array: after the elements that both sides last had.
  std::uint64_t rank = 0;        ///< The blocks of one owner had rising ranks when both sides last agreed.
  std::size_t fingerprint = 0;   ///< Of the host's first elements then, if they are plain; else 0.
  Counts counted = {};           ///< Of a control block: the part of the host's counts that the device's include.
  /// In place of a fingerprint, for any other block of a variable's container: the host's first bytes then.
  std::shared_ptr<std::byte[]> sample = {};
  /// Set if only the bytes that kernels changed may come back: the host's bytes, as the device last had them.
  std::shared_ptr<std::byte[]> baseline = {};
  /// Of the heap block that it is or lies in. Not set for simple rows, nor where the program notes no blocks.
  std::shared_ptr<const BlockWatch> isFreedOnHost = {};
  std::vector<SpareElements> spareElements = {};

  [[nodiscard]] bool isBlock() const { return runtime::isBlock(ownership); }
  [[nodiscard]] bool isStatic() const { return ownership == Ownership::Variable || ownership == Ownership::Constant; }
  [[nodiscard]] bool isHeld() const { return status == Status::Held; }
  [[nodiscard]] bool isKnownAlive() const { return isFreedOnHost && !*isFreedOnHost; }
  [[nodiscard]] std::byte* baselineAt(Address onHost) const { return baseline.get() + (onHost - host); }
};

/// It iterates by rising device address.
class ResidentSet {
 public:
  /// Like `erase`, returns whether the set changed.
  bool insert(Resident* resident) { return !contains(resident) && (members_.insert(resident->device, resident), true); }
  bool erase(const Resident* resident) {
    return contains(resident) && (members_.erase(members_.floor(resident->device)), true);
  }
  [[nodiscard]] bool contains(const Resident* resident) const {
    const auto found = members_.floor(resident->device);
    return found != members_.end() && found->value == resident;
  }
  [[nodiscard]] std::vector<Resident*> list() const { return members_.values(); }

 private:
  SortedMap<Resident*> members_;
};

/// The map keeps a weak count in each control block that it holds, so that it can see the object die. These counts
/// leave that out.
Counts hostCounts(const Resident& controlBlock);

/// A lookup that lands in the rows of a packed array unpacks it, so callers see only residents.
class ResidencyMap final : public AddressMap {
 public:
  using List = boost::container::small_vector<Resident*, 2>;

  ResidencyMap() = default;
  ResidencyMap(const ResidencyMap&) = delete;
  ResidencyMap& operator=(const ResidencyMap&) = delete;
  ~ResidencyMap() override;

  Resident& add(const Resident& resident);
  void remove(Resident& resident);
  void setStatus(Resident& resident, Resident::Status status);
  void setOwnership(Resident& resident, Ownership ownership);
  /// After a change to `isWhole` or `isFreedOnHost`.
  void reindex(const Resident& resident);
  /// Hands what is known of a resident's bytes over to a larger one, `distance` away on the device, and removes it.
  void merge(Resident& part, std::uint64_t distance);

  /// The resident that holds an address, else the one that ends there. The host's side has only held ones.
  [[nodiscard]] Resident* atHost(Address address);
  [[nodiscard]] Resident* atDevice(Address address);
  /// Leaves out orphans, and unpacks nothing.
  [[nodiscard]] std::optional<Mapping> mappingAt(Address device) const override;
  /// For a raw pointer or a view on the host, to which the start of a control block means the end of what precedes it.
  [[nodiscard]] Resident* targetOf(Address pointer);
  /// The one that holds all of `host`.
  [[nodiscard]] Resident* holding(AddressRange host);
  [[nodiscard]] List overlapping(AddressRange host);
  /// Whether the device has the value of the pointer or container at a host address.
  [[nodiscard]] bool holdsSlot(Address host);
  /// The host's pointer there. That of a variable is as it was last seen.
  [[nodiscard]] Address pointerAt(Address host);
  /// Marks bytes as unsent, and as never to be pulled.
  void leaveToHost(AddressRange device);
  /// Whether the host's container has moved on from an array, and has not been pushed since.
  [[nodiscard]] bool isAbandoned(const Resident& resident);

  /// These list those that start in a range, by rising address. They leave out packed rows.
  [[nodiscard]] std::vector<Resident*> listOnDevice(AddressRange device = allAddresses) const {
    return byDevice_.values(device);
  }
  [[nodiscard]] std::vector<Resident*> listOnHost(AddressRange host = allAddresses) const {
    return byHost_.values(host);
  }
  [[nodiscard]] std::vector<Resident*> controlBlocks(AddressRange host = allAddresses) const {
    return controlBlocks_.values(host);
  }
  /// The device addresses of those that are not whole, and of those that the host may free unannounced.
  [[nodiscard]] const std::set<Address>& partial() const { return partial_; }
  [[nodiscard]] const std::set<Address>& watched() const { return watched_; }

  void addPacked(std::shared_ptr<PackedArray> array) { packed_.push_back(std::move(array)); }
  [[nodiscard]] const std::vector<std::shared_ptr<PackedArray>>& packed() const { return packed_; }
  /// The packed array whose holder starts at an address; null if there is none.
  [[nodiscard]] PackedArray* packedAtHost(Address address) const;
  [[nodiscard]] PackedArray* packedAtDevice(Address address) const;
  /// Those whose holders meet `device`.
  [[nodiscard]] std::vector<PackedArray*> packedIn(AddressRange device) const;
  /// Makes a resident of each row, where it lies.
  void unpack(PackedArray& array);
  /// Likewise for the arrays whose holders meet `device`.
  void unpackIn(AddressRange device);
  /// Removes the rows, whether or not they have been unpacked. The holder stays.
  void removeRows(PackedArray& array);

  /// Roots are the objects that no container owns. All that is held can be reached from them.
  void addRoot(const Region& onDevice);
  /// Removes those inside `device`, unless `keeps` says otherwise. Returns whether it removed any.
  bool removeRoots(AddressRange device, const std::function<bool(AddressRange, format::TypeId)>& keeps = {});
  /// Those that start in `device`, with the device's addresses.
  [[nodiscard]] std::vector<Region> roots(const Plans& plans, AddressRange device = allAddresses);
  /// What an indexed pointer into `resident` may reach, likewise. A container's objects are its owner's to describe.
  [[nodiscard]] std::vector<Region> contentsOf(const Plans& plans, const Resident& resident);

  // These are sets of device addresses.
  AddressRanges written;   ///< The device may have changed them since the host last had them.
  AddressRanges unsent;    ///< Their value has not been given to the device. A launch that needs them takes the host's.
  AddressRanges hostOnly;  ///< Unsent, and never written by a pull.
  AddressRanges untyped;   ///< In residents that are not plain: sent as plain data, so no pointer there is translated.
  AddressRanges vacated;   ///< Left to the host because it changed the container there, which a push may send again.
  /// For SANITIZE: pointers and containers whose blocks the host has freed, and that it has not pushed since.
  AddressRanges lostTargets;
  /// The elements in pools that variables have given up, which another may yet turn out to have.
  AddressRanges loosePooled;
  AddressRanges reseated;  ///< Containers that were given other blocks, since the launch cache last looked.
  AddressRanges storage;   ///< Kernels may use the bytes among them for objects with pointers.
  /// Changes when a launch can no longer rely on what an earlier one found.
  std::uint64_t generation = 0;
  std::uint64_t lastRank = 0;
  /// The allocations of rows without headers that have been unpacked, and are yet to be moved (see "headers.hpp").
  std::vector<AddressRange> denseRows;
  Variables variables;  ///< Each lies in a held resident.

 private:
  struct Root {
    Address address;
    std::uint64_t size;
    format::TypeId type;
  };

  void erase(Resident& resident);
  void attach(Resident& resident);
  void detach(Resident& resident);
  /// Unpacks the arrays that pass `test`, and returns whether there were any.
  template <class Test>
  bool unpackIf(Test test);
  void forgetRanges(AddressRange device);

  std::deque<Resident> residents_;  ///< They never move, and removed ones are used again.
  std::vector<Resident*> unused_;
  SortedMap<Resident*> byDevice_;
  SortedMap<Resident*> byHost_;
  SortedMap<Resident*> controlBlocks_;
  SortedMap<Root> roots_;
  std::set<Address> partial_;
  std::set<Address> watched_;
  std::vector<std::shared_ptr<PackedArray>> packed_;
};

}  // namespace rhizome::runtime::mirror
