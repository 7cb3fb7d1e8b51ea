#include "runtime/split/result.hpp"

#include "runtime/marshal/result_view.hpp"
#include "runtime/split/delta.hpp"

namespace rhizome::runtime::split {

Result::Result(std::shared_ptr<Snapshot> sent, const PartRequest& request, Delta answer)
    : snapshot(std::move(sent)), delta_(std::move(answer)) {
  DeltaSource buffer(snapshot->uploads(), delta_);
  ResultView results(*snapshot, buffer, delta_.completion.arena);
  Reader reader(results);
  readBack(*snapshot, results, reader, /*isShared=*/true);
  reader.swapPointers();
  for (const HostCopy& copy : reader.copies) addCopy(copy, results);
  for (const Download& array : reader.direct) addDirect(array, buffer);
  for (const PackedRows& rows : snapshot->packedRows()) {
    if (!snapshot->mayChange(rows)) continue;
    forEachFlips(delta_, rows.onDevice(), [&](Address address, std::span<std::byte> run) {
      rows.forEachValue(AddressRange::of(address, run.size()), [&](const Mapping& value) {
        flips.push_back({value.host, run.subspan(value.device - address, value.size)});
      });
    });
  }
  std::ranges::sort(flips, {}, &Patch::host);
  for (const AddressRange& part : request.zeroed)
    zeroed.push_back(part.movedBy(-snapshot->placement().mappingAt(part.start)->shift()));
  addMarks(request);
  counts = std::move(reader.counts);
  freed = std::move(reader.allocations.freed);
  unowned = std::move(reader.allocations.unowned);
  newBlocks.swap(reader.newBlocks);
  changesShape = reader.changesShape;
}

void Result::addCopy(const HostCopy& copy, const DeviceView& device) {
  const std::byte* const after = device.cache().at(copy.device.start);
  const std::uint64_t size = copy.device.size();
  if (!copy.before) {
    const bool isNewBlock = device.kernelBlockAt(copy.device.start) != nullptr;
    std::memcpy(isNewBlock ? hostBytes(copy.host) : fresh.emplace_back(Patch{copy.host, allocate(size)}).bytes.data(),
                after, size);
    return;
  }
  for (std::uint64_t done = 0; done < size; done += lineBytes) {
    const std::span line(copy.before + done, std::min(lineBytes, size - done));
    if (std::memcmp(line.data(), after + done, line.size()) == 0) continue;
    flips.push_back({copy.host + done, allocate(line.size())});
    std::transform(line.begin(), line.end(), after + done, flips.back().bytes.begin(), std::bit_xor());
  }
}

void Result::addDirect(const Download& array, BufferSource& buffer) {
  const Segment& segment = snapshot->layout().segments()[snapshot->placement().find(array.address)];
  forEachFlips(delta_, AddressRange::of(array.address, segment.used), [&](Address address, std::span<std::byte> run) {
    flips.push_back({segment.address + (address - array.address), run});
  });
  if (array.bytes.size() == segment.used) return;
  fresh.push_back({segment.address + segment.used, allocate(array.bytes.size() - segment.used)});
  buffer.downloadInto(array.address + segment.used, fresh.back().bytes);
}

void Result::addMarks(const PartRequest& request) {
  const Placement& placement = snapshot->placement();
  forEachFlips(delta_, AddressRange::of(request.end, request.marked.size()), [&](Address address, auto run) {
    for (std::size_t offset = 0; offset < run.size(); ++offset) {
      if (run[offset] == std::byte()) continue;
      const Address device = request.marked.start + (address + offset - request.end);
      const std::optional<Mapping> mapping = placement.mappingAt(device);
      if (!mapping) continue;
      // Reference counts are merged by a rule of their own.
      const std::uint32_t segment = placement.find(device);
      if (segment != format::none && snapshot->layout().segments()[segment].ownership == Ownership::Shared &&
          isInCounts(device - mapping->device))
        continue;
      const auto hasItInCounts = [&](const PackedRows& rows) { return rows.isInCounts(device); };
      if (std::ranges::any_of(snapshot->packedRows(), hasItInCounts)) continue;
      marks.push_back({device - mapping->shift(), static_cast<std::uint8_t>(run[offset])});
    }
  });
}

}  // namespace rhizome::runtime::split
