// Runs the points-to analysis on an inlined copy of the kernel, and looks up each pointer that has a storage mark.
#include "translator/analysis/storage_use.hpp"

#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/points_to.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/storage_marks.hpp"

namespace rhizome::translator {
namespace {

constexpr unsigned isCopied = isInWideNumbers << 1;  // Beside the `StorageMark`s.

struct MarkedPointer {
  llvm::WeakTrackingVH pointer;
  unsigned mark;
};

/// A `memcpy`, or an untyped load and store.
struct ByteCopy {
  llvm::Value* from;
  llvm::Value* to;
};

std::optional<ByteCopy> byteCopyOf(llvm::Instruction& instruction) {
  if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction))
    return ByteCopy{copy->getRawSource(), copy->getRawDest()};
  auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  auto* load = store ? llvm::dyn_cast<llvm::LoadInst>(store->getValueOperand()) : nullptr;
  if (!load || isTypedAccess(*load) || isTypedAccess(*store)) return std::nullopt;
  return ByteCopy{load->getPointerOperand(), store->getPointerOperand()};
}

/// The pointers that are derived from one with an `exposesObject` mark, each with that mark.
llvm::DenseMap<llvm::Value*, unsigned> exposedPointersIn(llvm::Module& module) {
  llvm::DenseMap<llvm::Value*, unsigned> exposed;
  llvm::SmallVector<llvm::Value*> pending;
  const auto add = [&](llvm::Value* pointer, unsigned mark) {
    if (exposed.try_emplace(pointer, mark).second) pending.push_back(pointer);
  };
  for (llvm::CallBase* call : callsOf(module.getFunction(fieldMarkFunction)))
    if (const unsigned mark = storageMarkOf(*call); (mark & exposesObject) != 0) add(call, mark);
  while (!pending.empty()) {
    llvm::Value* pointer = pending.pop_back_val();
    for (const llvm::Use& use : pointer->uses()) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
      if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(use.getUser()))
        add(use.getUser(), exposed[pointer]);
      else if (call && !call->getCalledFunction()->isDeclaration())
        add(call->getCalledFunction()->getArg(use.getOperandNo()), exposed[pointer]);
    }
  }
  return exposed;
}

bool storesNumbersThrough(const llvm::DenseMap<llvm::Value*, unsigned>& exposed) {
  return llvm::any_of(llvm::make_first_range(exposed), [](llvm::Value* pointer) {
    return llvm::any_of(pointer->users(), [&](llvm::User* user) {
      auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
      return store && store->getPointerOperand() == pointer && !store->getValueOperand()->getType()->isPointerTy() &&
             !byteCopyOf(*store);
    });
  });
}

std::vector<MarkedPointer> markedPointersIn(llvm::Module& module,
                                            const llvm::DenseMap<llvm::Value*, unsigned>& exposed) {
  std::vector<MarkedPointer> marked;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (const unsigned mark = storageMarkOf(instruction); (mark & (readsObject | writesObject)) != 0)
        marked.push_back({&instruction, mark});
      const std::optional<ByteCopy> copy = byteCopyOf(instruction);
      const unsigned from = copy ? exposed.lookup(copy->from) : 0;
      const unsigned to = copy ? exposed.lookup(copy->to) : 0;
      if (from != 0 && to == 0) marked.push_back({copy->to, from | writesObject | isCopied});
      if (to != 0 && from == 0) marked.push_back({copy->from, to | readsObject | isCopied});
    }
  }
  return marked;
}

class StorageFinder {
 public:
  explicit StorageFinder(llvm::Function& kernel) : pointsTo_(kernel, PointsTo::Effort::Whole) {}

  format::StorageUse run(llvm::ArrayRef<MarkedPointer> marked) && {
    for (const auto& [pointer, mark] : marked) add(*pointer, mark);
    while (std::exchange(hasNewLocals_, false))
      for (llvm::Function* function : pointsTo_.functions())
        for (llvm::Instruction& instruction : llvm::instructions(*function))
          if (const std::optional<ByteCopy> copy = byteCopyOf(instruction)) follow(*copy);

    use_.places.isKnown = !isAnywhere_ && !used_.empty();
    if (!use_.places.isKnown) return use_;
    // An origin depends only on earlier ones.
    for (const PointsTo::Entry& entry : llvm::ArrayRef(pointsTo_.entries()).take_front(*used_.rbegin() + 1))
      use_.places.origins.push_back(entry.origin);
    for (const std::uint32_t origin : used_)
      use_.places.accesses.push_back({.kind = format::Access::Kind::Write, .place = {.origin = origin}});
    return use_;
  }

 private:
  void add(llvm::Value& pointer, unsigned mark) {
    const PointsToSet targets = pointsTo_.of(pointer);
    bool isNew = false;
    for (llvm::Value* local : targets.locals) {
      const unsigned before = std::exchange(locals_[local], locals_.lookup(local) | mark);
      hasNewLocals_ |= before != (before | mark);
      const auto* call = llvm::dyn_cast<llvm::CallBase>(local);
      isNew |= call && isAllocator(*call->getCalledFunction());
    }
    const bool isHosts = targets.isUnknown || !targets.origins.empty();
    if (!isHosts && !isNew) return;
    isAnywhere_ |= targets.isUnknown;
    for (const auto& [origin, offsets] : targets.origins) used_.insert(origin);
    const bool writes = (mark & writesObject) != 0;
    use_.add({.readsHostBytes = isHosts && (mark & readsObject) != 0,
              .writesHostBytes = isHosts && writes,
              .writesNewBytes = writes && (isNew || targets.isUnknown),
              .holdsFunctions = (mark & holdsFunctions) != 0,
              .isUnaligned = (mark & isCopied) != 0,
              .isInWideNumbers = (mark & isInWideNumbers) != 0,
              .places = {}});
  }

  /// Copying a marked local copies the objects in it, so the other side of the copy is marked too.
  void follow(const ByteCopy& copy) {
    for (llvm::Value* local : pointsTo_.of(*copy.from).locals)
      if (const unsigned mark = locals_.lookup(local); (mark & writesObject) != 0) add(*copy.to, mark & ~readsObject);
    for (llvm::Value* local : pointsTo_.of(*copy.to).locals)
      if (const unsigned mark = locals_.lookup(local); (mark & readsObject) != 0) add(*copy.from, mark & ~writesObject);
  }

  PointsTo pointsTo_;
  llvm::DenseMap<llvm::Value*, unsigned> locals_;  ///< With their marks.
  bool hasNewLocals_ = false;
  std::set<std::uint32_t> used_;  ///< PointsTo.
  bool isAnywhere_ = false;
  format::StorageUse use_;
};

/// Erases the marks that `isErased` picks, of members and of storage alike.
void eraseMarksIf(llvm::Module& module, llvm::function_ref<bool(const llvm::CallBase&)> isErased) {
  for (llvm::CallBase* mark : callsOf(module.getFunction(fieldMarkFunction))) {
    if (!isErased(*mark)) continue;
    mark->replaceAllUsesWith(mark->getArgOperand(0));
    mark->eraseFromParent();
  }
}

}  // namespace

format::StorageUse findStorageUse(const llvm::Function& kernel) {
  const auto isOtherMark = [](const llvm::CallBase& mark) { return storageMarkOf(mark) == 0; };
  if (llvm::all_of(llvm::make_pointee_range(callsOf(kernel.getParent()->getFunction(fieldMarkFunction))), isOtherMark))
    return {};
  const std::unique_ptr<llvm::Module> flat = llvm::CloneModule(*kernel.getParent());
  eraseMarksIf(*flat, isOtherMark);
  // The locals that the sanitizer keeps in memory would make this analysis take minutes.
  for (llvm::Function& function : *flat)
    for (const auto kind : {llvm::Attribute::SanitizeAddress, llvm::Attribute::NullPointerIsValid})
      function.removeFnAttr(kind);
  inlineCalls(*flat);
  const llvm::DenseMap<llvm::Value*, unsigned> exposed = exposedPointersIn(*flat);
  const std::vector<MarkedPointer> marked = markedPointersIn(*flat, exposed);
  const bool overlaysNumbers = storesNumbersThrough(exposed);
  eraseStorageMarks(*flat);
  format::StorageUse use = StorageFinder(*flat->getFunction(kernel.getName())).run(marked);
  use.overlaysNumbers = overlaysNumbers;
  return use;
}

}  // namespace rhizome::translator
