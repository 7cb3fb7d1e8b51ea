// Embeds the headers. It is compiled by itself, so that a change in them recompiles nothing else.
#include "translator/frontend/header_overlay.hpp"

#include <llvm/Support/MemoryBuffer.h>

// Each header's name and then its text, all with terminators. An empty name ends them.
#define RHIZOME_HEADER(name) ".asciz \"" name "\"\n.incbin \"" RHIZOME_HEADER_FOLDER "/" name "\"\n.byte 0\n"
// clang-format off
asm(".pushsection .rodata\n"
    ".globl rhizomeHeaders\n"
    "rhizomeHeaders:\n"
    RHIZOME_HEADER("bits/stl_algo.h")
    RHIZOME_HEADER("mutex")
    RHIZOME_HEADER("rhizome_constant_maths.h")
    RHIZOME_HEADER("rhizome_stable_sort.h")
    RHIZOME_HEADER("rhizome_variable_arrays.h")
    ".byte 0\n"
    ".popsection");
// clang-format on
extern "C" const char rhizomeHeaders[];

namespace rhizome::translator {

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> filesWithOverlay() {
  const auto headers = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (llvm::StringRef name = rhizomeHeaders; !name.empty();) {
    const llvm::StringRef text = name.end() + 1;
    headers->addFile(overlayFolder + "/" + name, 0, llvm::MemoryBuffer::getMemBuffer(text));
    name = text.end() + 1;
  }
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  files->pushOverlay(headers);
  return files;
}

}  // namespace rhizome::translator
