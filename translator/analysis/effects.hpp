// Summarises what a kernel reads and writes ("format/effects.hpp"), and which of its instructions do so.
//
// If any write cannot be traced, nothing is known. A read that cannot be traced gets no alias scope, and then no write
// counts as unread.
#pragma once

#include "format/effects.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// An instruction whose every access is traced.
struct TracedAccess {
  llvm::Instruction* instruction;
  std::set<std::uint32_t> scopes;      ///< Alias scopes. `format::none` stands for locals and new blocks.
  bool isReadOnly = false;             ///< A plain load of what the kernel does not write.
  bool isUnread = false;               ///< A plain write to what the kernel does not read.
  std::optional<format::Place> place;  ///< Set if it always accesses the same place.
};

struct KernelEffects {
  format::Effects table;  ///< Its `inputs` are still empty.
  std::vector<TracedAccess> accesses;
};

KernelEffects findEffects(llvm::Function& kernel);

}  // namespace rhizome::translator
