// run_opencl SOURCE HEAP ITEMS: runs the kernel `run` on the default device, with the file HEAP as its buffer.
#include <fstream>
#include <iostream>
#include <iterator>

#include "runtime/backends/opencl/api.hpp"

namespace {

std::string contentsOf(const char* path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 4) throw std::invalid_argument("usage: run_opencl SOURCE HEAP ITEMS");
  cl::Program program(contentsOf(arguments[1]));
  program.build("-cl-std=CL1.2");

  std::string heap = contentsOf(arguments[2]);
  const cl::Buffer buffer(heap.begin(), heap.end(), false);
  cl::KernelFunctor<cl::Buffer>(program, "run")(cl::EnqueueArgs(cl::NDRange(std::stoul(arguments[3])), cl::NDRange(1)),
                                                buffer);
  cl::copy(buffer, heap.begin(), heap.end());
  std::ofstream(arguments[2], std::ios::binary) << heap;
} catch (const cl::BuildError& error) {
  for (const auto& [device, log] : error.getBuildLog()) std::cerr << log;
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
