// Lists the values that an image stores by name: see `format::Type::namedValues`.
#pragma once

#include "format/types.hpp"
#include "translator/frontend/lasting_names.hpp"

namespace rhizome::translator {

/// Of an enum or a pointer to a member. Empty for any other type.
std::vector<format::NamedValue> namedValuesOf(clang::QualType type, clang::ASTContext& ast, const LastingNames& names);

/// Whether it defines a variable of a class that is derived from `std::error_category`.
bool definesErrorCategory(const clang::VarDecl& variable);

}  // namespace rhizome::translator
