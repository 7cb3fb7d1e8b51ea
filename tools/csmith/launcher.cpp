// Prints the checksum of the Csmith program that it is linked with: computed in a kernel, or with "host" by a plain
// call.
#include <cstdint>
#include <iostream>
#include <rhizome/rhizome.hpp>
#include <string_view>

std::uint32_t runRandomProgram();

struct RHIZOME_KERNEL RandomProgram {
  std::uint32_t checksum = 0;
  bool ranOnDevice = false;

  void gpuMethod() {
    checksum = runRandomProgram();
    ranOnDevice = rhizome::onDevice();
  }
};

int main(int argc, char** argv) try {
  RandomProgram kernel;
  if (argc > 1 && std::string_view(argv[1]) == "host") {
    kernel.gpuMethod();
  } else {
    rhizome::Device::best().run(kernel);
    if (!kernel.ranOnDevice) throw std::runtime_error("there is no OpenCL device to compare the host with");
  }
  std::cout << std::hex << kernel.checksum << '\n';
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
