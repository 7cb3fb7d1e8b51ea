// Parses the embedded bitcode, and links it over the program's own definitions.
#include "translator/transforms/prepare/device_library.hpp"

#include <llvm/Linker/Linker.h>
#include <llvm/Support/Regex.h>

#include "translator/support/cloning.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/libstdcxx.hpp"
#include "translator/transforms/prepare/precedence.hpp"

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

}  // namespace

void linkDeviceLibrary(llvm::Module& module) {
  const llvm::StringRef bitcode(rhizomeStdlibBegin, rhizomeStdlibEnd - rhizomeStdlibBegin);
  std::unique_ptr<llvm::Module> library = fromBitcode(bitcode, module.getContext());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  if (llvm::NamedMDNode* flags = library->getModuleFlagsMetadata()) library->eraseNamedMetadata(flags);
  applyPrecedence(module, *library);
  keepInstancesOutOfLine(*library);
  resolveFloatAliases(module, *library);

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

void dropEarlySupport(llvm::Module& module) {
  for (llvm::GlobalValue* function : supportFunctions(module))
    if (function->getName().ends_with(".early") && function->use_empty()) function->eraseFromParent();
}

}  // namespace rhizome::translator
