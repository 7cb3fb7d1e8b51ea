#include "runtime/split/parts.hpp"

#include <algorithm>
#include <bit>

#include "format/shadow.hpp"
#include "rhizome/errors.hpp"
#include "runtime/launch/console.hpp"
#include "runtime/launch/version.hpp"
#include "runtime/support/extents.hpp"

namespace rhizome::runtime::split {
namespace {

/// A kernel can observe its group, so all parts have the same. It is small enough for fine shares, and for any driver's
/// limit on the kernel, which only that driver's process can ask for.
Extent commonGroup(const Partitioner& partitioner, const Range& range) {
  if (range.group()) return *range.group();
  const format::Program& program = *partitioner.handle.program;
  const format::Code& code = *std::ranges::min_element(program.versions, {}, &format::Code::dimensions);
  std::size_t limit =
      std::clamp<std::size_t>(range.itemCount() / (8 * partitioner.devices.size()), 1, code.growsStack ? 64 : 256);
  limit = std::min(limit, itemsPerGroup(code.stackBytes));
  const DeviceInfo* chooser = &partitioner.devices.front();
  for (const DeviceInfo& device : partitioner.devices) {
    limit = std::min({limit, device.maxGroupSize, device.maxGroupExtent[0], device.maxGroupExtent[1]});
    if (device.type == DeviceType::Gpu) chooser = &device;
  }
  return chooseGroup(range, program, code, *chooser, limit);
}

class Slicer {
 public:
  Slicer(const Partitioner& partitioner, const detail::AnyBatch& batch)
      : partitioner_(partitioner),
        program_(*partitioner.handle.program),
        batch_(batch),
        group_(commonGroup(partitioner, batch.size)[0]) {}

  /// Gives nothing if the kernels cannot be taken apart.
  std::vector<Part> run() && {
    const std::size_t unit = group_;
    const std::vector<std::size_t> starts = partitioner_.balancer.divide(divideRoundingUp(batch_.size, unit));
    try {
      for (std::size_t device = 0; device + 1 < starts.size(); ++device)
        if (starts[device] < starts[device + 1])
          add(device, starts[device] * unit, std::min(starts[device + 1] * unit, batch_.size));
    } catch (const GraphError&) {
      return {};  // It may be about an array of another piece. If not, the whole batch says it again.
    }
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      const auto [first, count] = spans_[index];
      parts_[index].portion = {{group_, 1, 1}, {{{first / group_, 0, 0}, {divideRoundingUp(count, group_), 1, 1}}}};
    }
    return std::move(parts_);
  }

 private:
  void add(std::size_t device, std::size_t first, std::size_t end) {
    const std::size_t count = end - first;
    Part part = pieceOf(device, first, count);
    const std::size_t pieces = count == 1 ? 1 : piecesFor(part, first);
    if (pieces == 1) {
      checkFits(program_.name, part.snapshot->end(), partitioner_.devices[device]);
      parts_.push_back(std::move(part));
      spans_.emplace_back(first, count);
      return;
    }
    part = {};
    const std::size_t length = divideRoundingUp(count, pieces);
    group_ = std::min(group_, std::bit_floor(std::max<std::size_t>(length / 8, 1)));
    const std::size_t step = length / group_ * group_;
    for (; first < end; first += step) add(device, first, std::min(first + step, end));
  }

  [[nodiscard]] Part pieceOf(std::size_t device, std::size_t first, std::size_t count) const {
    Part part{device, {}, batch_.slice(batch_.kernel.object, first, count), nullptr};
    part.snapshot = std::make_shared<Snapshot>(partitioner_.handle, part.slice.get(), partitioner_.rows);
    // A pointer into memory that a piece only borrows may lead on into what another piece holds.
    if (part.snapshot->isGuarded()) throw GraphError("");
    return part;
  }

  /// Marks may take as much again as the graph, and shadow memory many times that. And allocations or stacks need some
  /// of what is left.
  [[nodiscard]] std::size_t piecesFor(const Part& part, std::size_t first) const {
    const std::uint64_t shareOfGraph =
        (program_.marksAtomics ? 2 : 1) * (program_.isSanitized ? 2 * format::cellBytesPerByte : 1);
    const std::uint64_t most = partitioner_.devices[part.device].maxAllocation / shareOfGraph;
    const std::uint64_t eighths = program_.allocates ? 4 : 7;
    const std::uint64_t needed = part.snapshot->end();
    if (needed <= most / 8 * eighths) return 1;
    // What one kernel reaches is in every piece, if they share it.
    const std::uint64_t shared = pieceOf(part.device, first, 1).snapshot->end();
    if (shared >= most) return 2;
    return divideRoundingUp(std::max(needed, shared + 1) - shared,
                            std::max<std::uint64_t>((most - shared) / 8 * eighths, 1));
  }

  const Partitioner& partitioner_;
  const format::Program& program_;
  const detail::AnyBatch& batch_;
  std::size_t group_;  ///< A power of two, which divides the start of every piece.
  std::vector<Part> parts_;
  std::vector<std::pair<std::size_t, std::size_t>> spans_;  ///< For each part, its first kernel and their number.
};

}  // namespace

Part Partitioner::whole(void* kernel, const Range& range) const {
  const Extent group = commonGroup(*this, range);
  return {0,
          {group, {{{}, groupsCovering(range.size(), group)}}},
          nullptr,
          std::make_shared<Snapshot>(handle, kernel, rows)};
}

std::vector<Part> Partitioner::ofRange(void* kernel, const Range& range) const {
  const Extent group = commonGroup(*this, range);
  const auto snapshot = std::make_shared<Snapshot>(handle, kernel, rows);
  std::vector<std::vector<Wave>> boxes = balancer.deal(groupsCovering(range.size(), group));
  std::vector<Part> parts;
  for (std::size_t device = 0; device < devices.size(); ++device) {
    if (boxes[device].empty()) continue;
    checkFits(handle.program->name, snapshot->end(), devices[device]);
    parts.push_back({device, {group, std::move(boxes[device])}, nullptr, snapshot});
  }
  return parts;
}

std::vector<Part> Partitioner::ofBatch(const detail::AnyBatch& batch) const {
  std::vector<Part> parts = Slicer(*this, batch).run();
  return parts.empty() ? ofRange(batch.kernel.object, batch.size) : parts;
}

PartRequest requestFor(const Part& part, const Range& range, const Options& options, bool isAlone) {
  const Snapshot& snapshot = *part.snapshot;
  const format::Program& program = *snapshot.plans().program();
  const format::Code& code = chooseVersion(program, snapshot.accesses(), range, snapshot.isGuarded(), options);
  // Whole words, so that no value is cut in two.
  std::vector<AddressRange> wanted;
  const auto want = [&](AddressRange bytes) {
    if (!bytes.empty())
      appendRange(wanted, {bytes.start & -sizeof(Address), alignUp(bytes.end, sizeof(Address))}, bridgedBytes);
  };
  const Placement& placement = snapshot.placement();
  for (const std::uint32_t index : placement.order()) {
    const Segment& segment = snapshot.layout().segments()[index];
    const Address address = placement.addressOf(index);
    const bool mayChange =
        snapshot.accesses().writes.mayChange(index) && !(segment.isConst && Placement::isDirect(segment));
    if (segment.ownership != Ownership::Constant)
      want({address - (segment.isStatic() ? 0 : placement.headerBytes()), address + (mayChange ? segment.size : 0)});
  }
  for (const PackedRows& rows : snapshot.packedRows())
    if (snapshot.mayChange(rows)) want(rows.onDevice());
  const bool needsMarks = program.marksAtomics && !isAlone && !wanted.empty();
  const AddressRange marked = needsMarks ? AddressRange{wanted.front().start, wanted.back().end} : AddressRange();
  return {numberOfVersion(program, code),
          snapshot.isGuarded(),
          range.size(),
          part.portion,
          options,
          snapshot.selfAddress(),
          snapshot.accesses().inputs,
          snapshot.accesses().arrays,
          knownBlocksOf(snapshot),
          snapshot.end(),
          {snapshot.skipped().begin(), snapshot.skipped().end()},
          std::move(wanted),
          marked,
          describeHostStreams()};
}

}  // namespace rhizome::runtime::split
