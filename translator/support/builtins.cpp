// Declares each overload of a built-in under a name that encodes its types, such as "cl.min.signed.i32.i32".
#include "translator/support/builtins.hpp"

#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

llvm::CallInst* callBuiltin(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments, BuiltinIntegers integers) {
  std::string symbol = (builtinPrefix + name + (integers == BuiltinIntegers::Signed ? ".signed" : "")).str();
  llvm::SmallVector<llvm::Type*> parameters;
  bool isPure = !result->isVoidTy();
  for (const llvm::Value* argument : arguments) {
    llvm::Type* type = argument->getType();
    parameters.push_back(type);
    isPure &= !type->isPointerTy();
    symbol += type->isPointerTy() ? ".p" + std::to_string(type->getPointerAddressSpace())
                                  : llvm::formatv(".{0}", *type).str();
  }
  llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      symbol, llvm::FunctionType::get(result, parameters, false));
  auto& function = llvm::cast<llvm::Function>(*callee.getCallee());
  function.setDoesNotThrow();
  function.setWillReturn();
  if (isPure) function.setDoesNotAccessMemory();
  return builder.CreateCall(callee, arguments);
}

}  // namespace rhizome::translator
