// Automatic layout: lets a kernel use derived copies of its arrays ("format/derived.hpp").
#pragma once

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// For `--explain`: what was chosen for one array, or what prevented it.
struct LayoutNote {
  std::string text;
  std::uint32_t neededInput = format::none;  ///< If set, the note holds only if a proof uses this input.
};

/// Expects a kernel that assumes no overlap, with its `effects`. Unrolls short loops of constant length. Leaves each
/// access that can use a column choosing by a switch, and marks the values whose range a launch can find. The result
/// has neither code nor a proof yet.
format::DerivedVersion deriveCopies(llvm::Function& kernel, const format::Effects& effects,
                                    const format::Catalog& catalog, format::TypeId kernelType,
                                    std::vector<LayoutNote>& notes);

/// The first switch that no column has.
std::uint32_t firstFreeSwitch(const format::DerivedVersion& version);

/// Drops the `Range` columns that the proof does not use, their notes, and the arrays that have no other columns.
void dropUnusedRanges(format::DerivedVersion& version, std::vector<LayoutNote>& notes);

}  // namespace rhizome::translator
