#include <algorithm>
#include <iostream>

#include "tests/split/team.hpp"

int main(int argc, char** argv) {
  using rhizome::testing::team;
  ::testing::InitGoogleTest(&argc, argv);
  if (std::find(argv, argv + argc, std::string_view("--cluster")) == argv + argc) {
    std::vector<rhizome::Device> devices;
    for (const rhizome::DeviceInfo& device : rhizome::listDevices()) {
      devices.push_back(rhizome::Device::open(device.selector));
      std::cout << device << '\n';
    }
    team.group.emplace(devices);
    return RUN_ALL_TESTS();
  }
  int threadLevel = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threadLevel);
  std::cout << team.cluster.emplace().device().info() << '\n';
  const int status = RUN_ALL_TESTS();
  team.cluster.reset();
  MPI_Finalize();
  return status;
}
