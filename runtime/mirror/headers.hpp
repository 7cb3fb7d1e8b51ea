// Packed rows have no headers and no gaps for as long as no kernel of the mirror could free one, or store a pointer to
// the end of one, which is the start of the next. Nor may the host point into them. This moves them when that changes.
#pragma once

#include "runtime/mirror/state.hpp"

namespace rhizome::runtime::mirror {

/// Finds space for a resident and its header, unless it is static.
void allocateWithHeader(MirrorBuffer& buffer, Resident& resident);

/// For the rows that have been unpacked.
void addHeadersToResidents(MirrorState& state);
/// For all rows.
void addHeaders(MirrorState& state);
/// Rows without headers give up their space only all together.
void freeUnusedDenseRows(MirrorState& state);

}  // namespace rhizome::runtime::mirror
