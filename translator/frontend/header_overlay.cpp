// Embeds the headers. It is compiled by itself, so that a change in them recompiles nothing else.
#include "translator/frontend/header_overlay.hpp"

#include <llvm/Support/MemoryBuffer.h>

asm(".pushsection .rodata\n"
    ".globl rhizomeSortHeader\n"
    "rhizomeSortHeader: .incbin \"" RHIZOME_SORT_HEADER
    "\"\n"
    ".byte 0\n"
    ".globl rhizomeMutexHeader\n"
    "rhizomeMutexHeader: .incbin \"" RHIZOME_MUTEX_HEADER
    "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" const char rhizomeSortHeader[], rhizomeMutexHeader[];

namespace rhizome::translator {

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> filesWithOverlay() {
  const auto headers = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  headers->addFile(overlayFolder + "/bits/stl_algo.h", 0, llvm::MemoryBuffer::getMemBuffer(rhizomeSortHeader));
  headers->addFile(overlayFolder + "/mutex", 0, llvm::MemoryBuffer::getMemBuffer(rhizomeMutexHeader));
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  files->pushOverlay(headers);
  return files;
}

}  // namespace rhizome::translator
