// Parses the embedded bitcode, and links it over the program's own definitions.
#include "translator/transforms/prepare/device_library.hpp"

#include <llvm/Linker/Linker.h>
#include <llvm/Support/Regex.h>

#include "translator/analysis/reachability.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/cloning.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/libstdcxx.hpp"

// Defined in device_library_bitcode.cpp.
extern "C" const char rhizomeStdlibBegin[], rhizomeStdlibEnd[];

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral supportPrefix = "support.";

/// The host's libstdc++ has its own copy of each standard class's vtable and type_info. No stream travels, so only the
/// kernels that make one need its vtable.
bool hasHostCopy(const llvm::GlobalVariable& variable) {
  const llvm::StringRef name = variable.getName();
  return (name.starts_with("_ZTV") && !libstdcxx::isStreamVtable(name)) || name.starts_with("_ZTI");
}

bool isStandardStream(const llvm::GlobalVariable& variable) {
  return llvm::is_contained(libstdcxx::consoleSymbols, variable.getName()) ||
         llvm::is_contained(libstdcxx::fileSymbols, variable.getName());
}

/// The library instantiates whole class templates. Where the program has compiled the same header code, that copy is
/// kept, since it has the front end's checks and metadata.
void keepProgramsInstances(const llvm::Module& program, llvm::Module& library) {
  for (llvm::Function& function : library) {
    const llvm::Function* own = program.getFunction(function.getName());
    const bool isInstance = function.hasWeakODRLinkage() || function.hasLinkOnceODRLinkage();
    if (!isInstance || !own || !own->hasAvailableExternallyLinkage()) continue;
    function.deleteBody();
    function.setComdat(nullptr);
  }
}

/// An inline function that both have compiled stays two functions, so that the program's keeps its checks and metadata,
/// and the library's stays free of them.
void separateInlineFunctions(const llvm::Module& program, llvm::Module& library) {
  for (llvm::Function& function : library) {
    const llvm::Function* own = program.getFunction(function.getName());
    if (!function.hasLinkOnceODRLinkage() || !own || own->isDeclarationForLinker()) continue;
    if (function.getName() == clang_names::terminateCall) continue;  // Later passes know it by its name.
    function.setComdat(nullptr);
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

/// An error category or a memory resource, which the runtime pairs with the host's. It must have one address in all
/// kernels, as a variable with a host symbol does.
bool standsForHostObject(const llvm::GlobalVariable& variable) {
  const llvm::StringRef name = variable.getName();
  return name.starts_with("_ZN7rhizome6device") && (name.ends_with("CategoryE") || name.ends_with("ResourceE"));
}

/// Linking replaces the program's declarations, which would lose their metadata.
void copyHostMetadata(const llvm::Module& program, llvm::GlobalObject& definition) {
  const auto* declaration = llvm::dyn_cast_or_null<llvm::GlobalObject>(program.getNamedValue(definition.getName()));
  if (!declaration) return;
  for (const llvm::StringRef kind : {hostSymbolMetadata, typeKeyMetadata})
    if (const llvm::StringRef note = metadataString(*declaration, kind); !note.empty())
      setMetadataString(definition, kind, note);
}

/// What the host calls out of line is too large to repeat at each call.
void keepInstancesOutOfLine(llvm::Module& library) {
  constexpr unsigned largestInlined = 40;  // Instructions, before optimisation.
  for (llvm::Function& function : library)
    if (function.hasWeakODRLinkage() && function.getInstructionCount() > largestInlined &&
        !function.hasFnAttribute(llvm::Attribute::AlwaysInline))
      function.addFnAttr(llvm::Attribute::NoInline);
}

/// Since C++26, `std::to_string` of a floating-point number calls `std::to_chars`, under the same symbol as before. The
/// device library implements the older behaviour ("%f"), so it must not replace the newer one.
void keepShortestToString(llvm::Module& program, llvm::Module& library) {
  for (const char type : {'f', 'd', 'e'}) {
    const std::string symbol = libstdcxx::toStringSymbol(type);
    llvm::Function* own = program.getFunction(symbol);
    llvm::Function* toChars = program.getFunction(libstdcxx::toCharsSymbol(type));
    if (own && toChars && reachableFrom({own}).contains(toChars))
      library.getFunction(symbol)->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

/// glibc names each function of <math.h> for the types of ISO/IEC TS 18661-3 too: `sinf32` is `sinf`.
void resolveFloatAliases(llvm::Module& program, const llvm::Module& library) {
  const llvm::Regex alias("^([a-z_0-9]+)f(32|32x|64|64x)(_r)?$");
  for (llvm::Function& function : llvm::make_early_inc_range(program)) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (!function.isDeclaration() || function.getName().starts_with("_Z") || !alias.match(function.getName(), &parts))
      continue;
    const std::string name = (parts[1] + (parts[2] == "32" ? "f" : parts[2] == "64x" ? "l" : "") + parts[3]).str();
    const llvm::Function* definition = library.getFunction(name);
    if (!definition || definition->getFunctionType() != function.getFunctionType()) continue;
    function.replaceAllUsesWith(program.getOrInsertFunction(name, function.getFunctionType()).getCallee());
    function.eraseFromParent();
  }
}

/// Allocation, locks and the language's support work only as the library does them.
bool isReplaceable(const llvm::Function& function) {
  static const llvm::Regex fixed("^(_|rhizome|pthread_|free$)|alloc|memalign|\\.");
  return function.hasWeakAnyLinkage() || (function.hasExternalLinkage() && !fixed.match(function.getName()));
}

/// A program may give a name of the C library's, such as `random`, `gamma` or `y1`, a meaning of its own.
void keepProgramsDefinitions(const llvm::Module& program, llvm::Module& library) {
  for (llvm::Function& function : library) {
    const llvm::GlobalValue* own = program.getNamedValue(function.getName());
    const bool isOwn = own && (!own->isDeclarationForLinker() || !llvm::isa<llvm::Function>(own));
    if (isOwn && !function.isDeclaration() && isReplaceable(function))
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

}  // namespace

void linkDeviceLibrary(llvm::Module& module) {
  const llvm::StringRef bitcode(rhizomeStdlibBegin, rhizomeStdlibEnd - rhizomeStdlibBegin);
  std::unique_ptr<llvm::Module> library = fromBitcode(bitcode, module.getContext());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  if (llvm::NamedMDNode* flags = library->getModuleFlagsMetadata()) library->eraseNamedMetadata(flags);
  keepShortestToString(module, *library);
  keepProgramsInstances(module, *library);
  separateInlineFunctions(module, *library);
  keepInstancesOutOfLine(*library);
  resolveFloatAliases(module, *library);
  keepProgramsDefinitions(module, *library);

  for (llvm::Function& function : *library) {
    if (!function.isDeclaration()) function.addFnAttr(libraryAttribute);
    if (!function.hasLocalLinkage()) copyHostMetadata(module, function);
  }
  for (llvm::GlobalVariable& variable : library->globals()) {
    variable.addAttribute(libraryAttribute);
    if (isStandardStream(variable)) setMetadataString(variable, hostSymbolMetadata, variable.getName());
    if (!hasHostCopy(variable) && !standsForHostObject(variable)) continue;
    setMetadataString(variable, hostSymbolMetadata, variable.getName());
    copyHostMetadata(module, variable);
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
