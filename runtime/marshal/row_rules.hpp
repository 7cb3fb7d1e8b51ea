// Which objects can be packed rows, and where a pointer into them may lead.
#pragma once

#include "runtime/marshal/packed_rows.hpp"

namespace rhizome::runtime {

/// Ends the listing. The launch then starts again with less packing.
[[noreturn]] void giveUp();

/// Whether the only pointers in an object are to vtables, and all of its members travel.
bool isSimpleRow(const Plan& plan);

/// Whether the only pointers in the elements of an array are those to simple rows, as far as their types say.
bool hasSimpleRows(const Region& array);

/// Whether `target` is among the objects of `outer`, or is a base or a member of one whose pointers are followed.
bool isPartOf(const Region& target, const Plan& plan, AddressRange outer);

/// Whether a pointer to `target`, which directly follows some objects, may be meant as the end of an array in them.
bool mayEndArray(const Region& target, const Plan& plan, Ownership ownership);

}  // namespace rhizome::runtime
