// A fast path for a long array whose elements own only blocks without further pointers, such as a
// `vector<vector<float>>` or a `vector<unique_ptr<Shape>>`. Those blocks are its rows. They get no regions or segments:
// all cores list them, and copy them one after another into one range of the device's buffer.
#pragma once

#include "runtime/marshal/address_map.hpp"
#include "runtime/marshal/transfers.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

enum class Rows : std::uint8_t { Apart, Packed };

/// Whether a kernel's graph may have packed rows at all. They are not searched for objects in byte storage.
inline bool allowsPackedRows(const format::Program& program) {
  return !program.storageUse.readsHostBytes && !program.storageUse.writes();
}

class PackedRows {
 public:
  struct Row {
    Address host;
    std::uint32_t offset;  ///< On the device, from the start of its batch.
    std::uint32_t used;
    std::uint32_t size;      ///< With spare capacity.
    std::uint32_t slot;      ///< Of its owner, counted through the slots of all the elements of its batch.
    format::TypeId type;     ///< Of an object; `format::none` for a container's array.
    std::uint32_t bitCount;  ///< Of a `vector<bool>`, modulo 2 to the 32.

    bool operator==(const Row&) const = default;
  };

  /// Whether the only pointers in the elements of an array are those to rows. There may be none.
  static bool suits(const Region& array);

  /// Lists the rows of an array that suits. Gives nothing if one is invalid, has pointers of its own, or touches any of
  /// `borrowed`, whose starts and ends both rise. With `hasHeaders`, a kernel can free the rows one by one.
  static std::optional<PackedRows> measure(const Plans& plans, const Region& array,
                                           std::span<const AddressRange> borrowed, bool hasHeaders);

  [[nodiscard]] const Region& array() const { return array_; }
  /// Whether some rows lie in the elements themselves, as short strings do. Those are not listed.
  [[nodiscard]] bool hasInlineRows() const { return hasInlineRows_; }
  [[nodiscard]] bool hasVtables() const { return hasVtables_; }
  /// Whether the device lacks one of those vtables, and a kernel of `program` would read it.
  [[nodiscard]] bool lacksVtablesFor(const format::Program& program) const {
    return hasForeignVtables_ && program.readsVtables;
  }
  /// Together they hold the rows on the host, and perhaps other memory in between. Some may be empty.
  [[nodiscard]] std::span<const AddressRange> hostRanges() const { return hostRanges_; }
  /// Whether both list the same blocks, with the same owners, sizes and types.
  [[nodiscard]] bool hasSameRows(const PackedRows& other) const;

  static constexpr std::uint64_t alignment = 256;
  /// Puts the rows at `address`, a multiple of `alignment`.
  void placeAt(Address address) { address_ = address; }
  [[nodiscard]] AddressRange onDevice() const { return AddressRange::of(address_, batchStarts_.back()); }
  [[nodiscard]] std::optional<Mapping> rowAt(Address device) const;

  /// Of a row's object, or of its elements.
  [[nodiscard]] const Plan& planOf(const Row& row) const {
    const std::vector<Slot>& slots = array_.plan->slots;
    return row.type == format::none ? *slots[row.slot % slots.size()].rule->rowForm().element : plans_->of(row.type);
  }

  /// Calls `visit(row, its device address, its owner's host address)` for the rows that may meet `device`, in order.
  template <class Visit>
  void forEachRow(AddressRange device, Visit&& visit) const {
    device = device.within(onDevice());
    if (device.empty()) return;
    device = device.movedBy(-address_);
    std::uint64_t batch = std::ranges::upper_bound(batchStarts_, device.start) - batchStarts_.begin() - 1;
    for (; batchStarts_[batch] < device.end; ++batch)
      for (const Row& row : rowsOf(batch)) visit(row, address_ + batchStarts_[batch] + row.offset, ownerOf(batch, row));
  }
  /// Calls `visit` with the `Mapping` of each run of live bytes within `device` that holds no vtable pointer.
  template <class Visit>
  void forEachValue(AddressRange device, Visit&& visit) const {
    forEachRow(device, [&](const Row& row, Address start, Address /*owner*/) {
      std::uint64_t done = 0;
      const auto visitUpTo = [&](std::uint64_t end) {
        const AddressRange part = device.within({start + done, start + end});
        if (!part.empty()) visit(Mapping{row.host + (part.start - start), part.start, part.size()});
      };
      for (const Word& word : wordsOf(row)) {
        visitUpTo(word.offset);
        done = word.offset + sizeof(Address);
      }
      visitUpTo(row.used);
    });
  }

  /// Copies the array's elements to `staged`, with the pointers that they need if they lie at `device`.
  void stage(std::byte* staged, Address device) const;
  /// These read and write the host's rows, which must be as they were measured.
  [[nodiscard]] Stream upload() const;
  [[nodiscard]] Stream download(AddressRange device = allAddresses) const;
  /// Whether each object on the device still has its vtable pointers. A kernel may have destroyed or replaced one.
  [[nodiscard]] bool haveKeptTheirTypes(BufferSource& buffer) const;

 private:
  class Lister;
  /// The unit of work for one core.
  static constexpr std::uint64_t batchElements = 256;

  PackedRows(const Plans& plans, const Region& array, bool hasHeaders);

  [[nodiscard]] Row* firstRowOf(std::uint64_t batch) const {
    return reinterpret_cast<Row*>(rows_.get()) + batch * batchElements * array_.plan->slots.size();
  }
  [[nodiscard]] std::span<const Row> rowsOf(std::uint64_t batch) const {
    return {firstRowOf(batch), rowCounts_[batch]};
  }
  [[nodiscard]] Address ownerOf(std::uint64_t batch, const Row& row) const {
    const std::vector<Slot>& slots = array_.plan->slots;
    const auto count = static_cast<std::uint32_t>(slots.size());
    return array_.address + (batch * batchElements + row.slot / count) * array_.plan->size +
           slots[row.slot % count].offset;
  }
  [[nodiscard]] std::span<const Word> wordsOf(const Row& row) const {
    return row.type == format::none ? std::span<const Word>() : plans_->of(row.type).words;
  }
  /// The host's addresses of a batch's elements.
  [[nodiscard]] AddressRange elementsOf(std::uint64_t batch) const {
    const std::uint64_t size = batchElements * array_.plan->size;
    return AddressRange::of(array_.address + batch * size, size).within(array_.bytes());
  }

  const Plans* plans_;
  Region array_;
  bool hasHeaders_;
  bool hasInlineRows_ = false;
  bool hasVtables_ = false;
  bool hasForeignVtables_ = false;
  Address address_ = 0;
  PooledBytes rows_;  ///< Each batch has space for a row in every slot. Pages that stay unused cost nothing.
  // By batch.
  std::vector<std::uint32_t> rowCounts_;
  std::vector<AddressRange> hostRanges_;
  std::vector<std::uint64_t> batchStarts_;  ///< From `address_`, and then where the last ends.
};

}  // namespace rhizome::runtime
