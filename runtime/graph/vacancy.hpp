// The elements of an array behind a raw pointer that held no object when it was sent, such as spare capacity. They
// travel as bytes, but a kernel may build objects there, whose pointers must then be translated.
#pragma once

#include "runtime/graph/plans.hpp"
#include "runtime/graph/region.hpp"

namespace rhizome::graph {

class Aftermath;

struct Vacancy {
  Address address = 0;  ///< On the host.
  std::uint64_t count = 0;
  format::TypeId type = format::none;

  auto operator<=>(const Vacancy&) const = default;
};

/// Whether `region` is the target of an indexed pointer, such as an end, that lies at `onHost` in one of the sorted
/// `vacancies`. A walk must not take it for an object, unless `filledElements` does.
bool isVacant(const Region& region, Address onHost, std::span<const Vacancy> vacancies);

/// The elements in which a kernel has left a pointer, with the device's addresses. The vacancy lies at `onDevice`, and
/// `sent` has its earlier bytes. Throws `GraphError` if the kernel may have stored a number that looks like one.
std::vector<Region> filledElements(const Plans& plans, const Vacancy& vacancy, const Aftermath& device,
                                   Address onDevice, const std::byte* sent);

}  // namespace rhizome::graph
