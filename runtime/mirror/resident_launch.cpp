#include "runtime/mirror/resident_launch.hpp"

#include "runtime/core/stopwatch.hpp"
#include "runtime/graph/thrown.hpp"
#include "runtime/mirror/device_graph.hpp"
#include "runtime/opencl/dispatch.hpp"
#include "runtime/opencl/fault.hpp"
#include "runtime/opencl/version.hpp"

namespace rhizome::mirror {
namespace {

constexpr Interval headerBytes{format::headerAddress, format::headerAddress + sizeof(format::HeapHeader)};

class ResidentLaunch {
 public:
  ResidentLaunch(Store& store, Routines& routines, const opencl::Workbench& bench, const detail::MirroredKernel& call,
                 const Range& range, const Options& options)
      : store_(store),
        replica_(store.replica),
        routines_(routines),
        bench_(bench),
        range_(range),
        options_(options),
        routine_(routines.prepare(call)),
        program_(*routine_.subject.program),
        prospect_(routines.prospectOf(routine_)),
        code_(opencl::chooseVersion(program_, prospect_.forecast, range, !prospect_.guardedRanges.empty())) {
    opencl::checkLocalsFit(program_, code_, options);
    routine_.parameters->watch(call, prospect_.writes, wanted_);
    Stats& stats = replica_.stats();
    stats.serialize = stopwatch_.lap("serialize") - stats.upload - stats.download;
    stats.version = opencl::numberOfVersion(program_, code_);
    built_ = &bench.programs.get(routine_.subject, code_);
    stats.build = stopwatch_.lap("build");
  }

  void run() {
    opencl::Appetite appetite = built_->appetite;
    if (program_.allocates && store_.arenas.empty()) openArena(roomFor(appetite));
    for (;;) {
      opencl::Room room = roomFor(appetite);
      const format::HeapHeader header = attempt(room);
      if (!header.fault.claimed) {
        built_->appetite = room.sizes();
        finish(room, header);
        return routine_.parameters->holdIfChanged();
      }
      const opencl::Fault fault(header.fault, routine_.subject, range_.size());
      if (!fault.isLack()) raise(fault, room, header);
      startOver(fault, room, header);
      appetite = room.sizes();
    }
  }

 private:
  [[nodiscard]] opencl::Room roomFor(const opencl::Appetite& appetite) const {
    opencl::Room room(program_, code_, options_, range_.itemCount(),
                      graph::alignUp(guardsAddress() + std::span(prospect_.guardedRanges).size_bytes(), 256),
                      bench_.device.maxAllocation, appetite);
    if (!store_.arenas.empty()) room.useArenaAt(store_.arenas.address());
    return room;
  }

  [[nodiscard]] Address guardsAddress() const { return graph::alignUp(replica_.top(), 256); }

  void sendGuardedRanges() {
    const std::span ranges = prospect_.guardedRanges;
    replica_.write(format::headerAddress + offsetof(format::HeapHeader, guardedRanges),
                   format::GuardedRanges{guardsAddress(), ranges.size()});
    replica_.upload(std::array{graph::Upload{guardsAddress(), std::as_bytes(ranges)}});
  }

  void openArena(const opencl::Room& room) {
    const std::uint64_t left = bench_.device.maxAllocation - replica_.top();
    store_.arenas.open(room.sizes().arenaBytes, std::max(room.sizes().arenaBytes, left / 2), range_.itemCount(),
                       store_.ledger);
    hasFreshArena_ = true;
  }

  format::HeapHeader attempt(const opencl::Room& room) {
    const opencl::Dispatch dispatch(program_, *built_, bench_.device, range_, room);
    end_ = dispatch.endAddress();
    replica_.reserve(end_);
    if (!prospect_.guardedRanges.empty()) sendGuardedRanges();
    if (program_.allocates) store_.arenas.setCap(options_.allocationBytes);
    if (program_.allocates || program_.prints || code_.growsStack) save();
    // A version that takes all that it needs by value has no use for the device's copy of its parameters.
    const auto isSelf = [](const format::Argument& argument) { return argument.kind == format::Argument::Kind::Self; };
    if (std::ranges::any_of(code_.arguments, isSelf)) replica_.flush();

    stopwatch_.lap();
    const opencl::Execution execution =
        dispatch.start(bench_.courier.queue(), replica_.buffer(), {routine_.self, prospect_.forecast.inputs},
                       [&] { return readHeader().fault.claimed != 0; });
    routines_.noteLaunch(routine_, prospect_);
    // The read is the launch's only wait, so its time cannot be told from the kernel's.
    const std::chrono::nanoseconds download = replica_.stats().download;
    if (program_.allocates) store_.arenas.addGauges(wanted_);
    const format::HeapHeader header = code_.mayFail || program_.prints ? readHeader(wanted_) : format::HeapHeader{};
    replica_.stats().download = download;
    bench_.courier.queue().finish();
    stopwatch_.lap("execute");
    replica_.stats().execute += execution.duration();
    return header;
  }

  void save() {
    Intervals parts = prospect_.writes;
    if (program_.allocates || prospect_.forecast.writes.isAnywhere) parts.add(store_.arenas.used());
    replica_.save(parts);
  }

  format::HeapHeader readHeader(const Intervals& alongWith = {}) {
    format::HeapHeader header{};
    if (alongWith.empty()) {
      replica_.peek(format::headerAddress, std::as_writable_bytes(std::span(&header, 1)));
      return header;
    }
    Intervals parts = alongWith;
    parts.add(headerBytes);
    replica_.distrust(headerBytes);
    replica_.prefetch(parts);
    return replica_.read<format::HeapHeader>(format::headerAddress);
  }

  void clearHeader() {
    replica_.write(format::headerAddress, format::HeapHeader{});
    replica_.flush();
  }

  [[nodiscard]] graph::Outcome outcome() const {
    return {[this](std::span<const graph::Download> downloads) { replica_.download(downloads); }};
  }

  void finish(const opencl::Room& room, const format::HeapHeader& header) {
    if (header.printedBytes == 0) return;
    opencl::print(outcome(), room, header.printedBytes);
    clearHeader();
  }

  void startOver(const opencl::Fault& fault, opencl::Room& room, const format::HeapHeader& header) {
    // An arena that earlier launches have filled says nothing of what this one needs.
    const bool isArenaFull = fault.kind() == format::Reason::Kind::ArenaFull;
    if (!isArenaFull || hasFreshArena_)
      if (const auto refusal = room.grow(fault.kind(), header.fault.values[0])) throw fault.saying(*refusal);
    replica_.restore();
    clearHeader();
    routines_.noteLaunch(routine_, prospect_);
    if (isArenaFull) openArena(room);
  }

  [[noreturn]] void raise(const opencl::Fault& fault, const opencl::Room& room, const format::HeapHeader& header) {
    finish(room, header);
    replica_.distrust({0, end_});
    fault.refuseIfOutOfRange([&](Address address) { return routine_.reach->pathTo(address); });
    const auto exceptionAt = [&](Address object) {
      return graph::copyException(store_.plans(), DeviceGraph(store_), outcome(), object, end_);
    };
    fault.raise(exceptionAt, outcome(), end_);
  }

  Store& store_;
  Replica& replica_;
  Routines& routines_;
  const opencl::Workbench& bench_;
  const Range& range_;
  const Options& options_;
  core::Stopwatch stopwatch_;
  Routine& routine_;
  const format::Program& program_;
  Prospect prospect_;
  const format::Code& code_;
  opencl::BuiltKernel* built_ = nullptr;
  Intervals wanted_;  ///< What the host will look at after the launch.
  Address end_ = 0;   ///< Of the part of the buffer in use.
  bool hasFreshArena_ = false;
};

}  // namespace

void launch(Store& store, Routines& routines, const opencl::Workbench& bench, const detail::MirroredKernel& call,
            const Range& range, const Options& options) {
  ResidentLaunch(store, routines, bench, call, range, options).run();
  routines.tidy();
}

}  // namespace rhizome::mirror
