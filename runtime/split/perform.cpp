#include "runtime/split/perform.hpp"

#include "runtime/core/extents.hpp"
#include "runtime/core/stopwatch.hpp"
#include "runtime/graph/arena_copy.hpp"
#include "runtime/opencl/backend.hpp"
#include "runtime/opencl/dispatch.hpp"
#include "runtime/opencl/fault.hpp"
#include "runtime/split/delta.hpp"

namespace rhizome::split {
namespace {

class Performance {
 public:
  Performance(const opencl::Workbench& bench, const graph::Subject& subject, const Task& task)
      : bench_(bench),
        heap_(bench.heap),
        subject_(subject),
        program_(*subject.program),
        task_(task),
        order_(task.order),
        built_(bench.programs.get(subject,
                                  order_.isGuarded ? program_.guarded.value() : program_.versions.at(order_.version))) {
    delta_.stats.build = stopwatch_.lap("build");
    delta_.stats.version = order_.version;
  }

  /// The caller must have the heap to itself.
  Delta run() && {
    opencl::Room room(program_, *built_.code, order_.options, order_.portion.itemCount(),
                      order_.end + core::roundUp(order_.marked.size, 256), bench_.device.maxAllocation,
                      built_.appetite);
    format::HeapHeader header = attempt(room);
    for (; header.fault.claimed; header = attempt(room)) {
      const opencl::Fault fault(header.fault, subject_, order_.size);
      if (!fault.isLack()) break;
      if (const auto refusal = room.grow(fault.kind(), header.fault.values[0])) throw fault.saying(*refusal);
    }
    if (!header.fault.claimed) built_.appetite = room.sizes();
    delta_.fault = header.fault;
    download(room, header);
    return std::move(delta_);
  }

 private:
  format::HeapHeader attempt(const opencl::Room& room) {
    const opencl::Dispatch dispatch(program_, built_, bench_.device, order_.size, order_.portion, room);
    delta_.end = dispatch.endAddress();
    opencl::checkFits(program_.name, delta_.end, bench_.device);
    stopwatch_.lap();
    heap_.reserve(delta_.end);
    delta_.stats.bytesToDevice += heap_.write(task_.uploads);
    if (program_.allocates) delta_.stats.bytesToDevice += heap_.clearArena(room);
    if (order_.marked.size != 0) heap_.queue().zero(heap_.buffer(), order_.end, order_.marked.size);
    delta_.stats.upload += stopwatch_.lap("upload");

    const opencl::Execution execution =
        dispatch.start(heap_.queue(), heap_.buffer(), {order_.self, order_.inputs, order_.marked, order_.end},
                       [&] { return heap_.readHeader().fault.claimed != 0; });
    const format::HeapHeader header = heap_.readHeader();
    stopwatch_.lap("execute");
    delta_.stats.execute += execution.duration();
    return header;
  }

  void download(const opencl::Room& room, const format::HeapHeader& header) {
    const graph::Outcome outcome{[&](std::span<const graph::Download> downloads) { heap_.read(downloads); }};
    delta_.printed = opencl::printedText(outcome, room, header.printedBytes);
    delta_.arenaAddress = room.arenaAddress();

    std::vector<Stretch> wanted = order_.wanted;
    for (const Stretch& stretch : order_.wanted) {
      const std::uint64_t start = std::max(stretch.address, order_.marked.address);
      const std::uint64_t end = std::min(stretch.end(), order_.marked.end());
      if (start < end) wanted.push_back({order_.end + (start - order_.marked.address), end - start});
    }
    if (program_.allocates) {
      wanted.push_back({delta_.arenaAddress, sizeof(format::ArenaHeader)});
      std::ranges::copy(graph::usedPartsOfArena({outcome.read, delta_.arenaAddress}), std::back_inserter(wanted));
    }
    DeltaRecorder recorder(task_.uploads, delta_);
    std::vector<graph::Stream> streams;
    streams.reserve(wanted.size());
    for (const Stretch& stretch : wanted) streams.push_back(recorder.streamOf(stretch));
    delta_.stats.bytesFromDevice = heap_.read({}, streams);
    delta_.stats.download = stopwatch_.lap("download");
  }

  const opencl::Workbench& bench_;
  opencl::Heap& heap_;
  const graph::Subject& subject_;
  const format::Program& program_;
  const Task& task_;
  const Order& order_;
  core::Stopwatch stopwatch_;
  opencl::BuiltKernel& built_;
  Delta delta_;
};

}  // namespace

Delta perform(const Device& device, const graph::Subject& subject, const Task& task) {
  const opencl::Workbench bench = opencl::workbenchOf(device.backend());
  return opencl::onDriver(device.info(), [&] {
    Performance performance(bench, subject, task);
    return bench.withHeap([&] { return std::move(performance).run(); });
  });
}

}  // namespace rhizome::split
