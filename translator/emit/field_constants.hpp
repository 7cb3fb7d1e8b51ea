// The named constants that stand for the positions of fields, as in `at(Float, body)[Body_mass]`.
#pragma once

#include "translator/emit/namer.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

class FieldConstants {
 public:
  struct Constant {
    std::string name;
    std::int64_t index;  ///< The field's offset, divided by the size of the accessed type.
  };

  /// Names the constants that the accesses in `function` may need. Must precede the naming of any function's variables.
  void reserveNames(const llvm::Function& function, Namer& namer);

  /// The constant for the field of `access`, whose subscript has the constant part `index`. Prefers one that equals it.
  std::optional<Constant> use(const llvm::Instruction& access, std::int64_t index);

  /// The declaration of the constants that were used.
  std::string text() const;

 private:
  std::map<std::pair<std::string, std::int64_t>, std::string> names_;  ///< By the metadata's name and the index.
  std::map<std::string, std::int64_t> used_;
};

}  // namespace rhizome::translator
