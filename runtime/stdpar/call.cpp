// Decides where a call runs, and leaves it to the host whenever a device has failed with nothing changed.
#include "rhizome/detail/stdpar/call.hpp"

#include <fmt/format.h>

#include "runtime/backends/host/group.hpp"
#include "runtime/launch/fault.hpp"
#include "runtime/launch/held_output.hpp"
#include "runtime/marshal/concurrent_writers.hpp"
#include "runtime/stdpar/inspection.hpp"
#include "runtime/stdpar/site_record.hpp"
#include "runtime/stdpar/threads.hpp"
#include "runtime/support/environment.hpp"
#include "runtime/support/log.hpp"

namespace rhizome::detail::stdpar {
namespace {

using runtime::stdpar::Choice;
using runtime::stdpar::Timings;

enum class Mode : std::uint8_t { Learning, Device, Host };

Mode currentMode() {
  const auto chosen = runtime::environmentVariable("RHIZOME_STDPAR");
  if (!chosen) return Mode::Learning;
  if (chosen != "device" && chosen != "host")
    throw Error(fmt::format("RHIZOME_STDPAR is \"{}\", but the choices are device and host", *chosen));
  return chosen == "device" ? Mode::Device : Mode::Host;
}

std::atomic<bool> isBestDeviceOpen = false;

/// Throws `DeviceError` if that is the host.
const Device& bestOpenclDevice() {
  static const Device best = Device::best();
  isBestDeviceOpen = true;
  if (best.info().type == DeviceType::Host) throw DeviceError("no OpenCL device is in use");
  return best;
}

/// Whether the exception that is being handled says that the call cannot go, rather than that it went wrong.
bool isRefusal() {
  try {
    throw;
  } catch (const runtime::HostOnlyFault&) {
    return true;
  } catch (const KernelFault&) {
    return false;
  } catch (const runtime::PartialDownload&) {
    return false;
  } catch (const Error&) {
    return true;
  } catch (...) {
    return false;
  }
}

/// The first line of a message. The translator's are written as a compiler's errors, which here they are not.
std::string briefly(std::string_view message) {
  constexpr std::string_view mark = "error: ";
  std::string line(message.substr(0, message.find('\n')));
  if (const std::size_t place = line.find(mark); place != std::string::npos) line.erase(place, mark.size());
  return line;
}

std::string nameOf(const CallInfo& call) {
  return fmt::format("{}:{}: {}", call.site.file, call.site.line, call.algorithm);
}

}  // namespace

Call::Call(const CallInfo& info, Shortcut& shortcut) : info_(info), shortcut_(shortcut), record_(SiteRecord::of(info)) {
  runtime::stdpar::noteCaller();
}

Call::~Call() {
  if (!hostStart_) return;
  const runtime::stdpar::Seconds time = Clock::now() - *hostStart_;
  if (time < runtime::stdpar::shortestOffloaded / 4)
    extendShortcut(2 * info_.length);
  else if (info_.length <= shortcut_.longest)
    shortcut_ = {};
  try {
    if (info_.length != 0) record_.withTimings([&](Timings& timings) { timings.noteHost(info_.length, time); });
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    // The work is done, and only its timing is lost.
  }
}

bool Call::offload(const Run& run) {
  const Mode mode = info_.isOther ? Mode::Host : currentMode();
  if (runtime::host::cooperation.inLaunch) {  // As on a device, a kernel's calls stay where the kernel is.
    extendShortcut(0);
    return false;
  }
  // A task that the thread has taken over from another is not the scope's own work.
  if (const Offload* scope = currentOffload; scope && scope->task_ == runtime::stdpar::currentTask())
    return runAsChosen(&scope->device_, scope->mirror_, mode == Mode::Device, run);

  const runtime::ConcurrentWriters otherThreads;
  if (mode == Mode::Device) return runAsChosen(nullptr, nullptr, /*isRequired=*/true, run);
  if (mode == Mode::Host || info_.obstacle) {
    if (mode != Mode::Host) stayOnHost(Error(info_.obstacle));
    extendShortcut(info_.length);
    return false;
  }
  if (runIfFaster(run)) return true;
  hostStart_ = Clock::now();
  return false;
}

bool Call::runAsChosen(const Device* chosen, Mirror* mirror, bool isRequired, const Run& run) {
  runtime::HeldOutput output;
  // After a failure, a mirror has lost its results, and the host has changed the objects themselves.
  bool canStartAgain = true;
  try {
    if (info_.obstacle) throw Error(info_.obstacle);
    const Device& device = chosen ? *chosen : bestOpenclDevice();
    const bool isHost = device.info().type == DeviceType::Host;
    if (mirror && !isHost && !record_.hasPassedInspection)
      record_.hasPassedInspection = runtime::stdpar::inspect(run, info_.site).hasKernel;
    canStartAgain = !mirror && !isHost;
    run(mirror ? OneDevice(*mirror, info_.site) : OneDevice(device, info_.site));
  } catch (const Error& error) {
    if (!canStartAgain || !isRefusal()) {
      output.release();
      throw;
    }
    if (isRequired)
      throw Error(fmt::format("{} cannot run on a device, as RHIZOME_STDPAR demands: {}", nameOf(info_), error.what()));
    stayOnHost(error);
    if (mirror) {
      // The host may read or write whatever the mirror holds.
      mirror->pull();
      mirror->clear();
      withoutMirror_.emplace(mirror->device());
    }
    return false;
  } catch (...) {
    output.release();
    throw;
  }
  output.release();
  return true;
}

bool Call::runIfFaster(const Run& run) {
  const std::size_t length = info_.length;
  const auto choose = [&] {
    return record_.withTimings([&](Timings& timings) { return timings.choose(length, isBestDeviceOpen); });
  };
  const Choice choice = choose();
  if (choice == Choice::Host || runtime::stdpar::currentTask()) return false;
  const std::unique_lock alone = runtime::stdpar::lockIfOnlyCaller();
  if (!alone) {
    stayOnHost(Error("other threads call parallel algorithms too, and may share its data; use a rhizome::Offload"));
    return false;
  }

  runtime::HeldOutput output;
  const auto giveUp = [&](const std::exception& cause) {
    stayOnHost(cause);
    record_.withTimings([&](Timings& timings) { timings.noteFailure(length); });
    return false;
  };
  runtime::stdpar::Seconds time{};
  try {
    if (choice == Choice::Inspect) {
      const runtime::stdpar::Inspection found = runtime::stdpar::inspect(run, info_.site);
      if (found.usesAtomics)
        return giveUp(Error("it uses atomics or locks, which other threads may share; use a rhizome::Offload"));
      record_.withTimings([&](Timings& timings) { timings.noteDemand(length, found.demand); });
      if (choose() != Choice::Device) return false;
    }
    const Device& device = bestOpenclDevice();
    const Clock::time_point start = Clock::now();
    run({device, info_.site});
    time = Clock::now() - start;
  } catch (const runtime::PartialDownload&) {
    throw;
  } catch (const Error& error) {
    return giveUp(error);
  } catch (...) {
    return false;  // The host will throw the same, having done what it does before that.
  }
  record_.withTimings([&](Timings& timings) { timings.noteDevice(length, time); });
  output.release();
  return true;
}

void Call::stayOnHost(const std::exception& cause) {
  if (record_.hasLogged.exchange(true)) return;
  runtime::logger().warn("{} stays on the host: {}", nameOf(info_), briefly(cause.what()));
}

void Call::extendShortcut(std::size_t longest) {
  constexpr unsigned longestPeriod = 1024;
  shortcut_.longest = std::max(shortcut_.longest, longest);
  shortcut_.callsLeft = shortcut_.period;
  shortcut_.period = std::min(2 * shortcut_.period + 1, longestPeriod);
}

}  // namespace rhizome::detail::stdpar
