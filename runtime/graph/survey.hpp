// Finds everything that some roots reach. Every copy of a graph starts here.
#pragma once

#include "runtime/graph/vacancy.hpp"

namespace rhizome::graph {

/// What cannot be copied is a `GraphError` in the first three, and is passed over in the others.
enum class Follow : std::uint8_t {
  Everything,
  AllButRows,  ///< Stops at the regions that suit a `Table`.
  Results,     ///< The memory itself says what interior pointers lead into.
  Dormant,     ///< Owning pointers, weak ones and mentions.
  Owners,
};

/// A `shared_ptr` or a `weak_ptr`.
struct Share {
  Address controlBlock = 0;
  Address slot = 0;
  bool isWeak = false;
};

struct Survey {
  /// Roots first, in an order that depends only on the graph's shape. They may overlap, but each block has one owning
  /// region.
  Regions regions;
  ScratchVector<Share> shares;
  /// Values of indexed pointers, among them all those whose whole allocation was not found.
  std::vector<Address> unbounded;
  std::vector<Vacancy> vacancies;
};

/// `object`, and the variables and constants of the kernel that `plans` is for.
std::vector<Region> rootsOf(const Plans& plans, format::TypeId type, const void* object);

Survey survey(const Plans& plans, const Memory& memory, std::span<const Region> roots,
              Follow follow = Follow::Everything);

/// All that the objects in `regions` own, the members that `plans` leaves alone included, in the idle view.
Survey surveyDormant(const Plans& plans, const Memory& memory, std::span<const Region> regions);

/// The complete object of which a polymorphic region is a base. Throws `Obstacle` if its class has no table.
Region completeObject(const Plans& plans, const Memory& memory, Region region);

}  // namespace rhizome::graph
