// The object that the translator adds to a link with roots: the catalog, and the host addresses of its symbols.
#pragma once

#include <span>
#include <string>

#include "format/catalog.hpp"
#include "translator/frontend/unit.hpp"

namespace llvm {
class Module;
}

namespace rhizome::translator {

/// The bytes of an object file that registers a `format::Glue` with the runtime, and holds the host code of `units`.
std::string glueObject(format::Catalog catalog, std::span<const Unit> units);

/// The bytes of a position-independent object file.
std::string compileForHost(llvm::Module& module);

}  // namespace rhizome::translator
