// Which fields of its object a kernel reads and writes.
#pragma once

#include "format/catalog.hpp"
#include "translator/explain/lines.hpp"

namespace rhizome::translator {

struct FieldFindings {
  Findings reads;
  Findings writes;
};

/// `name[...]` stands for all that a field owns or points to. Expects a flattened kernel whose object is a `type`.
FieldFindings findFields(llvm::Function& kernel, const format::Catalog& catalog, format::TypeId type);

}  // namespace rhizome::translator
