// Sends each module through its stages:
//
//   program -- prepare -- extract -- analyze
//   -- localize --+------------------------------- general version
//                 +-- inline --+-- guard ---------- guarded version
//                              +-- flatten --+-- derive --- derived version
//                                            +-- prove --+-- version without overlap
//                                                        +-- eliminate -- without failure
//
// Each version then goes through optimize, legalize, place and emit. If it has long loops, a copy of it goes from
// legalize through poll, place and emit. A sanitized kernel has only the first two versions, both made from the inlined
// copy, and they go through sanitize first.
#include "translator/pipeline/lower.hpp"

#include <deque>

#include "format/encoding.hpp"
#include "translator/analysis/address_keys.hpp"
#include "translator/analysis/graph_types.hpp"
#include "translator/explain/checks_in_loops.hpp"
#include "translator/explain/explanation.hpp"
#include "translator/explain/features.hpp"
#include "translator/pipeline/optional_kernels.hpp"
#include "translator/pipeline/passes.hpp"
#include "translator/pipeline/runner.hpp"
#include "translator/support/cloning.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/parallel.hpp"
#include "translator/transforms/allocation/item_memory.hpp"
#include "translator/transforms/faults/stop_polls.hpp"

namespace rhizome::translator {
namespace {

/// How many kernels are in memory at once. It affects the numbering of faults and statics, so it must not depend on
/// the number of cores.
constexpr std::size_t kernelsPerBatch = 64;

/// One kernel that is being lowered. LLVM is thread-safe only between contexts, so each has its own.
struct KernelJob {
  KernelJob(ProgramState& program, const KernelRequest& request)
      : kernel{request},
        version{program, kernel},
        inlined{program, kernel},
        bufferHeap{program, kernel},
        stoppable{program, kernel} {
    kernel.result.name = request.name;
    kernel.result.fastMath = request.options.fastMath;
    kernel.result.isSanitized = request.options.sanitize;
  }

  llvm::LLVMContext context;
  KernelState kernel;
  PassState version;     ///< The version that is being made.
  PassState inlined;     ///< What all but the general version start from.
  PassState bufferHeap;  ///< `version` again, for when its private heap is too small.
  PassState stoppable;   ///< `version` again, for a launch that may be stopped.
  Explanation explanation;
  std::vector<std::string> warnings;
};

using KernelJobs = std::vector<KernelJob*>;

void forEachJob(const KernelJobs& jobs, llvm::function_ref<void(KernelJob&)> body) {
  forEachInParallel(jobs.size(), [&](std::size_t index) { body(*jobs[index]); });
}

KernelJobs jobsWhere(KernelJobs jobs, llvm::function_ref<bool(const KernelJob&)> isWanted) {
  llvm::erase_if(jobs, [&](const KernelJob* job) { return !isWanted(*job); });
  return jobs;
}

void runOnJobs(const Stage& stage, const KernelJobs& jobs, PassState KernelJob::* which) {
  std::vector<PassState*> states;
  for (KernelJob* job : jobs) states.push_back(&(job->*which));
  runStage(stage, states);
}

void copyState(const PassState& from, PassState& to) {
  to.adopt(llvm::CloneModule(*from.module));
  to.code = from.code;
  to.isDerived = from.isDerived;
}

void copyInlinedToVersion(KernelJob& job) { copyState(job.inlined, job.version); }

format::Code takeLastVersion(KernelJob& job) {
  std::vector<format::Code>& versions = job.kernel.result.versions;
  format::Code code = std::move(versions.back());
  versions.pop_back();
  return code;
}

class ProgramLowering {
 public:
  ProgramLowering(llvm::Module& module, format::Catalog& catalog, LoweringReport& report)
      : module_(module), program_{catalog}, report_(report) {}

  /// Gives the optional `requests` that cannot run their refusals.
  void prepare(std::span<KernelRequest> requests) {
    for (const KernelRequest& request : requests) {
      if (!request.refusal.empty()) continue;
      program_.entries.push_back(module_.getFunction(request.entry));
      if (request.isOptional) program_.optionalEntries.try_emplace(request.entry);
      program_.kernelTypes.push_back(request.type);
    }
    program_.catalog.addressKeyedTypes =
        findAddressKeyedTypes(module_, program_.catalog, Unsearched::AssumeAddressKeyed);
    KernelState noKernel;
    PassState state{program_, noKernel, &module_};
    runStage(stages::prepare, state);
    warn(takeWarnings(module_));
    for (KernelRequest& request : requests)
      if (request.refusal.empty()) request.refusal = program_.optionalEntries.lookup(request.entry);
  }

  void lowerBatch(llvm::ArrayRef<KernelRequest> requests) {
    std::deque<KernelJob> storage;
    KernelJobs jobs;
    for (const KernelRequest& request : requests) jobs.push_back(&storage.emplace_back(program_, request));

    extract(jobs);
    runOnJobs(stages::analyze, jobs, &KernelJob::version);
    if (report_.wantsExplanations)
      forEachJob(jobs, [](KernelJob& job) { job.explanation.features = findFeatures(*job.version.kernelFunction); });
    runOnJobs(stages::localize, jobs, &KernelJob::version);
    forEachJob(jobs, [](KernelJob& job) { job.inlined.adopt(llvm::CloneModule(*job.version.module)); });
    runOnJobs(stages::inlining, jobs, &KernelJob::inlined);
    if (report_.wantsExplanations) forEachJob(jobs, [&](KernelJob& job) { startExplanation(job); });

    if (isSanitized(module_)) forEachJob(jobs, copyInlinedToVersion);
    addVersion(jobs);
    addGuardedVersion(jobs);
    // A sanitized kernel has no faster version, but its effects tell which memory cannot have races.
    runOnJobs(stages::flatten, jobs, &KernelJob::inlined);
    if (!isSanitized(module_)) addFasterVersions(jobs);

    for (KernelJob* job : jobs) {
      warn(job->warnings);
      for (const LayoutNote& note : job->kernel.layoutNotes) job->explanation.layout[note.text];
      if (report_.wantsExplanations) report_.explanations += job->explanation.text(job->kernel.result);
      job->kernel.targets.addTo(job->kernel.result, program_.catalog);
      program_.catalog.programs.push_back(std::move(job->kernel.result));
    }
  }

 private:
  /// Gives each job its kernel's part of the program, in the job's own context.
  void extract(const KernelJobs& jobs) {
    std::vector<std::string> bitcodes;
    for (KernelJob* job : jobs) {
      PassState state{program_, job->kernel, &module_, module_.getFunction(job->kernel.request.entry)};
      runStage(stages::extract, state);
      bitcodes.push_back(toBitcode(*state.module));
    }
    forEachInParallel(jobs.size(), [&](std::size_t index) {
      jobs[index]->version.adopt(fromBitcode(bitcodes[index], jobs[index]->context));
    });
  }

  void startExplanation(KernelJob& job) const {
    job.explanation.fields = findFields(*job.inlined.kernelFunction, program_.catalog, job.kernel.request.type);
    job.explanation.features.merge(findAllocations(*job.version.kernelFunction));
  }

  /// Takes each job's `version` to OpenCL C, and appends that to its kernel's versions.
  void addVersion(const KernelJobs& jobs, bool isExplained = true) const {
    if (isSanitized(module_)) runOnJobs(stages::sanitize, jobs, &KernelJob::version);
    runOnJobs(stages::optimize, jobs, &KernelJob::version);
    if (report_.wantsExplanations && isExplained)
      for (KernelJob* job : jobs)
        job->explanation.checksInLoops.push_back(findChecksInLoops(*job->version.kernelFunction, program_.catalog));
    for (KernelJob* job : jobs)
      if (report_.wantsExplanations && job->kernel.result.versions.empty())
        job->explanation.features.merge(findSorts(*job->version.kernelFunction));
    runOnJobs(stages::legalize, jobs, &KernelJob::version);
    const KernelJobs looping = copyToStoppable(jobs);
    placeAndEmit(jobs, &KernelJob::version);
    runOnJobs(stages::poll, looping, &KernelJob::stoppable);
    placeAndEmit(looping, &KernelJob::stoppable);
    for (KernelJob* job : looping) job->version.code.stoppable.push_back(std::move(job->stoppable.code));
    for (KernelJob* job : jobs) {
      llvm::append_range(job->warnings, takeWarnings(*job->version.module));
      job->kernel.result.versions.push_back(std::move(job->version.code));
    }
  }

  /// Returns the jobs whose `version` has long loops, and so now a copy.
  static KernelJobs copyToStoppable(const KernelJobs& jobs) {
    forEachJob(jobs, [](KernelJob& job) {
      job.stoppable.ownedModule.reset();
      if (hasLongLoops(*job.version.kernelFunction)) copyState(job.version, job.stoppable);
    });
    return jobsWhere(jobs, [](const KernelJob& job) { return job.stoppable.ownedModule != nullptr; });
  }

  /// Code that will have its item heap in private memory also gets a copy that has it in the buffer.
  static void placeAndEmit(const KernelJobs& all, PassState KernelJob::* which) {
    const KernelJobs jobs =
        jobsWhere(all, [&](const KernelJob& job) { return getsPrivateHeap(*(job.*which).kernelFunction); });
    forEachJob(jobs, [&](KernelJob& job) {
      copyState(job.*which, job.bufferHeap);
      job.bufferHeap.kernelFunction->addFnAttr(bufferHeapAttribute);
    });
    for (const Stage* stage : {&stages::place, &stages::emit}) runOnJobs(*stage, jobs, &KernelJob::bufferHeap);
    for (KernelJob* job : jobs) (job->*which).code.withBufferHeap.push_back(std::move(job->bufferHeap.code));
    for (const Stage* stage : {&stages::place, &stages::emit}) runOnJobs(*stage, all, which);
  }

  void addGuardedVersion(const KernelJobs& all) const {
    const KernelJobs jobs = jobsWhere(all, [&](const KernelJob& job) {
      return findGraphPointers(program_.catalog, job.kernel.request.type, &job.kernel.result).hasIndexedPointers;
    });
    forEachJob(jobs, copyInlinedToVersion);
    runOnJobs(stages::guard, jobs, &KernelJob::version);
    addVersion(jobs, /*isExplained=*/false);
    for (KernelJob* job : jobs) job->kernel.result.guarded = takeLastVersion(*job);
  }

  void addFasterVersions(KernelJobs jobs) const {
    jobs = jobsWhere(jobs, [](const KernelJob& job) { return job.kernel.result.effects.isKnown; });
    addDerivedVersion(jobs);

    runOnJobs(stages::prove, jobs, &KernelJob::inlined);
    forEachJob(jobs, copyInlinedToVersion);
    addVersion(jobs);

    jobs = jobsWhere(jobs, [](const KernelJob& job) { return !job.kernel.result.proof.failures.empty(); });
    runOnJobs(stages::eliminate, jobs, &KernelJob::inlined);
    forEachJob(jobs, copyInlinedToVersion);
    addVersion(jobs);
  }

  void addDerivedVersion(KernelJobs jobs) const {
    // An arena may move what lies above the graph in a mirror's buffer, and that is where the copies are.
    jobs = jobsWhere(jobs, [](const KernelJob& job) { return !job.kernel.result.allocates; });
    forEachJob(jobs, copyInlinedToVersion);
    runOnJobs(stages::derive, jobs, &KernelJob::version);
    jobs = jobsWhere(jobs, [](const KernelJob& job) { return job.version.isDerived; });
    addVersion(jobs, /*isExplained=*/false);
    for (KernelJob* job : jobs) job->kernel.result.derived->code = takeLastVersion(*job);
  }

  /// Several kernels and versions may share the line that a warning is about.
  void warn(llvm::ArrayRef<std::string> warnings) {
    for (const std::string& warning : warnings)
      if (printedWarnings_.insert(warning).second) report_.warnings << warning << '\n';
  }

  llvm::Module& module_;
  ProgramState program_;
  LoweringReport& report_;
  llvm::StringSet<> printedWarnings_;
};

}  // namespace

void lowerKernels(llvm::Module& module, std::span<const KernelRequest> requests, format::Catalog& catalog,
                  LoweringReport& report, const LoweringMemo& memo) {
  ProgramLowering lowering(module, catalog, report);
  std::vector<KernelRequest> all(requests.begin(), requests.end());
  for (KernelRequest& request : all) {
    request.options.sanitize = isSanitized(module);
    request.options.unchecked &= !request.options.sanitize;
  }
  lowering.prepare(all);
  const auto lower = [&] {
    for (llvm::MutableArrayRef rest(all); !rest.empty();) {
      const llvm::MutableArrayRef<KernelRequest> batch = rest.take_front(kernelsPerBatch);
      lowerUnlessRefused(batch, catalog, [&](llvm::ArrayRef<KernelRequest> kept) { lowering.lowerBatch(kept); });
      rest = rest.drop_front(batch.size());
    }
  };
  // By now the module has only what the kernels reach, so an edit of the host's code leaves it as it was.
  memo ? memo(canonicalBitcode(module) + format::encode(catalog) + format::encode(all), catalog, lower) : lower();
}

}  // namespace rhizome::translator
