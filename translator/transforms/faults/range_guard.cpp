// Adds `if (id >= size) return;` for each dimension in use, at the start of the kernel.
#include "translator/transforms/faults/range_guard.hpp"

#include "format/code.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

constexpr std::uint32_t dimensionCount = 3;

/// Support functions, which look at every dimension, are not called yet and do not count.
std::uint32_t dimensionsAskedAbout(llvm::Function& kernel) {
  const GlobalSet reached = reachableFrom({&kernel});
  std::uint64_t highest = 0;
  for (const char* query : {"cl.get_global_id", "cl.get_local_id", "cl.get_group_id"}) {
    for (llvm::CallBase* call : callsOf(kernel.getParent()->getFunction(query))) {
      if (!reached.contains(call->getFunction())) continue;
      const auto* dimension = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0));
      highest = std::max<std::uint64_t>(highest, dimension ? dimension->getZExtValue() : dimensionCount);
    }
  }
  return std::min<std::uint64_t>(highest + 1, dimensionCount);
}

}  // namespace

std::uint32_t guardRange(llvm::Function& kernel, bool hasNarrowIds, bool hasSwitch) {
  const std::uint32_t dimensions = dimensionsAskedAbout(kernel);
  llvm::Instruction& start = *kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  llvm::IRBuilder<> builder(&start);
  builder.SetCurrentDebugLocation({});

  llvm::Function& globalId = supportFunction(*kernel.getParent(), "cl.get_global_id");
  llvm::Type* width = builder.getIntNTy(hasNarrowIds ? 32 : 64);
  llvm::Value* isSurplus = nullptr;
  for (std::uint32_t dimension = 0; dimension < dimensions; ++dimension) {
    llvm::Value* id = builder.CreateCall(&globalId, builder.getInt32(dimension));
    llvm::Value* size = readArgument(builder, "globalSize" + llvm::Twine("XYZ"[dimension]));
    llvm::Value* isPast = builder.CreateICmpUGE(builder.CreateTrunc(id, width), builder.CreateTrunc(size, width));
    isSurplus = isSurplus ? builder.CreateOr(isSurplus, isPast) : isPast;
  }
  if (hasSwitch)
    isSurplus = builder.CreateAnd(builder.CreateNot(readSwitch(builder, format::wholeGroupsSwitch, "areGroupsWhole")),
                                  isSurplus);
  llvm::Instruction* placeholder = llvm::SplitBlockAndInsertIfThen(isSurplus, &start, true);
  llvm::ReplaceInstWithInst(placeholder, llvm::ReturnInst::Create(kernel.getContext()));
  return dimensions;
}

}  // namespace rhizome::translator
