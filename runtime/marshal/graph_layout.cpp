#include "runtime/marshal/graph_layout.hpp"

namespace rhizome::runtime {
namespace {

/// All that might lie in a row: the segments that no block holds, and the targets of pointers that lead out of the
/// graph. Starts and ends both rise.
std::vector<AddressRange> borrowedMemoryOf(const Layout& layout) {
  std::vector<AddressRange> borrowed;
  for (const Segment& segment : layout.segments())
    if (!layout.regions()[segment.owner].isBlock() && !segment.isStatic())
      borrowed.push_back({segment.address, segment.end() + 1});
  layout.forEachPointer([&](const Pointer& pointer) {
    if (pointer.kind == Word::Kind::Object && pointer.target == format::none)
      borrowed.push_back(AddressRange::of(pointer.value, 1));
  });
  std::ranges::sort(borrowed);
  for (std::size_t index = 1; index < borrowed.size(); ++index)
    borrowed[index].end = std::max(borrowed[index].end, borrowed[index - 1].end);
  return borrowed;
}

}  // namespace

GraphLayout::GraphLayout(const Plans& plans, Traversal found, bool hasHeaders,
                         const std::function<bool(const Region&)>& isMeasured)
    : layout(std::move(found.regions)),
      shares(std::move(found.shares)),
      unbounded(std::move(found.unbounded)),
      spareElements(std::move(found.spareElements)) {
  std::optional<std::vector<AddressRange>> borrowed;
  for (std::uint32_t index = 0; index < layout.regions().size(); ++index) {
    const Region& array = layout.regions()[index];
    if (!array.isPacked) continue;
    if (layout.regionsOf(layout.segmentOf(index)).size() != 1) throw PackingRefused();
    if (isMeasured && isMeasured(array)) continue;
    if (!borrowed) borrowed = borrowedMemoryOf(layout);
    std::optional<PackedRows> rows = PackedRows::measure(plans, array, *borrowed, hasHeaders);
    if (!rows) throw PackingRefused();
    packed.push_back(*std::move(rows));
  }
  std::ranges::sort(packed, {}, [](const PackedRows& rows) { return rows.array().address; });
}

}  // namespace rhizome::runtime
