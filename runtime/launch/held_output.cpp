#include "runtime/launch/held_output.hpp"

#include <utility>

#include "runtime/launch/console.hpp"

namespace rhizome::runtime {
namespace {

constinit thread_local HeldOutput* currentHolder = nullptr;

}  // namespace

HeldOutput::HeldOutput() : outer_(std::exchange(currentHolder, this)) {}

HeldOutput::~HeldOutput() { currentHolder = outer_; }

void HeldOutput::submit(const std::string& output) {
  if (currentHolder)
    currentHolder->held_.push_back(output);
  else
    printOutput({&output, 1});
}

void HeldOutput::release() {
  for (const std::string& output : std::exchange(held_, {})) printOutput({&output, 1});
}

}  // namespace rhizome::runtime
