// Small launches on a mirror, for the tests of how it follows the host's changes.
#pragma once

#include <array>
#include <atomic>
#include <span>
#include <string>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing::following {

using Ints = std::vector<int>;

/// `program` takes a mirror, and returns what it has computed.
template <class Program>
void expectAsOnHost(Program program) {
  Mirror onDevice(testDevice());
  Mirror onHost(Device::host());
  EXPECT_EQ(program(onDevice), program(onHost));
}

inline Stats addTo(Mirror& mirror, Ints& values, int amount) {
  return mirror.run([&](std::size_t i) { values[i] += amount; }, values.size());
}

inline Stats step(Mirror& mirror, const Ints& in, Ints& out) {
  return mirror.run([&](std::size_t i) { out[i] = (3 * in[i] + out[i] + 1) % 1009; }, std::min(in.size(), out.size()));
}

inline void append(Mirror& mirror, Ints& values, int value) {
  mirror.run([&] { values.push_back(value); });
}

/// As an algorithm's kernel: it never sees the vector.
struct AddAndSum {
  std::span<int> values;
  int& total;
  void operator()() const { std::atomic_ref(total) += ++values[globalId()]; }
};

[[gnu::noinline]] inline int addAndSum(Mirror& mirror, std::span<int> values) {
  int total = 0;
  mirror.run(AddAndSum{values, total}, values.size());
  return total;
}

/// Its scratch vector is never pulled or forgotten.
[[gnu::noinline]] inline int withLocalVector(Mirror& mirror, std::size_t size, int value) {
  Ints scratch(size, value);
  addTo(mirror, scratch, 1);
  append(mirror, scratch, 5);
  int last = 0;
  mirror.run([&] { last = scratch.front() + scratch.back() + static_cast<int>(scratch.size()); });
  return last;
}

[[gnu::noinline]] inline int withOtherLocals(Mirror& mirror, int value) {
  std::array<int, 40> numbers{};
  numbers.fill(value);
  Ints empty;
  std::string text;
  mirror.run([&] { empty.push_back(numbers[39]), text += 'x'; });
  return addAndSum(mirror, numbers) + numbers[0];
}

}  // namespace rhizome::testing::following
