#include "runtime/graph/census.hpp"

#include <algorithm>

#include "rhizome/errors.hpp"

namespace rhizome::graph {
namespace {

/// All that might lie in a row: what no block holds, and where the pointers lead that lead to nothing known.
std::vector<Loan> loansOf(const Layout& layout) {
  std::vector<Loan> loans;
  for (const Segment& segment : layout.segments())
    if (!layout.regions()[segment.owner].isBlock() && !segment.isStatic())
      loans.push_back({segment.address, segment.end()});
  layout.forEachPointer([&](const Pointer& pointer) {
    if (pointer.kind == Word::Kind::Object && pointer.target == format::none)
      loans.push_back({pointer.value, pointer.value});
  });
  std::ranges::sort(loans, {}, &Loan::first);
  for (std::size_t index = 1; index < loans.size(); ++index)
    loans[index].last = std::max(loans[index].last, loans[index - 1].last);
  return loans;
}

Census censusOf(Survey found) {
  return {Layout(std::move(found.regions)), {}, std::move(found.unbounded), std::move(found.vacancies)};
}

/// Returns false if one of them cannot be a table after all.
bool measureTables(Census& census) {
  const Layout& layout = census.layout;
  if (std::ranges::none_of(layout.regions(), [](const Region& region) { return region.isTable; })) return true;
  const std::vector<Loan> loans = loansOf(layout);
  for (std::uint32_t index = 0; index < layout.regions().size(); ++index) {
    if (!layout.regions()[index].isTable) continue;
    if (layout.regionsOf(layout.segmentOf(index)).size() != 1) return false;
    std::optional<Table> table = Table::measure(layout, index, loans);
    if (!table) return false;
    census.tables.push_back(std::move(*table));
  }
  return true;
}

}  // namespace

Census takeCensus(const Plans& plans, std::span<const Region> roots, Rows rows) {
  if (rows == Rows::Packed) {
    try {
      Census census = censusOf(survey(plans, Memory(), roots, Follow::AllButRows));
      if (measureTables(census)) return census;
    } catch (const GraphError&) {  // NOLINT(bugprone-empty-catch)
      // It may be about a pointer into a row. If not, the full survey says it again.
    }
  }
  return censusOf(survey(plans, Memory(), roots));
}

}  // namespace rhizome::graph
