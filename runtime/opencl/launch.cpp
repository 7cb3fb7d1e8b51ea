#include "runtime/opencl/launch.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "runtime/core/text.hpp"
#include "runtime/opencl/fault.hpp"

namespace rhizome::opencl {
namespace {

format::HeapHeader readHeader(Heap& heap) {
  format::HeapHeader header{};
  heap.read(std::array{graph::Download{format::headerAddress, std::as_writable_bytes(std::span(&header, 1))}});
  return header;
}

std::size_t clearArena(Heap& heap, const Room& room) {
  const format::ArenaHeader header = room.arena();
  heap.clear(room.arenaAddress() + sizeof header, header.regionOffset(0) - sizeof header);
  return heap.write(std::array{graph::Upload{room.arenaAddress(), std::as_bytes(std::span(&header, 1))}});
}

void print(const graph::Outcome& outcome, const Room& room, std::uint64_t printedBytes) {
  std::vector<std::byte> text(std::min(printedBytes, room.sizes().outputBytes));
  if (text.empty()) return;
  outcome.read(std::array{graph::Download{room.outputAddress(), text}});
  std::fwrite(text.data(), 1, text.size(), stdout);
}

}  // namespace

Launch::Launch(const graph::Subject& subject, BuiltKernel& built, const DeviceInfo& device, void* object,
               const Range& range, const Options& options)
    : subject_(subject),
      program_(*subject.program),
      built_(built),
      device_(device),
      range_(range),
      options_(options),
      snapshot_(subject, object) {
  if (program_.stackBytes > options.stackBytes)
    throw KernelFault(fmt::format("the locals of {} take {} bytes, past the cap of {} set by Options::stackBytes",
                                  program_.name, program_.stackBytes, options.stackBytes),
                      "", 0, 0);
  checkFits(snapshot_.endAddress());
  std::ignore = snapshot_.uploads();
  result_.stats.serialize = stopwatch_.lap();
}

detail::Launched Launch::run(Heap& heap, const cl::CommandQueue& queue) && {
  Room room(program_, options_, range_.itemCount(), snapshot_.endAddress(), device_.maxAllocation, built_.appetite);
  const auto read = [&](std::span<const graph::Download> downloads) {
    result_.stats.deserialize += stopwatch_.lap();
    result_.stats.bytesFromDevice += heap.read(downloads);
    result_.stats.download += stopwatch_.lap();
  };
  const graph::Outcome outcome{read, room.arenaAddress()};
  for (;;) {
    const format::HeapHeader header = attempt(heap, queue, room);
    if (!header.fault.claimed) {
      built_.appetite = room.sizes();
      print(outcome, room, header.printedBytes);
      readBack(outcome);
      return std::move(result_);
    }
    const Fault fault(header.fault, subject_, range_.size());
    if (!fault.isLack()) {
      print(outcome, room, header.printedBytes);
      fault.raise(snapshot_, outcome, end_);
    }
    if (const auto refusal = room.grow(fault.kind(), header.fault.values[0])) throw fault.saying(*refusal);
  }
}

format::HeapHeader Launch::attempt(Heap& heap, const cl::CommandQueue& queue, const Room& room) {
  const Dispatch dispatch(program_, built_, device_, range_, room);
  result_.group = dispatch.group();
  end_ = dispatch.endAddress();
  checkFits(end_);
  stopwatch_.lap();
  heap.reserve(end_);
  result_.stats.bytesToDevice += heap.write(snapshot_.uploads());
  if (program_.allocates) result_.stats.bytesToDevice += clearArena(heap, room);
  result_.stats.upload += stopwatch_.lap();
  result_.stats.execute += dispatch.run(queue, heap.buffer(), {snapshot_.selfAddress(), snapshot_.selfBytes()},
                                        [&] { return readHeader(heap).fault.claimed != 0; });
  const format::HeapHeader header = readHeader(heap);
  stopwatch_.lap();
  return header;
}

void Launch::checkFits(std::uint64_t bytes) const {
  if (bytes > device_.maxAllocation)
    throw DeviceError(fmt::format("{} needs a buffer of {} bytes ({}), but the largest on {} is {} bytes ({})",
                                  program_.name, bytes, core::bytesText(bytes), device_.name, device_.maxAllocation,
                                  core::bytesText(device_.maxAllocation)));
}

void Launch::readBack(const graph::Outcome& outcome) {
  snapshot_.prepare(outcome);
  try {
    outcome.read(snapshot_.directDownloads());
  } catch (const cl::Error& error) {
    throw DeviceError(fmt::format("{}: {} in the final download, so array contents may be partly updated", device_.name,
                                  failureText(error)));
  }
  result_.turnover = snapshot_.commit();
  result_.stats.deserialize += stopwatch_.lap();
}

}  // namespace rhizome::opencl
