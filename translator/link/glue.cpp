// Builds the object as LLVM IR, with a constructor that registers the catalog and a destructor that removes it.
#include "translator/link/glue.hpp"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "format/encoding.hpp"
#include "translator/host_abi/host_code.hpp"
#include "translator/host_abi/host_thread_locals.hpp"
#include "translator/link/wrapped_functions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// The earliest that programs may use, so that their own static constructors can launch kernels.
constexpr int gluePriority = 101;

llvm::Constant* defineConstant(llvm::Module& module, llvm::StringRef name, llvm::Constant* value) {
  return new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::InternalLinkage, value, name);
}

/// Weak, so that whatever the host compiler has inlined or dropped is null.
llvm::Constant* defineAddresses(llvm::Module& module, llvm::ArrayRef<std::string> symbols) {
  llvm::IRBuilder<> types(module.getContext());
  std::vector<llvm::Constant*> addresses;
  for (const std::string& symbol : symbols) {
    llvm::GlobalValue* reference = module.getNamedValue(symbol);  // The host code may define or need it.
    if (!reference)
      reference = new llvm::GlobalVariable(module, types.getInt8Ty(), false, llvm::GlobalValue::ExternalWeakLinkage,
                                           nullptr, symbol);
    addresses.push_back(reference);
  }
  auto* type = llvm::ArrayType::get(types.getPtrTy(), addresses.size());
  return defineConstant(module, "rhizome.addresses", llvm::ConstantArray::get(type, addresses));
}

llvm::Function* defineCall(llvm::Module& module, llvm::StringRef callee, llvm::Constant* glue) {
  llvm::IRBuilder<> builder(module.getContext());
  auto* caller = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                        llvm::GlobalValue::InternalLinkage, callee + ".call", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", caller));
  builder.CreateCall(module.getOrInsertFunction(callee, builder.getVoidTy(), builder.getPtrTy()), {glue});
  builder.CreateRetVoid();
  return caller;
}

}  // namespace

std::string compileForHost(llvm::Module& module) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  const std::string triple = llvm::sys::getProcessTriple();
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target) throw InternalError(problem);
  llvm::TargetOptions options;
  options.UseInitArray = true;
  const std::unique_ptr<llvm::TargetMachine> machine(
      target->createTargetMachine(triple, "", "", options, llvm::Reloc::PIC_, {}, llvm::CodeGenOptLevel::None));
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile);
  passes.run(module);
  return std::string(bytes);
}

std::string glueObject(format::Catalog catalog, std::span<const Unit> units) {
  llvm::LLVMContext context;
  llvm::Module module("rhizome-glue", context);
  linkHostCode(units, catalog, module);
  const std::string encoded = format::encode(catalog);
  llvm::Constant* threadLocals = itemStateUseOf(catalog).hasThreadLocals
                                     ? defineThreadLocalLister(units, module)
                                     : llvm::Constant::getNullValue(llvm::PointerType::getUnqual(context));
  llvm::Constant* glue = defineConstant(
      module, "rhizome.glue",
      llvm::ConstantStruct::getAnon(
          {defineConstant(module, "rhizome.catalog", llvm::ConstantDataArray::getString(context, encoded)),
           llvm::IRBuilder<>(context).getInt64(encoded.size()), defineAddresses(module, catalog.symbols),
           threadLocals}));
  llvm::appendToGlobalCtors(module, defineCall(module, "rhizomeAddGlue", glue), gluePriority);
  llvm::appendToGlobalDtors(module, defineCall(module, "rhizomeRemoveGlue", glue), gluePriority);
  return compileForHost(module);
}

}  // namespace rhizome::translator
