// Warns, when building, of the fields and variables that a launch is certain to refuse.
#pragma once

#include "translator/analysis/field_marks.hpp"

namespace rhizome::translator {

/// Expects one kernel's module, with its field marks. Looks at what the kernel object, of type `root`, holds by value
/// or by reference and the code uses, and at the variables that it uses. A pointer may be null, so it is not followed.
/// What only the code of a target uses is uncertain, since a launch need not hold that target.
void warnOfRefusedFields(llvm::Module& module, const FieldMarks& marks, const format::Catalog& catalog,
                         format::TypeId root, const std::set<format::FieldId>& uncertainFields,
                         const std::set<std::string>& uncertainVariables);

}  // namespace rhizome::translator
