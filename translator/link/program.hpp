// Joins the units of one executable or shared library, and translates its kernels.
#pragma once

#include <span>

#include "format/catalog.hpp"
#include "translator/frontend/unit.hpp"
#include "translator/pipeline/lower.hpp"

namespace rhizome::translator {

/// Throws `UserError` for a kernel that cannot run on a device, or a class that two units lay out differently.
format::Catalog translateProgram(std::span<const Unit> units, LoweringReport& report, const LoweringMemo& memo = {});

}  // namespace rhizome::translator
