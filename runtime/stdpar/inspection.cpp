// Runs the algorithm on a backend that traverses each kernel's objects, and launches nothing.
#include "runtime/stdpar/inspection.hpp"

#include "runtime/launch/backend.hpp"
#include "runtime/launch/run.hpp"
#include "runtime/marshal/graph_lock.hpp"
#include "runtime/marshal/snapshot.hpp"

namespace rhizome::runtime::stdpar {
namespace {

class Inspector final : public detail::Backend {
 public:
  Inspector() : Backend(description()) {}

  RunResult run(const detail::AnyKernel& kernel, const Range& /*range*/, const Options& /*options*/) override {
    const TypeHandle handle = findType(kernel.root);
    found.hasKernel = true;
    found.usesAtomics |= handle.program->marksAtomics || handle.program->itemState.locks;
    found.demand.sourceBytes = handle.program->versions.back().source.size();
    withPackedRows(*handle.program, [&](Rows rows) {
      const auto traverse = [&] {
        found.demand.graphBytes = Snapshot(handle, kernel.object, rows).end();
        return GraphLock::Ranges();
      };
      GraphLock().take(traverse, [] { return GraphLock::Ranges(); });
    });
    return {};
  }

  Inspection found;

 private:
  static DeviceInfo description() {
    DeviceInfo info;
    info.name = "no device, to measure its data";
    return info;
  }
};

}  // namespace

Inspection inspect(const detail::stdpar::Call::Run& run, detail::Site site) {
  Inspector inspector;
  const Device device(inspector);
  run({device, site});
  return inspector.found;
}

}  // namespace rhizome::runtime::stdpar
