#include "runtime/opencl/launch.hpp"

#include "runtime/opencl/backend.hpp"
#include "runtime/opencl/fault.hpp"
#include "runtime/opencl/proof.hpp"
#include "runtime/opencl/version.hpp"

namespace rhizome::opencl {

Launch::Launch(const graph::Subject& subject, ProgramCache& programs, const DeviceInfo& device, void* object,
               const Range& range, const Options& options, graph::Rows rows)
    : subject_(subject), program_(*subject.program), device_(device), range_(range), options_(options) {
  claim_.take([&] {
    checkFits(program_.name, snapshot_.emplace(subject, object, rows).endAddress(), device);
    return std::vector{&*snapshot_};
  });
  if (snapshot_->forecast().hasNoOverlap && !snapshot_->hasOnlyStagedUploads())
    for (const graph::Stretch& filled : filledMemory(program_.proof, snapshot_->forecast().inputs, range))
      snapshot_->skipUpload(filled.address, filled.size);
  result_.stats.serialize = stopwatch_.lap("serialize");

  const format::Code& code = chooseVersion(program_, snapshot_->forecast(), range, snapshot_->staging().isGuarded());
  checkLocalsFit(program_, code, options);
  result_.stats.version = numberOfVersion(program_, code);
  built_ = &programs.get(subject, code);
  result_.stats.build = stopwatch_.lap("build");
}

std::optional<detail::Launched> Launch::run(Heap& heap) && {
  Room room(program_, *built_->code, options_, range_.itemCount(), snapshot_->endAddress(), device_.maxAllocation,
            built_->appetite);
  const auto read = [&](std::span<const graph::Download> downloads) {
    result_.stats.deserialize += stopwatch_.lap("deserialize");
    result_.stats.bytesFromDevice += heap.read(downloads);
    result_.stats.download += stopwatch_.lap("download");
  };
  const graph::Outcome outcome{read, room.arenaAddress()};
  for (;;) {
    const format::HeapHeader header = attempt(heap, room);
    if (!header.fault.claimed) {
      built_->appetite = room.sizes();
      print(outcome, room, header.printedBytes);
      if (!snapshot_->prepare(outcome)) return std::nullopt;
      finish(heap);
      return std::move(result_);
    }
    const Fault fault(header.fault, subject_, range_.size());
    if (!fault.isLack()) {
      print(outcome, room, header.printedBytes);
      fault.refuseIfOutOfRange(std::bind_front(&graph::Staging::pathToGuarded, &snapshot_->staging()));
      fault.raise([&](std::uint64_t object) { return snapshot_->exceptionAt(outcome, object); }, outcome, end_);
    }
    if (const auto refusal = room.grow(fault.kind(), header.fault.values[0])) throw fault.saying(*refusal);
  }
}

format::HeapHeader Launch::attempt(Heap& heap, const Room& room) {
  const Dispatch dispatch(program_, *built_, device_, range_, room);
  result_.group = dispatch.group();
  end_ = dispatch.endAddress();
  checkFits(program_.name, end_, device_);
  upload(heap, room);
  const Execution execution =
      dispatch.start(heap.queue(), heap.buffer(), {snapshot_->selfAddress(), snapshot_->forecast().inputs},
                     [&] { return heap.readHeader().fault.claimed != 0; });
  // A small read is the launch's only wait, so its time cannot be told from the kernel's.
  const format::HeapHeader header = snapshot_->fetch({[&](std::span<const graph::Download> downloads) {
    const bool isTimed = !Courier::isSmall(downloads);
    if (isTimed) {
      heap.queue().finish();
      stopwatch_.lap("execute");
    }
    result_.stats.bytesFromDevice += heap.read(downloads);
    if (isTimed)
      result_.stats.download += stopwatch_.lap("download");
    else
      stopwatch_.lap("execute");
  }});
  result_.stats.execute += execution.duration();
  stopwatch_.lap();
  return header;
}

void Launch::upload(Heap& heap, const Room& room) {
  stopwatch_.lap();
  heap.reserve(end_);
  result_.stats.bytesToDevice += heap.write(snapshot_->uploads());
  result_.stats.bytesToDevice += heap.send(snapshot_->rowUploads());
  if (program_.allocates) result_.stats.bytesToDevice += heap.clearArena(room);
  result_.stats.upload += stopwatch_.lap("upload");
}

void Launch::finish(Heap& heap) {
  const std::vector<graph::Stream> rows = snapshot_->rowDownloads();
  result_.stats.deserialize += stopwatch_.lap("deserialize");
  try {
    result_.stats.bytesFromDevice += heap.read(snapshot_->directDownloads(), rows);
  } catch (const cl::Error& error) {
    heap.release();
    throw finalDownloadError(device_, error);
  }
  result_.stats.download += stopwatch_.lap("download");
  result_.turnover = snapshot_->commit();
  result_.stats.deserialize += stopwatch_.lap("deserialize");
}

}  // namespace rhizome::opencl
