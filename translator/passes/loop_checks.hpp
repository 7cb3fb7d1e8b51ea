// A check in a loop is a way out of it, which keeps a driver from unrolling the loop and from overlapping its loads.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Gives each small inner loop that has checks and a known length a copy without them, and keeps the original for the
/// work-items that fail.
/// - A check of an index that follows the loop's counter is made once, before the loop.
/// - In a loop that only reads, any other check merely steers that turn's loads to a harmless place. If one has failed,
///   the original loop then runs from the start, and reports it.
///
/// Any other check, and any loop whose length is not known, stays as it is. Expects optimised code, which is not
/// optimised again.
void liftChecksFromLoops(llvm::Function& function);

}  // namespace rhizome::translator
