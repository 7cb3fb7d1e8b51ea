// What an atomic operation or a fence orders.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

inline llvm::AtomicOrdering orderingOf(const llvm::Instruction& atomic) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic)) return load->getOrdering();
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&atomic)) return store->getOrdering();
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic)) return update->getOrdering();
  if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&atomic)) return fence->getOrdering();
  return llvm::cast<llvm::AtomicCmpXchgInst>(atomic).getMergedOrdering();
}

inline bool releases(const llvm::Instruction* atomic) {
  return llvm::isReleaseOrStronger(orderingOf(*atomic)) && !llvm::isa<llvm::LoadInst>(atomic);
}

inline bool acquires(const llvm::Instruction* atomic) {
  return llvm::isAcquireOrStronger(orderingOf(*atomic)) && !llvm::isa<llvm::StoreInst>(atomic);
}

}  // namespace rhizome::translator
