// The library's definition replaces the program's, unless `choiceFor` gives a reason against it.
#include "translator/transforms/prepare/precedence.hpp"

#include <llvm/Support/Regex.h>

#include "translator/analysis/reachability.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/libstdcxx.hpp"

namespace rhizome::translator {
namespace {

enum class Definition : std::uint8_t {
  Library,  ///< Both sides call the library's.
  Program,  ///< Both call the program's.
  Own,      ///< Each calls its own.
};

/// Since C++26, `std::to_string` of a floating-point number calls `std::to_chars`, under the same symbol as before. The
/// device library implements the older behaviour ("%f").
bool isShortestToString(llvm::Function& function) {
  return llvm::any_of(llvm::StringRef("fde"), [&](char type) {
    if (function.getName() != libstdcxx::toStringSymbol(type)) return false;
    return reachableFrom({&function}).contains(function.getParent()->getFunction(libstdcxx::toCharsSymbol(type)));
  });
}

/// Allocation, locks and the language's support work only as the library does them.
bool isReplaceable(const llvm::Function& function) {
  static const llvm::Regex fixed("^(_|rhizome|pthread_|free$)|alloc|memalign|\\.");
  return function.hasWeakAnyLinkage() || (function.hasExternalLinkage() && !fixed.match(function.getName()));
}

Definition choiceFor(const llvm::Function& inLibrary, llvm::GlobalValue& inProgram) {
  auto* function = llvm::dyn_cast<llvm::Function>(&inProgram);
  if (function && isShortestToString(*function)) return Definition::Own;

  // The library instantiates whole class templates. Where the program has compiled the same header code, that copy has
  // the front end's checks and metadata.
  const bool isInstance = inLibrary.hasWeakODRLinkage() || inLibrary.hasLinkOnceODRLinkage();
  if (function && function->isDeclarationForLinker())
    return isInstance && function->hasAvailableExternallyLinkage() ? Definition::Program : Definition::Library;

  // The program's copy of an inline function keeps its checks, and the library's stays free of them. Separating them
  // renames the library's, so one that later passes know by its name is shared.
  if (function && inLibrary.hasLinkOnceODRLinkage())
    return inLibrary.getName() == clang_names::terminateCall ? Definition::Library : Definition::Own;

  // A program may give a name of the C library's, such as `random`, `gamma` or `y1`, a meaning of its own.
  return isReplaceable(inLibrary) ? Definition::Own : Definition::Library;
}

}  // namespace

void applyPrecedence(llvm::Module& program, llvm::Module& library) {
  for (llvm::Function& function : library) {
    llvm::GlobalValue* namesake = program.getNamedValue(function.getName());
    if (!namesake || function.isDeclaration()) continue;
    const Definition choice = choiceFor(function, *namesake);
    if (choice == Definition::Library) continue;
    function.setComdat(nullptr);
    if (choice == Definition::Program)
      function.deleteBody();
    else
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

}  // namespace rhizome::translator
