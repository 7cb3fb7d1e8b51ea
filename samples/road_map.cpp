// Finds every town's shortest way to the capital. The towns point to each other, in cycles, and the device rewires
// them.
#include <iostream>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "sample.hpp"

struct RHIZOME_KERNEL Town {
  struct Road {
    const Town* to;
    int length;
  };
  struct Route {
    const Town* via = nullptr;
    int length = std::numeric_limits<int>::max() / 2;
  };

  std::string name;
  std::vector<Road> roads;
  Route known, found;  // Work-items read each other's `known` and write only their own `found`.

  void gpuMethod() {
    found = known;
    for (const auto& [neighbour, length] : roads)
      if (neighbour->known.length + length < found.length) found = {neighbour, neighbour->known.length + length};
  }
};

rhizome::Report findRoutes(const rhizome::Device& device) {
  std::map<std::string, Town> towns;
  const auto connect = [&](const std::string& from, const std::string& to, int length) {
    towns[from].roads.push_back({&towns[to], length});
    towns[to].roads.push_back({&towns[from], length});
  };
  connect("Alder", "Birch", 7);
  connect("Alder", "Cedar", 9);
  connect("Alder", "Fir", 14);
  connect("Birch", "Cedar", 10);
  connect("Birch", "Dogwood", 15);
  connect("Cedar", "Dogwood", 11);
  connect("Cedar", "Fir", 2);
  connect("Dogwood", "Elm", 6);
  connect("Elm", "Fir", 9);
  towns["Alder"].known.length = 0;

  std::vector<Town*> kernels;
  for (auto& [name, town] : towns) {
    town.name = name;
    kernels.push_back(&town);
  }

  rhizome::Report report;
  for (std::size_t round = 1; round < towns.size() && report.ok(); ++round) {
    report = rhizome::verifyEach(device, kernels);
    for (Town* town : kernels) town->known = town->found;
  }

  // The pointers that the device chose lead to the host's own towns.
  for (const Town* town : kernels) {
    std::cout << town->name;
    for (const Town* stop = town->known.via; stop; stop = stop->known.via) std::cout << " -> " << stop->name;
    std::cout << ": " << town->known.length << " km\n";
  }
  return report;
}

int main() { return runSample(findRoutes); }
