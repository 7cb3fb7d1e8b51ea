// What a kernel reads and writes ("format/effects.hpp"), and which of its instructions do so.
//
// If one write cannot be traced, nothing is known. If a read cannot, it gets no scope, and no write counts as unread.
#pragma once

#include "format/effects.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// An instruction whose every access is traced.
struct TracedAccess {
  llvm::Instruction* instruction;
  std::set<std::uint32_t> scopes;      ///< With `format::none` for memory that the host's objects do not reach.
  bool isSteady = false;               ///< A plain load of what the kernel does not write.
  bool isUnread = false;               ///< A plain write to what the kernel does not read.
  std::optional<format::Place> place;  ///< If it is always the same.
};

struct KernelEffects {
  format::Effects table;  ///< Without inputs.
  std::vector<TracedAccess> accesses;
};

KernelEffects findEffects(llvm::Function& kernel);

}  // namespace rhizome::translator
