// Prints results as they come, each beside its target.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/benchmarks/harness/measure.hpp"

namespace rhizome::benchmark {

/// The bound on a figure, on each kind of device.
struct Target {
  std::optional<double> gpu{}, cpu{};

  static Target onGpu(double bound) { return {bound, std::nullopt}; }
  static Target anywhere(double bound) { return {bound, bound}; }
};

/// Prints nothing at the quick scale, where times mean nothing.
class Table {
 public:
  explicit Table(const Setup& setup)
      : silent_(setup.scale == Scale::Quick), onCpu_(setup.device.info().type == DeviceType::Cpu) {}

  /// Prints `heading` unless it is the one in force.
  void under(const std::string& heading);
  void line(std::string_view text) const;
  /// "<= 1.10 met", "<= 1.10 MISSED", or nothing if this device has no such target.
  std::string verdict(double figure, const Target& target) const;

  /// Rhizome's time over a peer's.
  void ratio(std::string_view what, Milliseconds ours, std::string_view peer, Milliseconds theirs,
             const Target& target = {});
  /// A peer's time over Rhizome's, where the target is the least that it may be.
  void speedUp(std::string_view what, Milliseconds ours, std::string_view peer, Milliseconds theirs,
               const Target& least = {});
  /// A figure that has no peer.
  void figure(std::string_view what, double value, std::string_view unit, const Target& target = {});

 private:
  std::optional<double> bound(const Target& target) const { return onCpu_ ? target.cpu : target.gpu; }
  void comparison(std::string_view what, Milliseconds ours, std::string_view peer, Milliseconds theirs,
                  std::string_view outcome);
  void underComparisons();

  bool silent_;
  bool onCpu_;
  std::string heading_;
};

}  // namespace rhizome::benchmark
