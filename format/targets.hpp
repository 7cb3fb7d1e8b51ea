// Targets: the objects that a `std::function` or a `std::any`, their holder, may have inside.
//
// A holder does not say what its target is. It points to a manager, the function that copies and destroys targets of
// one type, and the runtime recognises the target by that address.
#pragma once

#include "format/types.hpp"

namespace rhizome::format {

/// An index into `Catalog::targets`.
using TargetId = std::uint32_t;

struct Target {
  TypeId holder = none;
  TypeId type = none;     ///< `none` if it is refused.
  bool isInline = false;  ///< It lies in the holder, and not in a heap block.
  SymbolId manager = none;
  std::string refusal;      ///< Why it cannot be copied; empty if it can.
  SymbolId invoker = none;  ///< The function that calls the target of a `std::function`.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(holder, type, isInline, manager, refusal, invoker);
  }
};

/// What a kernel uses only in the code of one target, and so only if its objects hold that. Each list is sorted.
struct TargetUse {
  TargetId target = none;
  std::vector<std::uint32_t> statics;  ///< Among `Program::statics`.
  std::vector<FieldId> usedFields;     ///< Among `Program::usedFields`.
  std::vector<TargetId> madeTargets;   ///< Those that its code may make.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(target, statics, usedFields, madeTargets);
  }
};

}  // namespace rhizome::format
