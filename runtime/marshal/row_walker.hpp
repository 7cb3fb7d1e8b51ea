// Works on one task of a `RowListing`: walks its objects depth first, and records their rows.
#pragma once

#include "runtime/marshal/row_listing.hpp"

namespace rhizome::runtime {

class RowListing::Walker final : private Tracer {
 public:
  Walker(RowListing& listing, Task& task) : listing_(listing), plans_(listing.plans_), task_(task) {}

  void addSlice(PackedRows::Slice& slice);
  /// Lists a block and all that it owns.
  void add(Region block, Address owner);
  /// Leaves the rest in the task once it has listed about `most` rows.
  void run(std::uint64_t most);

 private:
  void visitOwned(Region& reached);
  void visitBorrowed(Target target);
  /// There is no object at the end of an array, so this comes before any byte is read.
  void refuseEnd(const Region& target) const;
  bool isInHolder(const Region& target);
  bool isInRest(const Region& target);
  bool isInOtherRows(const Region& target);
  /// Returns false if another thread has claimed its address.
  bool addBlock(const Region& block, Address owner);
  const Row& append(const Region& region, Address owner = 0);
  Row& nextRow();
  void enter(const Region& objects);
  void reverseFrom(std::size_t owned, std::size_t borrowed);
  void scan(const Plan& plan, AddressRange objects);
  void complete(Region& base);
  void noteVtable(Address vtable);
  void reach(const Region& region) override;
  void reachTarget(const Region& region);

  RowListing& listing_;
  const Plans& plans_;
  Task& task_;
  const Memory host_;
  PackedRows::Slice* slice_ = nullptr;  ///< While its elements are being scanned.
  AddressRange outer_;                  ///< That slice, or the last block.
  struct {
    Address address = 0;
    const Rule* rule = nullptr;
    bool isShared = false;  ///< It has just reported a control block.
  } slot_;
  RowBatch* batch_ = nullptr;
  std::uint64_t count_ = 0;
  // Caches, which spare most objects a search.
  std::array<const Plan*, 16> notedPlans_{};
  std::array<Address, 64> notedVtables_{};
  struct Class {
    Address vtable = 0;
    const Plan* plan = nullptr;
    std::uint64_t offsetToTop = 0;
  };
  std::array<Class, 64> classes_{};
};

}  // namespace rhizome::runtime
