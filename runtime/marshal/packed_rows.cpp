#include "runtime/marshal/packed_rows.hpp"

#include <atomic>
#include <numeric>

#include "runtime/marshal/kernel_block.hpp"
#include "runtime/support/byte_diff.hpp"
#include "runtime/support/parallel.hpp"
#include "runtime/traverse/traversal.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime {
namespace {

/// Whether the only pointers in an object are to vtables, and all of its members travel.
bool fitsInRow(const Plan& plan) {
  const auto isVtable = [](const Word& word) {
    return word.kind == Word::Kind::Vtable && word.offset % sizeof(Address) == 0;
  };
  return plan.slots.empty() && !plan.isOpaque && plan.alignment <= PackedRows::alignment &&
         std::ranges::all_of(plan.words, isVtable) && std::ranges::is_sorted(plan.words, {}, &Word::offset);
}

}  // namespace

/// Lists the rows of one batch. Throws `CopyError` if they cannot be packed.
class PackedRows::Lister final : private Tracer {
 public:
  Lister(PackedRows& packed, std::span<const AddressRange> borrowed, std::uint64_t batch)
      : packed_(packed), borrowed_(borrowed), first_(packed.firstRowOf(batch)), next_(first_) {
    const Plan& plan = *packed.array_.plan;
    const AddressRange elements = packed.elementsOf(batch);
    for (Address element = elements.start; element < elements.end; element += plan.size) {
      for (const Slot& slot : plan.slots) {
        const bool isBits = slot.rule->shape() == Rule::Shape::Bits;
        bitCount_ = isBits ? slot.rule->selection(host_, element + slot.offset) : 0;
        slot.rule->trace(host_, element + slot.offset, *this);
        ++slot_;
      }
    }
    packed.rowCounts_[batch] = next_ - first_;
    packed.hostRanges_[batch] = hull_;
    packed.batchStarts_[batch + 1] = end_;
  }

  std::uint64_t rowAlignment = sizeof(Address);
  bool hasInlineRows = false;
  bool hasVtables = false;
  bool hasForeignVtables = false;

 private:
  void reach(const Region& reached) override {
    hasInlineRows = hasInlineRows || reached.ownership == Ownership::Inline;
    if (reached.ownership == Ownership::Inline) return;
    const Region row = reached.isPolymorphic() ? completeLeaf(reached) : reached;
    // A pointer to the end of a row counts as one into it.
    const auto borrower = std::ranges::upper_bound(borrowed_, row.address, {}, &AddressRange::end);
    if (borrower != borrowed_.end() && borrower->start <= row.limit()) throw CopyError("it is borrowed");

    const std::uint64_t header = packed_.hasHeaders_ ? sizeof(format::BlockHeader) : 0;
    const auto boundary = std::max<std::uint64_t>({row.plan->alignment, sizeof(Address), header});
    const std::uint64_t offset = alignUp(end_, boundary) + alignUp(header, boundary);
    rowAlignment = std::max(rowAlignment, boundary);
    end_ = offset + (row.limit() - row.address);
    if (end_ > UINT32_MAX) throw CopyError("it is too large");
    const auto narrow = [](std::uint64_t number) { return static_cast<std::uint32_t>(number); };
    *next_++ = {
        row.address,           narrow(offset), narrow(row.size()),
        narrow(end_ - offset), slot_,          row.ownership == Ownership::Owned ? row.plan->typeId : format::none,
        narrow(bitCount_)};
    hull_ = {std::min(hull_.start, row.address), std::max(hull_.end, row.limit())};
  }

  Region completeLeaf(const Region& base) {
    const Region object = completeObject(*packed_.plans_, host_, base);
    if (!fitsInRow(*object.plan)) throw CopyError("it has pointers");
    hasVtables = true;
    for (const Word& word : object.plan->words) {
      const Address vtable = host_.read(object.address + word.offset);
      hasForeignVtables = hasForeignVtables || Symbols::isForeign(symbols_.toDevice(Word::Kind::Vtable, vtable));
    }
    return object;
  }

  const Memory host_;
  PackedRows& packed_;
  const Symbols& symbols_ = packed_.plans_->module().symbols();
  std::span<const AddressRange> borrowed_;
  Row* first_;
  Row* next_;
  std::uint32_t slot_ = 0;
  std::uint64_t bitCount_ = 0;
  std::uint64_t end_ = 0;
  AddressRange hull_{~Address{}, 0};
};

bool PackedRows::suits(const Region& array) {
  if (array.isBookkeeping || array.isIncludedByPointer || array.plan->isPlain()) return false;
  if (array.ownership != Ownership::Storage && array.ownership != Ownership::View) return false;
  std::size_t wordCount = 0;
  for (const Slot& slot : array.plan->slots) {
    const RowForm form = slot.rule->rowForm();
    if (!form.element || !fitsInRow(*form.element)) return false;
    if (!form.element->isPlain() && !(form.isObject && form.element->type->hasVtablePointer)) return false;
    wordCount += form.wordCount;
  }
  return wordCount == array.plan->words.size();
}

PackedRows::PackedRows(const Plans& plans, const Region& array, bool hasHeaders)
    : plans_(&plans),
      array_(array),
      hasHeaders_(hasHeaders),
      rows_(pooledBytes(array.count * array.plan->slots.size() * sizeof(Row))),
      rowCounts_((array.count + batchElements - 1) / batchElements),
      hostRanges_(rowCounts_.size()),
      batchStarts_(rowCounts_.size() + 1) {}

std::optional<PackedRows> PackedRows::measure(const Plans& plans, const Region& array,
                                              std::span<const AddressRange> borrowed, bool hasHeaders) {
  PackedRows packed(plans, array, hasHeaders);
  if (array.plan->slots.empty()) return packed;
  const auto raise = [](bool& flag, bool value) {
    if (value && !std::atomic_ref(flag).load()) std::atomic_ref(flag).store(true);
  };
  std::vector<std::uint64_t> alignments(packed.rowCounts_.size());
  try {
    inParallel(packed.rowCounts_.size(), [&](std::uint64_t batch) {
      const Lister lister(packed, borrowed, batch);
      alignments[batch] = lister.rowAlignment;
      raise(packed.hasInlineRows_, lister.hasInlineRows);
      raise(packed.hasVtables_, lister.hasVtables);
      raise(packed.hasForeignVtables_, lister.hasForeignVtables);
    });
  } catch (const CopyError&) {
    return std::nullopt;
  }
  if (plans.program() && packed.lacksVtablesFor(*plans.program())) return std::nullopt;
  // No more padding than a row needs, so that equal rows lie at equal distances from one batch to the next too.
  const std::uint64_t boundary = std::ranges::max(alignments);
  std::partial_sum(packed.batchStarts_.begin(), packed.batchStarts_.end(), packed.batchStarts_.begin(),
                   [&](std::uint64_t start, std::uint64_t size) { return start + alignUp(size, boundary); });
  return packed;
}

bool PackedRows::hasSameRows(const PackedRows& other) const {
  if (array_.bytes() != other.array_.bytes() || rowCounts_ != other.rowCounts_) return false;
  std::atomic<bool> isSame = hasInlineRows_ == other.hasInlineRows_;
  inParallelRuns(rowCounts_.size(), 32, [&](std::uint64_t batch, std::uint64_t end) {
    for (; batch < end; ++batch)
      if (!std::ranges::equal(rowsOf(batch), other.rowsOf(batch))) isSame = false;
  });
  return isSame;
}

std::optional<Mapping> PackedRows::rowAt(Address device) const {
  std::optional<Mapping> found;
  forEachRow({device - 1, device + 1}, [&](const Row& row, Address start, Address /*owner*/) {
    if (device - start <= row.size) found = {row.host, start, row.size};
  });
  return found;
}

void PackedRows::stage(std::byte* staged, Address device) const {
  const Plan& plan = *array_.plan;
  std::vector<std::span<const Word>> wordsOfSlot;
  const Word* next = plan.words.data();
  for (const Slot& slot : plan.slots) next += wordsOfSlot.emplace_back(next, slot.rule->rowForm().wordCount).size();

  const auto relocate = [&](Address word, std::uint64_t shift) {
    store(staged + (word - array_.address), load(hostBytes(word)) + shift);
  };
  inParallel(rowCounts_.size(), [&](std::uint64_t batch) {
    const AddressRange elements = elementsOf(batch);
    std::memcpy(staged + (elements.start - array_.address), hostBytes(elements.start), elements.size());
    for (Address element = elements.start; hasInlineRows_ && element < elements.end; element += plan.size)
      for (const Word& word : plan.words)
        if (load(hostBytes(element + word.offset)) - element < plan.size)
          relocate(element + word.offset, device - array_.address);
    for (const Row& row : rowsOf(batch)) {
      const std::uint32_t slot = row.slot % static_cast<std::uint32_t>(plan.slots.size());
      const Address element = ownerOf(batch, row) - plan.slots[slot].offset;
      for (const Word& word : wordsOfSlot[slot])
        relocate(element + word.offset, address_ + batchStarts_[batch] + row.offset - row.host);
    }
  });
}

Stream PackedRows::upload() const {
  const auto fill = [this](Address address, std::span<std::byte> window) {
    const AddressRange bounds = AddressRange::of(address, window.size());
    const auto put = [&](Address at, const void* bytes, std::uint64_t size) {
      const AddressRange part = AddressRange::of(at, size).within(bounds);
      if (!part.empty())
        std::memcpy(&window[part.start - address], static_cast<const std::byte*>(bytes) + (part.start - at),
                    part.size());
    };
    forEachRow(bounds, [&](const Row& row, Address start, Address /*owner*/) {
      const format::BlockHeader header = headerOfHostBlock(row.size);
      if (hasHeaders_) put(start - sizeof header, &header, sizeof header);
      put(start, hostBytes(row.host), row.used);
      for (const Word& word : wordsOf(row)) {
        const Address vtable = plans_->module().symbols().toDevice(word.kind, load(hostBytes(row.host + word.offset)));
        put(start + word.offset, &vtable, sizeof vtable);
      }
    });
  };
  return {onDevice(), fill};
}

Stream PackedRows::download(AddressRange device) const {
  const auto deliver = [this](Address address, std::span<std::byte> window) {
    forEachValue(AddressRange::of(address, window.size()), [&](const Mapping& value) {
      copyIfChanged(hostBytes(value.host), &window[value.device - address], value.size);
    });
  };
  return {onDevice().within(device), deliver};
}

bool PackedRows::haveKeptTheirTypes(BufferSource& buffer) const {
  std::atomic<bool> isSame = true;
  const Symbols& symbols = plans_->module().symbols();
  // Windows start at multiples of eight bytes, so none splits a word.
  const auto check = [&](Address address, std::span<std::byte> window) {
    forEachRow(AddressRange::of(address, window.size()), [&](const Row& row, Address start, Address /*owner*/) {
      for (const Word& word : wordsOf(row)) {
        const std::uint64_t offset = start + word.offset - address;
        if (offset >= window.size()) continue;
        if (symbols.typeWithVtable(symbols.toHost(word.kind, load(&window[offset])).value_or(0)) != row.type)
          isSame = false;
      }
    });
  };
  if (hasVtables_) buffer.download({}, std::array{Stream{onDevice(), check}});
  return isSame;
}

}  // namespace rhizome::runtime
