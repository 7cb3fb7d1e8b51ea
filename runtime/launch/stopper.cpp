#include "runtime/launch/stopper.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/launch/fault.hpp"
#include "runtime/support/environment.hpp"

namespace rhizome::runtime {
namespace {

/// Read at each launch, so that one process can compare the two.
bool isBudgetForced() {
  const auto choice = environmentVariable("RHIZOME_STOP");
  if (choice && choice != "budget")
    throw DeviceError(fmt::format("RHIZOME_STOP is \"{}\", but the only choice is budget", *choice));
  return choice.has_value();
}

}  // namespace

void Stopper::prepare(const format::Code& code, PhaseTimer& timer) {
  if (!cancellation_) return;
  polls_ = std::ranges::count(code.arguments, format::Argument::Kind::StopFlag, &format::Argument::kind) != 0;
  flag_ = nullptr;
  // The first call builds a kernel.
  if (polls_ && !isBudgetForced()) buildWithDevice(timer, [&] { flag_ = device_.stopFlag(); });
  longestWave_ = {};
  // A later attempt starts in any case, since it must print again what the earlier one did.
  if (!std::exchange(hasStarted_, true)) cancellation_->check();
}

/// Without the flag, each item of a wave may make all its turns before the host has a say.
std::size_t Stopper::mostGroupsPerWave(std::size_t groupItems) const {
  if (!cancellation_) return SIZE_MAX;
  constexpr std::size_t itemsPerUnit = 1 << 20;
  constexpr std::size_t groupsPerUnitOnBudget = 32;
  return std::max(device_.info().computeUnits, 1U) * (hasBudget() ? groupsPerUnitOnBudget : itemsPerUnit / groupItems);
}

void Stopper::await(CompiledKernel& kernel) {
  if (!cancellation_) return;
  const auto start = Cancellation::Clock::now();
  pollUntil([&] {
    if (kernel.hasEnded()) return true;
    if (flag_ && isDue()) flag_->raise();
    return false;
  });
  if (flag_) flag_->lower();
  longestWave_ = std::max<std::chrono::nanoseconds>(longestWave_, Cancellation::Clock::now() - start);
}

std::string Stopper::verdict(const format::FaultRecord& record, bool isWhole, const LaunchRequest& request) const {
  if ((isWhole && !record.claimed) || !isDue()) return {};
  if (!record.claimed) return cancellation_->message();
  const Fault fault(record, request.kernel, request.range.size());
  const bool isUnfinished = fault.kind() == format::Reason::Kind::Stopped || fault.isOutOfScratch();
  return isUnfinished ? fault.saying(cancellation_->reason()).what() : "";
}

/// Doubling wastes at most as much time as the last attempt takes. It need not reach far past the timeout.
void Stopper::raiseBudget() {
  if (!hasBudget()) throw DeviceError("a kernel overwrote the launch's own records, probably through a stray pointer");
  using namespace std::chrono_literals;
  const double untilTimeout = std::chrono::duration<double>(cancellation_->timeLeft()) / (longestWave_ + 1ns);
  const double factor = std::clamp(untilTimeout, 1.25, longestWave_ < 10ms ? 8.0 : 2.0);
  budget_ = static_cast<std::uint64_t>(static_cast<double>(budget_) * factor);
}

}  // namespace rhizome::runtime
