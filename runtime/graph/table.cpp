#include "runtime/graph/table.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "runtime/graph/parallel.hpp"
#include "runtime/graph/rule.hpp"

namespace rhizome::graph {
namespace {

constexpr std::uint64_t fewestObjects = 1024;
/// Only the start of each batch is recorded, and a window is found by walking from there.
constexpr std::uint64_t batchObjects = 256;

bool meetsLoan(std::span<const Loan> loans, Address first, Address last) {
  const auto next = std::ranges::lower_bound(loans, first, {}, &Loan::last);
  return next != loans.end() && next->first <= last;
}

}  // namespace

/// What one container of one object holds.
struct Table::Row final : Tracer {
  void reach(const Region& region) override {
    host = region.address;
    used = region.size();
    size = used + region.spare;
    alignment = std::max<std::uint64_t>(region.plan->alignment, sizeof(Address));
    isInline = region.hold == Hold::Inline;
  }

  Address object = 0;
  std::span<const Word> words;  ///< Those of the object that point into it.
  Address host = 0;
  std::uint64_t used = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  bool isInline = false;
  std::uint64_t packed = 0;  ///< Its offset from the batch's first row.
};

bool Table::suits(const Region& region) {
  if (region.count < fewestObjects || region.isBookkeeping || region.isAwakened) return false;
  if (region.hold != Hold::Storage && region.hold != Hold::View) return false;
  std::size_t wordCount = 0;
  for (const Slot& slot : region.plan->slots) {
    const RowForm form = slot.rule->rowForm();
    if (!form.element || !form.element->isPlain() || form.element->alignment > alignment) return false;
    wordCount += form.wordCount;
  }
  return wordCount != 0 && wordCount == region.plan->words.size();
}

Table::Table(const Region& objects, std::uint32_t region)
    : objects_(objects), region_(region), batchStarts_((objects.count + batchObjects - 1) / batchObjects + 1) {}

template <class Visit>
std::uint64_t Table::forEachRow(std::uint64_t batch, Visit&& visit) const {
  const Plan& plan = *objects_.plan;
  const Address first = objects_.address + batch * batchObjects * plan.size;
  const Address end = std::min(first + batchObjects * plan.size, objects_.end());
  const Memory host;
  std::uint64_t packed = 0;
  Row row;
  for (row.object = first; row.object < end; row.object += plan.size) {
    const Word* words = plan.words.data();
    for (const Slot& slot : plan.slots) {
      row.words = {words, slot.rule->rowForm().wordCount};
      words += row.words.size();
      row.host = 0;
      slot.rule->trace(host, row.object + slot.offset, row);
      if (row.host == 0) continue;
      if (!row.isInline) {
        row.packed = alignUp(packed, row.alignment);
        packed = row.packed + row.size;
      }
      visit(row);
    }
  }
  return alignUp(packed, alignment);
}

std::optional<Table> Table::measure(const Layout& layout, std::uint32_t region, std::span<const Loan> loans) {
  Table table(layout.regions()[region], region);
  table.hostRanges_.resize(table.batchStarts_.size() - 1);
  std::atomic<bool> isLent = false;
  std::atomic<bool> hasInlineRows = false;
  try {
    inParallel(table.batchStarts_.size() - 1, [&](std::uint64_t batch) {
      bool isAnyInline = false;
      Loan range{~Address{}, 0};
      table.batchStarts_[batch + 1] = table.forEachRow(batch, [&](const Row& row) {
        isAnyInline = isAnyInline || row.isInline;
        if (meetsLoan(loans, row.host, row.host + row.size) && !row.isInline) isLent = true;
        if (!row.isInline) range = {std::min(range.first, row.host), std::max(range.last, row.host + row.size - 1)};
      });
      table.hostRanges_[batch] = range;
      if (isAnyInline) hasInlineRows = true;
    });
  } catch (const Obstacle&) {
    return std::nullopt;  // A full survey will name it.
  }
  if (isLent) return std::nullopt;
  table.hasInlineRows_ = hasInlineRows;
  std::partial_sum(table.batchStarts_.begin(), table.batchStarts_.end(), table.batchStarts_.begin());
  return table;
}

void Table::stage(std::byte* staged, Address device) const {
  inParallel(batchStarts_.size() - 1, [&](std::uint64_t batch) {
    const std::uint64_t batchBytes = batchObjects * objects_.plan->size;
    const std::uint64_t start = batch * batchBytes;
    std::memcpy(staged + start, hostBytes(objects_.address + start), std::min(batchBytes, objects_.size() - start));
    forEachRow(batch, [&](const Row& row) {
      const Address shift =
          row.isInline ? device - objects_.address : address_ + batchStarts_[batch] + row.packed - row.host;
      for (const Word& word : row.words) {
        const Address at = row.object + word.offset;
        store(staged + (at - objects_.address), load(hostBytes(at)) + shift);
      }
    });
  });
}

template <class Copy>
void Table::forEachPiece(std::uint64_t offset, std::uint64_t size, Copy&& copy) const {
  std::uint64_t batch = std::ranges::upper_bound(batchStarts_, offset) - batchStarts_.begin() - 1;
  for (; batch + 1 < batchStarts_.size() && batchStarts_[batch] < offset + size; ++batch) {
    forEachRow(batch, [&](const Row& row) {
      const std::uint64_t start = batchStarts_[batch] + row.packed;
      const std::uint64_t first = std::max(start, offset);
      const std::uint64_t end = std::min(start + row.used, offset + size);
      if (!row.isInline && first < end) copy(hostBytes(row.host + (first - start)), first - offset, end - first);
    });
  }
}

void Table::gather(std::uint64_t offset, std::span<std::byte> window) const {
  forEachPiece(offset, window.size(), [&](const std::byte* host, std::uint64_t at, std::uint64_t size) {
    std::memcpy(&window[at], host, size);
  });
}

/// A row that the kernel left alone is not written, since another thread may be reading it.
void Table::scatter(std::uint64_t offset, std::span<const std::byte> window) const {
  forEachPiece(offset, window.size(), [&](std::byte* host, std::uint64_t at, std::uint64_t size) {
    if (std::memcmp(host, &window[at], size) != 0) std::memcpy(host, &window[at], size);
  });
}

}  // namespace rhizome::graph
