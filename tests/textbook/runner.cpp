// textbook_programs NAME host|device: runs the `main` of programs/NAME.cpp there, and ends as that does.
#include <cstdlib>
#include <map>
#include <rhizome/rhizome.hpp>
#include <string_view>

#include "programs.hpp"

namespace {

template <int (*programMain)()>
struct RHIZOME_KERNEL Program {
  int status = 0;
  bool ranOnDevice = false;

  void gpuMethod() {
    ranOnDevice = rhizome::onDevice();
    status = programMain();
  }
};

template <int (*programMain)()>
int run(bool isOnHost) {
  if (isOnHost) return programMain();
  const rhizome::Device device = rhizome::Device::best();
  if (device.info().type == rhizome::DeviceType::Host) std::abort();
  Program<programMain> program;
  try {
    device.run(program);
  } catch (const rhizome::KernelFault& fault) {
    constexpr std::string_view call = "exit was called with code ";
    const std::string_view message = fault.what();
    if (message.find(call) == std::string_view::npos) throw;
    return std::atoi(&message[message.find(call) + call.size()]);
  }
  if (!program.ranOnDevice) std::abort();
  return program.status;
}

}  // namespace

int main(int count, char** arguments) {
#define ENTRY(name) {#name, run<name::main>},
  const std::map<std::string_view, int (*)(bool)> programs{EACH_PROGRAM(ENTRY)};
  if (count != 3) std::abort();
  return programs.at(arguments[1])(arguments[2] == std::string_view("host"));
}
