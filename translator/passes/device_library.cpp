#include "translator/passes/device_library.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"

asm(".pushsection .rodata\n"
    ".balign 8\n"
    "rhizomeStdlibBegin: .incbin \"" RHIZOME_STDLIB_BITCODE
    "\"\n"
    "rhizomeStdlibEnd:\n"
    ".popsection");
extern "C" const char rhizomeStdlibBegin[], rhizomeStdlibEnd[];

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral supportPrefix = "support.";

/// Vtables and type_infos of the standard classes have a twin in the host's libstdc++.
bool hasHostTwin(const llvm::GlobalVariable& variable) {
  return variable.getName().starts_with("_ZTV") || variable.getName().starts_with("_ZTI");
}

/// Linking replaces declarations, and their notes would go with them.
void carryNotes(const llvm::Module& program, llvm::GlobalObject& definition) {
  const auto* declaration = llvm::dyn_cast_or_null<llvm::GlobalObject>(program.getNamedValue(definition.getName()));
  if (!declaration) return;
  for (const llvm::StringRef kind : {hostSymbolMetadata, typeKeyMetadata})
    if (const llvm::StringRef note = noteOf(*declaration, kind); !note.empty()) setNote(definition, kind, note);
}

/// Since C++26, `std::to_string` gives the shortest digits, through `std::to_chars`, under the same symbol. The
/// library's stands in only for the older one, which prints "%f".
void keepShortestToString(llvm::Module& program, llvm::Module& library) {
  for (const std::string type : {"f", "d", "e"}) {
    const std::string symbol = "_ZNSt7__cxx119to_stringE" + type;
    llvm::Function* own = program.getFunction(symbol);
    llvm::Function* toChars = program.getFunction("_ZSt8to_charsPcS_" + type);
    if (own && toChars && reachableFrom({own}).contains(toChars))
      library.getFunction(symbol)->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

}  // namespace

void linkDeviceLibrary(llvm::Module& module) {
  const llvm::StringRef bitcode(rhizomeStdlibBegin, rhizomeStdlibEnd - rhizomeStdlibBegin);
  std::unique_ptr<llvm::Module> library =
      llvm::cantFail(llvm::parseBitcodeFile(llvm::MemoryBufferRef(bitcode, "stdlib-cl"), module.getContext()));
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  if (llvm::NamedMDNode* flags = library->getModuleFlagsMetadata()) library->eraseNamedMetadata(flags);
  keepShortestToString(module, *library);

  for (llvm::Function& function : *library) {
    if (!function.isDeclaration()) function.addFnAttr(libraryAttribute);
    if (!function.hasLocalLinkage()) carryNotes(module, function);
  }
  for (llvm::GlobalVariable& variable : library->globals()) {
    variable.addAttribute(libraryAttribute);
    if (!hasHostTwin(variable)) continue;
    setNote(variable, hostSymbolMetadata, variable.getName());
    carryNotes(module, variable);
  }
  if (llvm::Linker::linkModules(module, std::move(library), llvm::Linker::OverrideFromSrc))
    throw InternalError("the device library does not link");
}

llvm::SmallVector<llvm::GlobalValue*> supportFunctions(llvm::Module& module) {
  llvm::SmallVector<llvm::GlobalValue*> functions;
  for (llvm::Function& function : module)
    if (function.getName().starts_with(supportPrefix)) functions.push_back(&function);
  return functions;
}

}  // namespace rhizome::translator
