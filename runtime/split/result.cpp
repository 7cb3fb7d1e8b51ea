#include "runtime/split/result.hpp"

#include <algorithm>

#include "runtime/graph/control_block.hpp"
#include "runtime/opencl/room.hpp"
#include "runtime/opencl/version.hpp"
#include "runtime/split/delta.hpp"

namespace rhizome::split {
namespace {

/// Whole words, so that no value is cut in two. One longer transfer is cheaper than two that are close.
void addWanted(std::vector<Stretch>& wanted, std::uint64_t start, std::uint64_t end) {
  if (start == end) return;
  start = start / sizeof(graph::Address) * sizeof(graph::Address);
  end = graph::alignUp(end, sizeof(graph::Address));
  if (wanted.empty() || start > wanted.back().end() + graph::bridgedBytes) wanted.push_back({start, 0});
  wanted.back().size = std::max(wanted.back().end(), end) - wanted.back().address;
}

/// Reference counts have a rule of their own.
bool isCount(const graph::Segment& segment, graph::Address host) {
  return segment.hold == graph::Hold::Shared && graph::isInCounts(host - segment.address);
}

std::vector<Marked> marksOf(const graph::Staging& staging, const Order& order, const Delta& delta) {
  std::vector<Marked> marks;
  forEachFlips(delta, {order.end, order.marked.size}, [&](std::uint64_t address, std::span<const std::byte> run) {
    for (std::size_t offset = 0; offset < run.size(); ++offset) {
      if (run[offset] == std::byte()) continue;
      const graph::Address device = order.marked.address + (address + offset - order.end);
      const std::uint32_t segment = staging.placement().find(device);
      if (segment == format::none) continue;
      const graph::Address host = staging.placement().toHost(segment, device);
      if (!isCount(staging.layout().segments()[segment], host))
        marks.push_back({host, static_cast<std::uint8_t>(run[offset])});
    }
  });
  return marks;
}

}  // namespace

Order orderFor(const graph::Snapshot& snapshot, const Range& range, opencl::Portion portion, const Options& options,
               bool isAlone) {
  const graph::Staging& staging = snapshot.staging();
  const format::Program& program = *staging.plans().program();
  const format::Code& code = opencl::chooseVersion(program, snapshot.forecast(), range, staging.isGuarded());
  opencl::checkLocalsFit(program, code, options);
  Order order{.version = opencl::numberOfVersion(program, code),
              .isGuarded = staging.isGuarded(),
              .size = range.size(),
              .portion = std::move(portion),
              .options = options,
              .self = snapshot.selfAddress(),
              .inputs = snapshot.forecast().inputs,
              .end = snapshot.endAddress(),
              .wanted = {}};
  const graph::Placement& placement = staging.placement();
  for (const std::uint32_t index : placement.order()) {
    const graph::Segment& segment = staging.layout().segments()[index];
    if (segment.hold == graph::Hold::Constant) continue;
    const graph::Address address = placement.addressOf(index);
    const bool mayChange =
        snapshot.forecast().writes.mayChange(index) && !(segment.isConst && graph::Placement::isDirect(segment));
    addWanted(order.wanted, address - (segment.isStatic() ? 0 : placement.headerBytes()),
              address + (mayChange ? segment.size : 0));
  }
  if (program.marksAtomics && !isAlone && !order.wanted.empty())
    order.marked = {order.wanted.front().address, order.wanted.back().end() - order.wanted.front().address};
  return order;
}

Result::Result(std::shared_ptr<graph::Snapshot> sent, const Order& order, Delta answer)
    : snapshot(std::move(sent)), delta(std::move(answer)), marks(marksOf(snapshot->staging(), order, delta)) {
  const graph::Outcome outcome = outcomeOf(snapshot->uploads(), delta);
  graph::Results results(snapshot->staging(), snapshot->forecast().writes, outcome);
  graph::ReadBack readBack(snapshot->staging(), results, outcome);
  // A large array's bytes mean the same on both sides, so its flips serve as they are.
  readBack.handOver(changes, outcome, [&](const Stretch& device, graph::Address host) {
    forEachFlips(delta, device, [&](std::uint64_t address, std::span<std::byte> flips) {
      changes.flips.push_back({host + (address - device.address), flips});
    });
  });
  std::ranges::sort(changes.flips, {}, &graph::Patch::host);
}

}  // namespace rhizome::split
