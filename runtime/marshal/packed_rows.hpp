// The fast path for graphs of many blocks. A traversal stops at a *holder*: a long array, a large container of nodes,
// or the first node of a linked structure. The blocks beneath it are its rows. They get no regions or segments: all
// cores list them ("row_listing.hpp"), and copy them one after another into one range of the device's buffer.
#pragma once

#include "runtime/marshal/address_map.hpp"
#include "runtime/marshal/row_list.hpp"
#include "runtime/marshal/transfers.hpp"
#include "runtime/traverse/traversal.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

/// What a traversal may pack.
enum class Rows : std::uint8_t {
  Apart,   ///< Nothing.
  Simple,  ///< Arrays whose elements own only blocks without further pointers.
  Packed,  ///< All that suits.
};

inline Rows fewerRows(Rows refused, const PackingRefused& refusal) {
  return refused == Rows::Packed && !refusal.isOfAnyRows ? Rows::Simple : Rows::Apart;
}

/// Whether a kernel's graph may have packed rows at all. They are not searched for objects in byte storage, and
/// SANITIZE needs each block apart.
inline bool allowsPackedRows(const format::Program& program) {
  return !program.isSanitized && !program.storageUse.readsHostBytes && !program.storageUse.writes();
}

/// Calls `visit` with the bytes of each pointer and selector of an object. Together they are its shape: while that is
/// unchanged, it reaches the same blocks.
template <class Visit>
void forEachShapePart(const Plan& plan, Address object, Visit&& visit) {
  for (const Word& word : plan.words) visit(AddressRange::of(object + word.offset, sizeof(Address)));
  for (const auto& [offset, size] : plan.selectors) visit(AddressRange::of(object + offset, size));
}

class PackedRows {
 public:
  /// What the listing has found out about the rows and their holder.
  struct Facts {
    bool isSimple = false;  ///< As in `Rows::Simple`.
    bool hasWords = false;  ///< Like the next, this is about the rows alone.
    bool hasSelectors = false;
    bool pointsToHolder = false;  ///< As a short string in it does, or a container's last node.
    bool hasForeignVtables = false;
    bool hasControlBlocks = false;
    bool hasUnownedRows = false;
    std::vector<const Plan*> plans;     ///< Of the rows, sorted, like the rest.
    std::vector<const Plan*> pointees;  ///< What raw pointers and views in the holder and the rows lead to.
    /// The other segments of the layout that they lead into, and the other packed rows, by their holders' order.
    std::vector<std::uint32_t> segments;
    std::vector<std::uint32_t> others;
  };

  /// Added to the anchor of a pointer that leads out of the rows and their holder, this gives the device's address.
  using Outside = std::function<std::optional<std::uint64_t>(Address anchor)>;

  /// Whether it is worth trying to list the rows of a holder on the host. There may be none.
  static bool suits(const Region& holder, Rows rows);

  /// An array, or an inline region with one object.
  [[nodiscard]] const Region& holder() const { return holder_; }
  [[nodiscard]] bool isOfArray() const { return holder_.ownership != Ownership::Inline; }
  /// Whether the holder is a container of nodes. A pointer back to it then reaches only its own links.
  [[nodiscard]] bool isOfContainer() const { return !isOfArray() && holder_.plan->rule && holder_.plan->rule->chain(); }
  [[nodiscard]] const Facts& facts() const { return facts_; }
  [[nodiscard]] const Plan& planOf(const Row& row) const { return plans_->withId(row.planId); }
  /// Whether the device lacks a vtable of these objects, and a kernel of `program` would read it.
  [[nodiscard]] bool lacksVtablesFor(const format::Program& program) const {
    return facts_.hasForeignVtables && program.readsVtables;
  }

  /// Together they hold the rows on the host, and perhaps other memory in between. Some may be empty.
  [[nodiscard]] std::span<const AddressRange> hostRanges() const { return hulls_; }
  [[nodiscard]] AddressRange hull() const { return hull_; }
  /// For simple rows, the first call that falls within their hull builds an index.
  [[nodiscard]] bool meets(AddressRange host) const;
  /// The row that starts at `host`, or null. Not for simple rows. It does not allocate.
  [[nodiscard]] const Row* rowAtHost(Address host) const;
  /// A hash of where the rows lie on the host, and of the shapes of the rows and the holder. It does not depend on
  /// their order. The rows must be alive, and `holder` has the bytes of the holder, or a copy.
  [[nodiscard]] std::uint64_t hashOfShape(const std::byte* holder) const;
  [[nodiscard]] std::uint64_t hashOfShape() const { return hashOfShape(hostBytes(holder_.address)); }

  static constexpr std::uint64_t alignment = 256;
  /// Gives each row its distance from the first. With `hasHeaders`, a kernel can free them one by one. Without, they
  /// have no gaps either. Throws `CopyError` if one thread has listed more than 4 GiB.
  void layOut(bool hasHeaders);
  [[nodiscard]] bool hasHeaders() const { return hasHeaders_; }
  /// Puts the rows at `address`, a multiple of `alignment`.
  void placeAt(Address address, Address holder, Outside outside = {});
  [[nodiscard]] AddressRange onDevice() const { return AddressRange::of(address_, size_); }
  [[nodiscard]] AddressRange holderOnDevice() const { return holder_.bytes().movedBy(holderShift_); }
  /// Added to an address in a row, this gives the device's. It knows simple rows only if they have an index.
  [[nodiscard]] std::optional<std::uint64_t> shiftAt(Address host) const;
  /// The block that holds a device address, else the one that ends there.
  [[nodiscard]] std::optional<Mapping> rowAt(Address device) const;
  [[nodiscard]] bool isInCounts(Address device) const;

  /// Calls `visit(row, its device address)` for the rows that may meet `device`, inner ones too, in order.
  template <class Visit>
  void forEachRow(AddressRange device, Visit&& visit) const {
    for (const RowBatch* batch : batchesIn(device))
      for (const Row& row : batch->rows()) visit(row, address_ + batch->base + row.offset);
  }
  /// The same for all rows, on all cores.
  void forEachRowInParallel(const std::function<void(const Row&, Address)>& visit) const;
  /// Calls `visit` with the `Mapping` of each run of the user's numbers within `device`, in the holder or the rows.
  void forEachValue(AddressRange device, const std::function<void(const Mapping&)>& visit) const;
  /// Calls `visit` with the device address of each word within `device`, likewise, and with the word.
  void forEachWord(AddressRange device, const std::function<void(Address, const Word&)>& visit) const;

  /// These read the host's objects, which must be as they were listed. This one sets the words in a copy of the holder,
  /// and fills in all of an array.
  void stageHolder(std::byte* copy) const;
  [[nodiscard]] Stream holderUpload() const;  ///< Only for an array.
  [[nodiscard]] Stream upload() const;        ///< Of the rows.
  /// The same bytes in one piece. Without `isRelocated`, they have the host's pointers.
  [[nodiscard]] PooledBytes stageRows(bool isRelocated = true) const;

  /// Writes to the host the values that lie in `device`. With `sent`, from `stageRows`, only those that have changed.
  [[nodiscard]] Stream download(AddressRange device, const std::byte* sent = nullptr) const;
  /// Whether two copies of the bytes in `device`, of the holder or the rows, agree in their pointers and selectors.
  [[nodiscard]] bool haveSameShape(AddressRange device, const std::byte* first, const std::byte* second) const;
  /// Likewise for a copy and the device's buffer.
  [[nodiscard]] bool hasShapeOnDevice(AddressRange device, const std::byte* sent, BufferSource& buffer) const;

 private:
  friend class RowListing;
  class Window;

  /// Some elements of the holder, which one thread starts from.
  struct Slice {
    AddressRange elements;
    std::vector<Row> inner;
    const RowBatch* rows = nullptr;  ///< Simple rows are in the order of their owners.
  };

  PackedRows(const Plans& plans, const Region& holder) : plans_(&plans), holder_(holder) {}

  [[nodiscard]] std::span<RowBatch* const> batchesIn(AddressRange device) const;
  [[nodiscard]] std::span<const Slice> slicesIn(AddressRange host) const;
  /// Calls `visit(plan, host bytes, shift, row)` for the objects of the holder and the rows that may meet `device`. The
  /// row is null for the holder's own elements.
  template <class Visit>
  void forEachPart(AddressRange device, Visit&& visit) const;
  template <class Visit>
  void forEachValueIn(AddressRange device, Visit&& visit) const;
  template <class ShiftOf>
  void relocate(const Plan& plan, AddressRange objects, std::uint64_t shift, Window& window, ShiftOf&& shiftOf) const;
  [[nodiscard]] std::uint64_t shiftOfAny(Address anchor) const;
  void fillHolder(Window window) const;
  void fill(Window window, bool isRelocated) const;

  const Plans* plans_;
  Region holder_;
  Facts facts_;
  std::unique_ptr<RowList> list_ = std::make_unique<RowList>();
  std::vector<Slice> slices_;
  std::vector<RowBatch*> runs_;      ///< The first batch of each that one thread has listed, in the device's order.
  std::vector<RowBatch*> batches_;   ///< All that have rows, likewise.
  std::vector<AddressRange> hulls_;  ///< Of the runs, on the host.
  AddressRange hull_;
  bool hasHeaders_ = false;
  Address address_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t holderShift_ = 0;
  Outside outside_;
};

}  // namespace rhizome::runtime
