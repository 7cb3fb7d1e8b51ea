// The headers of stdlib-cl/include, which are embedded in the translator and take the place of libstdc++'s.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

namespace rhizome::translator {

/// It must precede libstdc++ in the search path.
inline constexpr llvm::StringLiteral overlayFolder = "/rhizome-translate/include";

/// The real files, and those in `overlayFolder`.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> filesWithOverlay();

}  // namespace rhizome::translator
