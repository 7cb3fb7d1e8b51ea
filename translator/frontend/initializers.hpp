// Works out what a member gets when it is missing from an image: see `format::Initializer`.
#pragma once

#include "format/types.hpp"
#include "translator/frontend/lasting_names.hpp"

namespace rhizome::translator {

format::Initializer initializerOf(const clang::FieldDecl& member, const LastingNames& names);

}  // namespace rhizome::translator
