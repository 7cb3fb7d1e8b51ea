// Finds the trees and hash tables whose comparator or hash depends on addresses. Copying one to a device changes the
// addresses, and so would break its order.
//
// Code depends on addresses if it converts a pointer to an integer, orders two pointers, or reads the bytes of an
// object that holds one. Equality, and arithmetic within one array, survive a copy. A function without a body is
// assumed to depend on them, unless a system header declares it.
#pragma once

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// What to assume of a container that the module never searches.
enum class Unsearched : std::uint8_t {
  AssumeSafe,          ///< For a kernel: iterating over a container does not depend on its keys.
  AssumeAddressKeyed,  ///< For a program: untranslated code may search it, with the user's functor or by pointers.
};

/// Sorted. Expects the storage marks to be in place.
std::vector<format::TypeId> findAddressKeyedTypes(llvm::Module& module, const format::Catalog& catalog,
                                                  Unsearched unsearched);

}  // namespace rhizome::translator
