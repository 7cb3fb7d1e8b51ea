// `Device::run` on a device with memory of its own: take a snapshot, launch, and read back.
#include "runtime/launch/run.hpp"

#include <map>

#include "runtime/launch/environment.hpp"
#include "runtime/launch/fault.hpp"
#include "runtime/launch/held_output.hpp"
#include "runtime/launch/proof.hpp"
#include "runtime/launch/version.hpp"
#include "runtime/marshal/concurrent_writers.hpp"
#include "runtime/marshal/graph_lock.hpp"
#include "runtime/marshal/result_view.hpp"

namespace rhizome::runtime {
namespace {

/// Downloads the staged results along with the header, so that a small launch waits only once.
class SnapshotInput final : public UploadedInput {
 public:
  SnapshotInput(DeviceBuffer& buffer, const Snapshot& snapshot)
      : UploadedInput(buffer, snapshot.end(), snapshot.uploads(), snapshot.rowUploads()), snapshot_(snapshot) {}

  format::HeapHeader await(const ScratchLayout& scratch, bool /*mayFail*/) override {
    return results.emplace(snapshot_, buffer_, scratch.resultArena()).header();
  }

  std::optional<ResultView> results;

 private:
  const Snapshot& snapshot_;
};

RunResult runOnce(DeviceContext& device, const TypeHandle& kernel, void* object, const Range& range,
                  const Options& options, Rows rows, Cancellation& cancellation, PhaseTimer& timer) {
  const format::Program& program = *kernel.program;
  timer.enter(Phase::Serialize);
  std::optional<Snapshot> snapshot;
  GraphLock graphLock(cancellation);
  graphLock.take([&] {
    checkFits(program.name, snapshot.emplace(kernel, object, rows).end(), device.info());
    return std::vector{&*snapshot};
  });
  const AccessSummary& accesses = snapshot->accesses();
  skipOverwrittenUploads(*snapshot, range);

  timer.enter(Phase::Build);
  const format::Code& code = chooseVersion(program, accesses, range, snapshot->isGuarded(), options);
  timer.stats.version = numberOfVersion(program, code);

  std::unique_lock deviceLock(device.mutex(), std::defer_lock);
  DeviceBuffer buffer(device, timer, DeviceBuffer::Lifetime::OneLaunch);
  SnapshotInput input(buffer, *snapshot);
  HostEnvironment environment(program.itemState);
  const std::vector<KnownBlock> blocks = knownBlocksOf(*snapshot);
  const Completion completion = launch(device,
                                       {kernel, code, range, options, snapshot->selfAddress(), accesses.inputs,
                                        accesses.arrays, blocks, environment.start(), cancellation.ifPossible()},
                                       input, deviceLock, timer);
  HeldOutput::submit(completion.printed);
  if (!completion.cancelled.empty()) throw Cancelled(completion.cancelled);
  if (completion.fault.claimed) raiseFault(completion, kernel, range, *snapshot, *input.results);

  Reader reader(*input.results);
  readBack(*snapshot, *input.results, reader, /*isShared=*/false);
  reader.apply();
  environment.commit(completion.generators);
  return {{}, completion.group, std::move(reader.allocations), environment.start()};
}

}  // namespace

RunResult DeviceContext::run(const detail::AnyKernel& kernel, const Range& range, const Options& options) {
  PhaseTimer timer;
  const TypeHandle handle = findType(kernel.root);
  Cancellation cancellation(options, handle.program->name);
  cancellation.check();
  RunResult result;
  withPackedRows(*handle.program, [&](Rows rows) {
    result = runOnce(*this, handle, kernel.object, range, options, rows, cancellation, timer);
  });
  result.stats = timer.finish();
  return result;
}

void withPackedRows(const format::Program& program, const std::function<void(Rows)>& attempt) {
  // A wasted attempt may cost as much as the launch, so after one the kernel's next launches do not try.
  struct Setback {
    Rows rows;
    int launchesLeft = 64;
  };
  static auto& mutex = *new std::mutex;  // Never destroyed: a launch may come from a static destructor.
  static auto& setbacks = *new std::map<const format::Program*, Setback>;
  const auto mostToTry = [&] {
    const std::scoped_lock lock(mutex);
    const auto found = setbacks.find(&program);
    const bool isOver = found == setbacks.end() || (--found->second.launchesLeft == 0 && setbacks.erase(&program) != 0);
    return isOver ? Rows::Packed : found->second.rows;
  };
  if (ConcurrentWriters::mayExist()) return attempt(Rows::Apart);  // Packed rows come back whole.
  // Such a kernel is likely to resize rows, and one that must run again should not have printed.
  if (!allowsPackedRows(program) || program.allocates || program.prints) return attempt(Rows::Apart);
  for (Rows rows = mostToTry(); rows != Rows::Apart;) {
    try {
      return attempt(rows);
    } catch (const PackingRefused& refusal) {
      rows = fewerRows(rows, refusal);
      const std::scoped_lock lock(mutex);
      setbacks.insert_or_assign(&program, Setback{rows});
    }
  }
  attempt(Rows::Apart);
}

void skipOverwrittenUploads(Snapshot& snapshot, const Range& range) {
  if (!snapshot.accesses().hasNoOverlap || snapshot.end() < directBytes) return;
  for (const AddressRange& filled : filledMemory(snapshot.plans().program()->proof, snapshot.accesses().inputs, range))
    snapshot.skipUpload(filled);
}

void raiseFault(const Completion& completion, const TypeHandle& kernel, const Range& range, const Snapshot& snapshot,
                ResultView& results) {
  const Fault fault(completion.fault, kernel, range.size());
  if (!completion.passedCap.empty()) throw fault.saying(completion.passedCap);
  if (fault.kind() == format::Reason::Kind::Exception) results.complete();
  fault.raise(results, completion, std::bind_front(&Snapshot::pathTo, &snapshot));
}

}  // namespace rhizome::runtime
