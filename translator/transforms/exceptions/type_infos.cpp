// Builds type_info objects as the Itanium C++ ABI lays them out.
#include "translator/transforms/exceptions/type_infos.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral typeInfoPrefix = "_ZTI";

/// The vtable pointer of a type_info, which says what kind of type it describes. It points 16 bytes into the vtable.
llvm::Constant* kindOf(llvm::Module& module, llvm::StringRef vtable) {
  llvm::IRBuilder<> constants(module.getContext());
  return llvm::ConstantExpr::getInBoundsGetElementPtr(
      constants.getInt8Ty(), module.getOrInsertGlobal(vtable, constants.getPtrTy()), constants.getInt64(16));
}

llvm::Constant* typeInfoOf(llvm::Module& module, const std::string& mangledType) {
  const std::string symbol = typeInfoPrefix.str() + mangledType;
  llvm::GlobalVariable* declared = module.getNamedGlobal(symbol);
  if (declared && declared->hasInitializer()) return declared;

  llvm::IRBuilder<> constants(module.getContext());
  llvm::SmallVector<llvm::Constant*> members{kindOf(module, "_ZTVN10__cxxabiv117__class_type_infoE"),
                                             constants.CreateGlobalString(mangledType, "typeName", 0, &module)};
  if (llvm::StringRef pointee = mangledType; pointee.consume_front("P")) {
    members[0] = kindOf(module, "_ZTVN10__cxxabiv119__pointer_type_infoE");
    members.push_back(constants.getInt32(pointee.consume_front("K")));
    members.push_back(typeInfoOf(module, pointee.str()));
  }
  llvm::Constant* value = llvm::ConstantStruct::getAnon(members);
  auto* defined = new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::ExternalLinkage, value);
  setMetadataString(*defined, hostSymbolMetadata, symbol);
  if (declared) {
    if (const llvm::StringRef key = metadataString(*declared, typeKeyMetadata); !key.empty())
      setMetadataString(*defined, typeKeyMetadata, key);
    declared->replaceAllUsesWith(defined);
    declared->eraseFromParent();
  }
  defined->setName(symbol);
  return defined;
}

}  // namespace

void defineMissingTypeInfos(llvm::Module& module) {
  std::vector<std::string> missing;
  for (const llvm::GlobalVariable& variable : module.globals())
    if (llvm::StringRef name = variable.getName(); variable.isDeclaration() && name.consume_front(typeInfoPrefix))
      missing.push_back(name.str());
  for (const std::string& mangledType : missing) typeInfoOf(module, mangledType);
}

llvm::SmallVector<llvm::CallBase*> exceptionMakers(llvm::Module& module) {
  llvm::SmallVector<llvm::CallBase*> calls = callsOf(module.getFunction("__cxa_throw"));
  calls.append(callsOf(module.getFunction("__cxa_init_primary_exception")));
  return calls;
}

void markThrownTypes(llvm::Module& module, const format::Catalog& catalog) {
  llvm::SmallPtrSet<const llvm::Value*, 8> thrown;
  for (const llvm::CallBase* call : exceptionMakers(module)) thrown.insert(call->getArgOperand(1));
  for (llvm::GlobalVariable& typeInfo : module.globals()) {
    llvm::StringRef key = typeInfo.getName();
    if (!key.consume_front(typeInfoPrefix)) continue;
    // Linking may have kept the type_info from a file that does not throw the type, and so gave it no key.
    if (!thrown.contains(&typeInfo))
      typeInfo.setMetadata(typeKeyMetadata, nullptr);
    else if (llvm::any_of(catalog.types, [&](const format::Type& type) { return type.key == key; }))
      setMetadataString(typeInfo, typeKeyMetadata, key);
  }
}

}  // namespace rhizome::translator
