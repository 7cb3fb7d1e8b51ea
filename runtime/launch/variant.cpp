#include "runtime/launch/variant.hpp"

#include <fmt/format.h>

#include <bit>

#include "runtime/launch/proof.hpp"
#include "runtime/support/environment.hpp"
#include "runtime/support/extents.hpp"

namespace rhizome::runtime {
namespace {

/// A smaller launch could hardly win back the time that the driver takes to build another variant.
constexpr std::uint64_t fewestItems = 8192;
/// Sending this much to a GPU takes far longer than deriving copies from it there.
constexpr std::uint64_t longUploadBytes = 16 << 20;
/// With more elements than this for each work-item, most of a copy may go unused.
constexpr std::uint64_t mostElementsPerItem = 64;

enum class Policy : std::uint8_t { Never, WherePays, Always };

/// Read at each launch, so that one process can compare them.
Policy currentPolicy() {
  const auto choice = environmentVariable("RHIZOME_SPECIALIZE");
  if (!choice) return Policy::WherePays;
  if (choice != "never" && choice != "always")
    throw DeviceError(fmt::format("RHIZOME_SPECIALIZE is \"{}\", but the choices are never and always", *choice));
  return choice == "never" ? Policy::Never : Policy::Always;
}

bool hasOnlyRanges(const format::DerivedArray& array) {
  return array.columns.front().source.kind == format::ColumnSource::Kind::Range;
}

class VariantChooser {
 public:
  VariantChooser(DeviceContext& device, const LaunchRequest& request, LaunchInput& input, PhaseTimer& timer,
                 bool isForced)
      : device_(device),
        request_(request),
        program_(*request.kernel.program),
        input_(input),
        timer_(timer),
        isForced_(isForced),
        isGpu_(device.info().type == DeviceType::Gpu) {}

  Variant run(std::unique_lock<std::mutex>& deviceLock) {
    Variant plain{&request_.code};
    if (program_.derived && (isForced_ || input_.isResident() || (isGpu_ && input_.end() >= longUploadBytes))) {
      Variant derived = deriveCopies(deviceLock);
      if (derived.switches != 0 && admits(derived)) return derived;
      plain = std::move(derived);
      plain.unspecialize(request_.code);
    }
    if (plain.code->switches == 0) return plain;
    Variant proved = plain;
    dropProvedChecks(proved, program_.proof, request_.inputs);
    return admits(proved) ? proved : plain;
  }

 private:
  [[nodiscard]] bool admits(const Variant& variant) const {
    return isForced_ || variant.switches == 0 || device_.admitVariant(*variant.code, variant.switches);
  }

  void dropProvedChecks(Variant& variant, const format::Proof& proof, std::span<const std::uint64_t> inputs) const {
    const format::Switches proved = provedSwitches(proof, inputs, request_.range) & variant.code->switches;
    variant.switches |= proved;
    variant.provedChecks = std::popcount(proved);
  }

  /// The compiled kernel may allow only smaller groups, but their sides then divide these.
  [[nodiscard]] bool areGroupsWhole(const format::Code& code) const {
    if ((code.switches & Variant::wholeGroups) == 0 || request_.range.steps()) return false;
    const DeviceInfo& info = device_.info();
    return coversExactly(request_.portion ? request_.portion->group
                                          : chooseGroup(request_.range, program_, code, info, info.maxGroupSize),
                         request_.range.size());
  }

  /// The result has no switches if the derived version would gain nothing.
  Variant deriveCopies(std::unique_lock<std::mutex>& deviceLock) {
    const format::DerivedVersion& version = *program_.derived;
    timer_.enter(Phase::Waiting);
    if (!deviceLock) takeDevice(deviceLock, request_);
    timer_.enter(Phase::Upload);
    DeviceBuffer& buffer = input_.send();
    Variant variant{&version.code, 0, {request_.inputs.begin(), request_.inputs.end()}};
    std::vector<std::uint64_t>& inputs = variant.derivedInputs;
    inputs.resize(version.inputCount);

    bool hasRanges = false;
    for (std::size_t index = 0; index < version.arrays.size(); ++index) {
      const format::DerivedArray& table = version.arrays[index];
      LaunchArray& array = variant.arrays.emplace_back(LaunchArray{&table, request_.arrays[index]});
      array.usesCopies = prepareCopies(array, buffer, deviceLock);
      const Address pointer = inputs[table.pointer];
      const std::uint64_t bytes =
          table.end == format::none ? pointer - array.elements.start : inputs[table.end] - pointer;
      inputs[table.count] = static_cast<std::int64_t>(bytes) / static_cast<std::int64_t>(table.stride);
      for (const format::Column& column : table.columns) inputs[column.firstInput + format::Column::Greatest] = ~0ULL;
      if (!array.usesCopies) continue;
      variant.switches |= buffer.copies().describe(array, inputs);
      hasRanges |= table.columns.back().source.kind == format::ColumnSource::Kind::Range;
    }
    if (variant.switches != 0 || hasRanges) dropProvedChecks(variant, version.proof, inputs);
    if (variant.switches != 0 && areGroupsWhole(version.code)) variant.switches |= Variant::wholeGroups;
    return variant;
  }

  /// Returns whether the array's columns are ready.
  bool prepareCopies(const LaunchArray& array, DeviceBuffer& buffer, std::unique_lock<std::mutex>& deviceLock) {
    const std::uint64_t count = array.elements.size() / array.table->stride;
    const bool isMostlyUsed = count / mostElementsPerItem <= request_.itemCount() || hasOnlyRanges(*array.table);
    if (count == 0 || !(isMostlyUsed || isForced_)) return false;
    DerivedCopies& copies = buffer.copies();
    const bool isJustSent =
        isGpu_ && timer_.stats.bytesToDevice >= std::max(longUploadBytes, array.elements.size() / 2);
    if (!copies.want(array) && !isJustSent && !isForced_) return false;
    if (copies.areBuilt(array)) return true;
    if (!kernel_) {
      buffer.finish();
      whileBuilding(deviceLock, request_, timer_, [&] { kernel_.emplace(device_, request_.kernel, buffer.timer()); });
    }
    // A core reads a row fastest where it is.
    return copies.build(array, *kernel_, input_.space(), /*interleavesRows=*/isGpu_ || isForced_);
  }

  DeviceContext& device_;
  const LaunchRequest& request_;
  const format::Program& program_;
  LaunchInput& input_;
  PhaseTimer& timer_;
  bool isForced_;
  bool isGpu_;
  std::optional<ColumnKernel> kernel_;
};

}  // namespace

Variant chooseVariant(DeviceContext& device, const LaunchRequest& request, LaunchInput& input,
                      std::unique_lock<std::mutex>& deviceLock, PhaseTimer& timer) {
  const Policy policy = currentPolicy();
  const bool isWanted = policy == Policy::Always || (policy == Policy::WherePays && request.itemCount() >= fewestItems);
  if (!isWanted || request.code.premise == format::Premise::None) return {&request.code};
  return VariantChooser(device, request, input, timer, policy == Policy::Always).run(deviceLock);
}

CompiledKernel& compileTuned(DeviceContext& device, const TypeHandle& kernel, Variant& variant, bool mayBeStopped) {
  if (mayBeStopped && !variant.code->stoppable.empty()) variant.code = &variant.code->stoppable.front();
  const format::Switches tuning = variant.code->switches & Variant::cpu;
  if (tuning != 0 && device.info().type == DeviceType::Cpu && currentPolicy() != Policy::Always)
    variant.switches |= tuning;
  return device.compile(kernel, *variant.code, variant.switches);
}

}  // namespace rhizome::runtime
