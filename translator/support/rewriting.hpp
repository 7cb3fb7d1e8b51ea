// Small edits of IR that several passes make.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Gives `function` one more parameter, and every call of it the value that `argumentFor` returns.
/// All its uses must be direct calls. Returns the function that takes its place, which is not variadic.
llvm::Function* appendParameter(llvm::Function& function, llvm::Type* type, const llvm::Twine& name,
                                llvm::function_ref<llvm::Value*(llvm::CallBase&)> argumentFor);

/// Replaces `call` with a call or invoke of `callee`, keeping its attributes, name and source position.
llvm::CallBase* redirectCall(llvm::CallBase& call, llvm::Function& callee, llvm::ArrayRef<llvm::Value*> arguments);

/// Erases every function and variable but those in `kept`, which must name nothing else.
void keepOnly(llvm::Module& module, const llvm::SetVector<llvm::GlobalValue*>& kept);

/// Replaces `terminator` with a return whose value does not matter.
void returnInsteadOf(llvm::Instruction& terminator);

/// The first address from `pointer` on that is a multiple of `alignment`.
llvm::Value* alignPointer(llvm::IRBuilderBase& builder, llvm::Value* pointer, std::uint64_t alignment);

/// Reads the kernel argument `name`, which is a 64-bit integer unless `type` says otherwise.
llvm::Value* readArgument(llvm::IRBuilderBase& builder, const llvm::Twine& name, llvm::Type* type = nullptr);
/// The same for an input or a switch, by its number. `name` is what generated code calls it.
llvm::Value* readInput(llvm::IRBuilderBase& builder, std::uint32_t index, llvm::StringRef name,
                       llvm::Type* type = nullptr);
llvm::Value* readSwitch(llvm::IRBuilderBase& builder, std::uint32_t index, llvm::StringRef name);

/// Finds or adds a variable of which each work-item has its own copy, initially zero.
llvm::GlobalVariable* itemVariable(llvm::Module& module, llvm::StringRef name, llvm::Type* type);

/// Finds a function of the device library that a pass wants to call. Throws `InternalError` if it is missing.
llvm::Function& supportFunction(llvm::Module& module, llvm::StringRef name);

/// Drops what LLVM has inferred about `function`'s effects and result, which a pass is about to make untrue.
void dropInferredAttributes(llvm::Function& function);

/// Marks a declaration as depending on its arguments alone, so that LLVM may move and merge its calls freely.
void markPure(llvm::Function& function);

}  // namespace rhizome::translator
