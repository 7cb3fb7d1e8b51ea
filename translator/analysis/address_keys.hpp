// Finds the trees and hash tables whose order a copy may break, by what their comparator or hash does.
//
// Code depends on addresses if it makes a number of a pointer, orders two pointers, or looks at the bytes of an object
// that holds one. Equality, and arithmetic within one array, survive a copy. Code that cannot be seen counts as
// depending on them, unless a system header declares it.
#pragma once

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// What to make of a container that the module never searches.
enum class Unsearched : std::uint8_t {
  Sound,    ///< A kernel that only walks through it hands it back as it was.
  InDoubt,  ///< Code that was not translated may search it with a functor of the user's.
};

/// Sorted. Expects the storage marks to be in place.
std::vector<format::TypeId> findAddressKeyedTypes(llvm::Module& module, const format::Catalog& catalog,
                                                  Unsearched unsearched);

}  // namespace rhizome::translator
