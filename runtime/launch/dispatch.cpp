#include "runtime/launch/dispatch.hpp"

#include <bit>
#include <boost/container/small_vector.hpp>

#include "format/item_memory.hpp"
#include "rhizome/detail/steps.hpp"
#include "runtime/launch/console.hpp"
#include "runtime/support/extents.hpp"

namespace rhizome::runtime {
namespace {

/// Tells the next step whether an earlier one has failed, without a wait on the host.
void passOnFailure(DeviceBuffer& buffer) {
  constexpr Address claimed = format::headerAddress + offsetof(format::HeapHeader, fault.claimed);
  buffer.copy(AddressRange::of(claimed, sizeof(format::FaultRecord::claimed)),
              format::headerAddress + offsetof(format::HeapHeader, hasStepFailed));
}

}  // namespace

Dispatch::Dispatch(const LaunchRequest& request, const Variant& variant, CompiledKernel& compiled,
                   const DeviceInfo& device, const ScratchLayout& scratch, Stopper& stopper)
    : request_(request),
      variant_(variant),
      compiled_(compiled),
      scratch_(scratch),
      stopper_(stopper),
      stackBytes_(roundUp(scratch.sizes().stackBytes, format::stackAlignment)),
      itemHeapBytes_(scratch.hasGivenUpItemHeaps() ? 0 : scratch.sizes().itemHeapBytes) {
  const format::Program& program = *request.kernel.program;
  const std::size_t limit = request.range.group()
                                ? compiled.maxGroupSize
                                : std::min(compiled.maxGroupSize, itemsPerGroup(stackBytes_ + itemHeapBytes_));
  group_ = request.portion ? request.portion->group : chooseGroup(request.range, program, compiled.code, device, limit);
  groupCount_ = groupsCovering(request.range.size(), group_);
  if ((variant.switches & Variant::wholeGroups) != 0 && !coversExactly(group_, request.range.size()))
    throw std::logic_error("a kernel without a guard would have surplus items");
  checkGroupFits(group_, program, device, compiled.maxGroupSize);
  compiled.checkGroup(volume(group_));
  lanes_ = lanesOf(device, volume(group_));
  constexpr std::uint64_t mostLanes = 32;
  if ((variant.switches & Variant::cpu) == 0) itemHeapLanes_ = std::min(mostLanes, std::bit_floor(volume(group_)));

  std::uint64_t groupBytes = compiled.code.groupBlockBytes + (stackBytes_ + itemHeapBytes_) * volume(group_);
  std::uint64_t room = device.maxAllocation - std::min(device.maxAllocation, scratch.waveAddress());
  if (program.isSanitized) {
    // Only the checks need most of this memory, so it is kept to the size of the data, or to what fills the device.
    constexpr std::uint64_t itemsPerUnit = 512;
    groupBytes += compiled.code.groupBlockBytes * format::cellBytesPerByte;
    const std::uint64_t filling = groupBytes * divideRoundingUp(device.computeUnits * itemsPerUnit, volume(group_));
    room = std::min(room / 4, std::max({filling, scratch.waveAddress(), std::uint64_t{8} << 20}));
  }
  const std::size_t most = std::min(groupsPerWave(device, groupBytes, room), stopper.mostGroupsPerWave(volume(group_)));
  const auto add = [&](const Wave& box, std::uint64_t step) {
    boxes_.push_back({Waves(box.groups, most, box.firstGroup), step, request.range.steps() ? boxes_.size() : 0});
    mostGroups_ = std::max(mostGroups_, boxes_.back().waves.groupsInLargest());
  };
  if (request.portion)
    for (const Wave& box : request.portion->boxes) add(box, 0);
  else if (const detail::Steps* const steps = request.range.steps())
    for (const auto& [code, items] : steps->list) add({{}, groupsCovering({items, 1, 1}, group_)}, code);
  else
    add({{}, groupCount_}, 0);
  stacksAddress_ = scratch.waveAddress() + mostGroups_ * compiled.code.groupBlockBytes;
  if (std::ranges::count(compiled.code.arguments, format::Argument::Kind::HostStreams, &format::Argument::kind) != 0)
    hostStreams_ = request.hostStreams ? *request.hostStreams : describeHostStreams();
}

Address Dispatch::itemHeapsAddress() const {
  const Address stacksEnd = stacksAddress_ + mostGroups_ * volume(group_) * stackBytes_;
  return itemHeapBytes_ == 0 ? stacksEnd
                             : roundUp(stacksEnd, std::max(itemHeapLanes_ * format::itemWordBytes, format::granule));
}

void Dispatch::addShadowMemory() {
  const Address start = end();
  shadow_.emplace(request_, compiled_.code, scratch_, ShadowMemory::Groups{group_, groupCount_, mostGroups_}, start);
}

Address Dispatch::end() const {
  if (shadow_) return shadow_->end();
  return itemHeapsAddress() + roundUp(mostGroups_ * volume(group_), itemHeapLanes_) * itemHeapBytes_;
}

bool Dispatch::doItemHeapsFit(const DeviceInfo& device) const {
  // When a few of many items need large heaps, enqueueing the waves would cost more than the arena's atomics.
  constexpr std::size_t mostWaves = 4096;
  const auto hasFewWaves = [](const Box& box) { return box.waves.count() <= mostWaves; };
  return itemHeapBytes_ < format::mostItemBytes &&
         itemHeapBytes_ * volume(group_) <= request_.options.allocationBytes && end() <= device.maxAllocation &&
         std::ranges::all_of(boxes_, hasFewWaves);
}

bool Dispatch::start(DeviceBuffer& buffer) const {
  std::size_t started = 0;
  const bool isInSteps = request_.range.steps() != nullptr;
  for (const Box& box : boxes_) {
    const Waves& waves = box.waves;
    for (std::size_t index = 0; index < waves.count(); ++index, ++started) {
      if (started > 0 && stopper_.isDue()) return false;
      if (isInSteps && started > 0 && variant_.mayFail()) passOnFailure(buffer);
      // Asking drains the queue, so it is not done for a few waves, and then ever more rarely.
      if (!isInSteps && started >= 4 && std::has_single_bit(started) &&
          buffer.downloadValue<format::HeapHeader>(format::headerAddress).fault.claimed)
        return false;
      const Wave wave = waves[index];
      boost::container::small_vector<KernelArgument, 32> arguments;
      for (const format::Argument& argument : compiled_.code.arguments)
        arguments.push_back(valueOf(argument, wave, box.step));
      buffer.use([&](DeviceMemory& memory) {
        if (shadow_) started == 0 ? shadow_->initialize(memory) : shadow_->startWave(memory);
        if (shadow_ && index == 0 && box.stepsBefore != 0) shadow_->startStep(memory, box.stepsBefore);
        compiled_.enqueue(memory, {arguments.data(), arguments.size()}, wave, group_, started == 0, buffer.timer());
        stopper_.await(compiled_);
      });
    }
  }
  return true;
}

KernelArgument Dispatch::valueOf(const format::Argument& argument, const Wave& wave, std::uint64_t step) const {
  using Kind = format::Argument::Kind;
  switch (argument.kind) {
    case Kind::Self: return {request_.self};
    case Kind::GlobalSize: return {request_.range.size().at(argument.index)};
    case Kind::GroupCount: return {groupCount_.at(argument.index)};
    case Kind::FirstGroup: return {wave.firstGroup.at(argument.index)};
    case Kind::GroupBlocks: return {scratch_.waveAddress()};
    case Kind::Stacks: return {stacksAddress_};
    case Kind::StackBytes: return {stackBytes_};
    case Kind::Lanes: return {lanes_};
    case Kind::Arena: return {scratch_.arenaAddress()};
    case Kind::ItemHeaps: return {itemHeapsAddress()};
    case Kind::ItemHeapBytes: return {itemHeapBytes_};
    case Kind::ItemHeapLanes: return {itemHeapLanes_};
    case Kind::ItemArena: return {scratch_.hasGivenUpItemHeaps() ? scratch_.arenaAddress() : 0};
    case Kind::Output: return {scratch_.outputAddress()};
    case Kind::OutputBytes: return {scratch_.sizes().outputBytes};
    case Kind::PrintedBytes: return {format::headerAddress + offsetof(format::HeapHeader, printedBytes)};
    case Kind::HostStreams: return {hostStreams_.at(argument.index)};
    case Kind::MarkedStart: return {request_.marked.start};
    case Kind::MarkedBytes: return {request_.marked.size()};
    case Kind::Marks: return {request_.marksAddress};
    case Kind::Step: return {step};
    case Kind::WorkingMemory: return {scratch_.workingAddress()};
    case Kind::Environment: return {scratch_.environmentAddress()};
    case Kind::Returned: return {format::headerAddress + offsetof(format::HeapHeader, returned)};
    case Kind::StopFlag: return {.value = 0, .isStopFlag = true};
    case Kind::MostTurns: return {stopper_.mostTurns()};
    case Kind::Shadow: return {shadow_.value().layoutAddress()};
    case Kind::Input: break;
  }
  const std::span inputs = variant_.derivedInputs.empty() ? request_.inputs : std::span(variant_.derivedInputs);
  return {inputs[argument.index], argument.size};
}

}  // namespace rhizome::runtime
