// Strips a copy of the file's IR down to those functions, and binds what they use to the host's symbols.
#include "translator/host_abi/host_code.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Linker/Linker.h>

#include "translator/support/clang_names.hpp"
#include "translator/support/cloning.hpp"
#include "translator/support/command_error.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/libstdcxx.hpp"
#include "translator/support/llvm.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

llvm::StringSet<> hostFunctionNames(llvm::ArrayRef<format::Type> types, llvm::ArrayRef<std::string> symbols) {
  llvm::StringSet<> names;
  for (const format::Type& type : types)
    for (const format::SymbolId function : {type.arrays, type.lifetime, type.destructor, type.keys})
      if (function != format::none) names.insert(symbols[function]);
  return names;
}

/// Leaves only functions and variables. Lists of constructors would run the file's initialisers a second time.
void dropModuleDetails(llvm::Module& module) {
  llvm::StripDebugInfo(module);
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(module.named_metadata())) module.eraseNamedMetadata(&node);
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals()))
    if (variable.hasAppendingLinkage()) variable.eraseFromParent();
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
}

/// Makes `global` a reference to the host's own if there is one, and otherwise a copy that is dropped unless used.
void bindToHost(llvm::GlobalObject& global, const llvm::StringSet<>& defined, const std::string& suffix) {
  const llvm::StringRef note = metadataString(global, hostSymbolMetadata);
  const std::string symbol = (note.empty() ? global.getName() : note).str();
  auto* function = llvm::dyn_cast<llvm::Function>(&global);
  auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  // The host compiler may have changed how a local function is called.
  const bool isHosts = global.hasLocalLinkage() ? variable && note.ends_with(suffix) : defined.contains(symbol);
  if (isHosts) {
    if (function) function->deleteBody();
    if (variable) variable->setInitializer(nullptr);
    global.setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
  if (global.isDeclarationForLinker()) {
    global.setName(symbol);
  } else if (variable && !global.hasLocalLinkage()) {
    global.setName(symbol);
    global.setLinkage(llvm::GlobalValue::LinkOnceAnyLinkage);  // Another file may have the host's.
  } else {
    global.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  global.setComdat(nullptr);
  global.setVisibility(llvm::GlobalValue::DefaultVisibility);
  global.setDSOLocal(global.hasLocalLinkage());
  global.clearMetadata();
}

/// Whether a private copy of `variable` could hold another value than the host's.
bool needsHostCopy(const llvm::GlobalVariable& variable, const llvm::Module& source) {
  const llvm::StringRef name = variable.getName();
  if (variable.isDeclarationForLinker()) return name.contains(".withheld");
  if (variable.isConstant() || name.starts_with(".") || name.empty()) return false;
  if (variable.isThreadLocal() && variable.hasLocalLinkage()) return true;
  const bool isInFunction = name.starts_with("_ZZ") || name.starts_with("_ZGVZ");
  if (isInFunction) return false;
  const bool hasConstructor = source.getNamedGlobal((guardPrefix + name.substr(2)).str()) != nullptr;
  return variable.hasLocalLinkage() || hasConstructor;
}

/// Removes the check that leads to `failure`. The host's build has no such check, and allows `&empty[0]`.
void bypassCheck(llvm::BasicBlock& failure) {
  for (llvm::BasicBlock* before : llvm::predecessors(&failure))
    if (auto* branch = llvm::dyn_cast<llvm::BranchInst>(before->getTerminator()); branch && branch->isConditional())
      branch->setCondition(llvm::ConstantInt::getBool(failure.getContext(), branch->getSuccessor(0) != &failure));
}

/// Removes the checks and marks that the front end adds for kernels.
void dropInstrumentation(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (!call) continue;
    const llvm::StringRef callee = call->getCalledOperand()->getName();
    llvm::Value* replacement = nullptr;
    if (callee.starts_with(clang_names::checkHandlerPrefix) || libstdcxx::isAssertionHandler(callee))
      bypassCheck(*call->getParent());
    else if (callee.starts_with("llvm.ptr.annotation"))
      replacement = call->getArgOperand(0);
    else if (callee == "llvm.type.test" || callee == "llvm.public.type.test")
      replacement = llvm::ConstantInt::getTrue(call->getContext());
    else if (call->getOperandBundle(llvm::LLVMContext::OB_kcfi))
      replacement = llvm::CallBase::removeOperandBundle(call, llvm::LLVMContext::OB_kcfi, call->getIterator());
    if (!replacement) continue;
    call->replaceAllUsesWith(replacement);
    call->eraseFromParent();
  }
  llvm::removeUnreachableBlocks(function);
}

/// Whether `entry` uses, however indirectly, a function or a variable that `matches`.
bool reaches(const llvm::GlobalObject& entry, llvm::function_ref<bool(const llvm::GlobalObject&)> matches) {
  llvm::SetVector<const llvm::Constant*> reached;
  const auto addOperands = [&](const llvm::User& user) {
    for (const llvm::Value* operand : user.operands())
      if (const auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(operand)) reached.insert(constant);
  };
  reached.insert(&entry);
  for (std::size_t next = 0; next < reached.size();) {
    const llvm::Constant& constant = *reached[next++];
    if (const auto* global = llvm::dyn_cast<llvm::GlobalObject>(&constant); global && matches(*global)) return true;
    addOperands(constant);
    if (const auto* function = llvm::dyn_cast<llvm::Function>(&constant))
      llvm::for_each(llvm::instructions(*function), addOperands);
  }
  return false;
}

bool isOnlyForDevices(const llvm::GlobalObject& global, const llvm::Module& source) {
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global))
    return needsHostCopy(*variable, source) || variable->hasAttribute(sharedAttribute);
  const llvm::StringRef name = global.getName();
  return global.isDeclaration() && (name.starts_with("_ZN7rhizome") || name.starts_with("rhizome"));
}

/// The variables that a comparator or a hash reads may not have their values yet when an image is loaded.
llvm::StringSet<> keyFunctionsWithState(const ParsedSource& parsed) {
  const auto isState = [](const llvm::GlobalObject& global) {
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
    return variable && !variable->isConstant() && !variable->hasPrivateLinkage();
  };
  llvm::StringSet<> names;
  for (const format::Type& type : parsed.unit.types)
    if (type.keys != format::none)
      if (const llvm::Function* function = parsed.module->getFunction(parsed.unit.symbols[type.keys]))
        if (reaches(*function, isState)) names.insert(function->getName());
  return names;
}

/// The vtables that only Clang has made, if the file deserializes anything. A local one gets a name for the link.
llvm::StringSet<> exportMissingVtables(ParsedSource& parsed, const llvm::StringSet<>& defined,
                                       const std::string& suffix) {
  Unit& unit = parsed.unit;
  const bool loads =
      llvm::any_of(unit.types, [](const format::Type& type) { return type.libraryName == format::loadedTag; });
  llvm::StringSet<> missing;
  for (const format::Type& type : unit.types) {
    if (type.vtable == format::none) continue;
    std::string& symbol = unit.symbols[type.vtable];
    llvm::GlobalVariable* vtable = parsed.module->getNamedGlobal(symbol);
    if (defined.contains(symbol)) {
      unit.hostVtables.push_back(symbol);
    } else if (loads && vtable && !vtable->isDeclarationForLinker() && !type.vtablePointers.empty()) {
      if (vtable->hasLocalLinkage()) setMetadataString(*vtable, hostSymbolMetadata, symbol += suffix);
      missing.insert(symbol);
    }
  }
  return missing;
}

/// A header may declare what the program never defines, and that did no harm until loading needed it.
void weakenDependencies(format::Catalog& catalog, llvm::Module& glue) {
  std::set<format::SymbolId> required;
  std::set<format::SymbolId> all;
  for (format::Type& type : catalog.types) {
    required.insert(type.arrays);
    for (const format::Field& field : type.fields)
      if (field.isTransient) required.insert(catalog.types[field.type].lifetime);
    type.forEachSymbol([&](format::SymbolId symbol) { all.insert(symbol); });
  }
  llvm::MapVector<llvm::GlobalObject*, std::vector<format::SymbolId>> users;
  for (const format::SymbolId symbol : all) {
    const auto* entry = symbol == format::none
                            ? nullptr
                            : llvm::cast_or_null<llvm::GlobalObject>(glue.getNamedValue(catalog.symbols[symbol]));
    if (!entry || entry->isDeclaration()) continue;
    reaches(*entry, [&](const llvm::GlobalObject& used) {
      if (used.isDeclaration() && !used.isThreadLocal() && !used.getName().starts_with("llvm."))
        users[glue.getNamedValue(used.getName())->getAliaseeObject()].push_back(symbol);
      return false;
    });
  }
  for (const auto& [used, symbols] : users) {
    if (llvm::any_of(symbols, [&](format::SymbolId symbol) { return required.contains(symbol); })) continue;
    used->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
    for (const format::SymbolId symbol : symbols)
      catalog.dependencies.push_back({symbol, static_cast<format::SymbolId>(catalog.symbols.size())});
    catalog.symbols.push_back(used->getName().str());
  }
}

}  // namespace

std::string extractHostCode(ParsedSource& parsed, const HostObject& object, const std::string& suffix) {
  const llvm::StringSet<> defined = object.definedSymbols();
  const llvm::StringSet<> vtables = exportMissingVtables(parsed, defined, suffix);
  llvm::StringSet<> entries = hostFunctionNames(parsed.unit.types, parsed.unit.symbols);
  for (const auto& entry : keyFunctionsWithState(parsed)) entries.erase(entry.getKey());
  if (entries.empty() && vtables.empty()) return "";
  const std::unique_ptr<llvm::Module> module = llvm::CloneModule(*parsed.module);
  dropModuleDetails(*module);
  for (llvm::GlobalObject& global : module->global_objects()) {
    if (vtables.contains(metadataString(global, hostSymbolMetadata)))
      global.setLinkage(llvm::GlobalValue::LinkOnceAnyLinkage);
    bindToHost(global, defined, suffix);
    if (entries.contains(global.getName()) || vtables.contains(global.getName()))
      global.setLinkage(llvm::GlobalValue::WeakODRLinkage);
  }
  runLlvmPasses(*module, "globaldce");
  for (llvm::Function& function : *module)
    if (!function.isDeclaration()) dropInstrumentation(function);
  for (llvm::GlobalObject& global : module->global_objects()) {
    const bool isOptional =
        parsed.optionalHostFunctions.contains(global.getName()) || vtables.contains(global.getName());
    if (isOptional &&
        reaches(global, [&](const llvm::GlobalObject& used) { return isOnlyForDevices(used, *parsed.module); }))
      global.setLinkage(llvm::GlobalValue::LinkOnceAnyLinkage);
  }
  runLlvmPasses(*module, "globaldce");
  for (const llvm::GlobalVariable& variable : module->globals())
    if (needsHostCopy(variable, *parsed.module))
      throw UserError(module->getSourceFileName() +
                      ": error: rhizome::Arrays<T>::of, or the constructor or destructor of a transient member, " +
                      "cannot reach the host's '" + llvm::demangle(variable.getName().split('.').first) +
                      "'; read it in a function that is neither inline nor static");
  optimize(*module);
  // The glue finds the host's symbols by name, and must not find a copy in their place.
  for (llvm::GlobalObject& global : module->global_objects())
    if (global.hasLocalLinkage()) global.setName(global.getName() + ".copy");

  return toBitcode(*module);
}

void linkHostCode(std::span<const Unit> units, format::Catalog& catalog, llvm::Module& glue) {
  const llvm::StringSet<> entries = hostFunctionNames(catalog.types, catalog.symbols);
  for (const Unit& unit : units) {
    if (unit.hostBitcode.empty()) continue;
    if (llvm::Linker::linkModules(glue, fromBitcode(unit.hostBitcode, glue.getContext())))
      throw InternalError("the host code cannot be linked");
  }
  // The host compiler's own vtable comes first.
  for (const Unit& unit : units)
    for (const std::string& symbol : unit.hostVtables)
      if (llvm::GlobalVariable* vtable = glue.getNamedGlobal(symbol)) {
        vtable->setInitializer(nullptr);
        vtable->setLinkage(llvm::GlobalValue::ExternalLinkage);
      }
  // Those of types that were pruned may call what the program never defines.
  for (llvm::GlobalVariable& variable : glue.globals())
    if (variable.hasWeakODRLinkage() && !llvm::is_contained(catalog.symbols, variable.getName()))
      variable.setLinkage(llvm::GlobalValue::LinkOnceAnyLinkage);
  for (llvm::Function& function : glue)
    if (!function.isDeclaration() && !entries.contains(function.getName()))
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  runLlvmPasses(glue, "globaldce");
  for (const llvm::StringRef name : entries.keys())
    if (llvm::Function* function = glue.getFunction(name)) function->setLinkage(llvm::GlobalValue::InternalLinkage);
  weakenDependencies(catalog, glue);
}

}  // namespace rhizome::translator
