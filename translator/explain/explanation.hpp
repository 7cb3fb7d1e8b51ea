// What `--explain` says of one kernel, gathered as the kernel passes through the stages.
#pragma once

#include "translator/explain/fields.hpp"

namespace rhizome::translator {

struct Explanation {
  FieldFindings fields;
  Findings features;
  Findings layout;
  std::vector<Findings> checksInLoops;  ///< For each version.

  [[nodiscard]] std::string text(const format::Program& program) const;
};

}  // namespace rhizome::translator
