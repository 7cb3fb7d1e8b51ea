// The interposer's object files, which are embedded in the translator.
#pragma once

#include <string_view>

namespace rhizome::translator {

/// The bytes of the object that is compiled from "interposer/NAME.cpp".
std::string_view interposerObject(std::string_view name);

}  // namespace rhizome::translator
