// Lays a graph out for a launch, with as many of its rows in tables as may be.
#pragma once

#include "runtime/graph/survey.hpp"
#include "runtime/graph/table.hpp"

namespace rhizome::graph {

/// How the rows of long arrays of containers travel. Packed ones can come back only if no pointer has changed.
enum class Rows : std::uint8_t { Apart, Packed };

struct Census {
  Layout layout;
  std::vector<Table> tables;  ///< By rising region.
  std::vector<Address> unbounded;
  std::vector<Vacancy> vacancies;
};

/// There are no tables if anything but their own containers leads to their rows. Throws `GraphError`.
Census takeCensus(const Plans& plans, std::span<const Region> roots, Rows rows);

}  // namespace rhizome::graph
