// All that the translator reads from the names in Clang's IR: of values, blocks, helper functions and alias types.
// Clang promises none of them, so tests/driver/foreign_names_test.cpp checks each against real output.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator::clang_names {

/// What a landing pad calls when an exception tries to leave a `noexcept` function.
inline constexpr llvm::StringLiteral terminateCall = "__clang_call_terminate";

// What the code that `-fsanitize` adds calls when a check fails.
inline constexpr llvm::StringLiteral checkHandlerPrefix = "__ubsan_handle_";
inline constexpr llvm::StringLiteral indexHandler = "__ubsan_handle_out_of_bounds_abort";
inline constexpr llvm::StringLiteral divisionHandler = "__ubsan_handle_divrem_overflow_abort";
inline constexpr llvm::StringLiteral nullHandler = "__ubsan_handle_type_mismatch_v1_abort";

/// Whether `value` loads an object's vtable pointer.
bool isVtableLoad(const llvm::Value& value);
/// Also true after inlining, but then too for a user's variable of the same name.
bool mayBeVtableLoad(const llvm::Value& value);

/// Whether `value` is the phi that picks the virtual or the direct target of a pointer to a member function.
bool isMemberFunctionChoice(const llvm::Value& value);

/// Whether `value` subtracts two C++ pointers, and not two integers that were cast from pointers.
bool isPointerSubtraction(const llvm::Value& value);

bool isStringLiteral(const llvm::GlobalVariable& variable);

/// The name of the source variable or parameter that `local` holds. Empty for a temporary.
llvm::StringRef variableName(const llvm::AllocaInst& local);

/// The name of the data member that `address` points to. Empty if it is no member's address.
llvm::StringRef memberName(const llvm::Value& address);

/// Whether Clang or LLVM made up `name`, such as "conv21" or "indvars.iv", so that it means nothing to the user.
bool isTemporaryName(llvm::StringRef name);

/// What the type-based alias metadata (TBAA) of a load or store says is accessed. `Unknown` may be any bytes.
enum class AccessedType : std::uint8_t { Unknown, Number, Pointer };
AccessedType accessedType(const llvm::Instruction& access);
/// If the alias tag `tag` stands for any type, the tag of any pointer. Otherwise itself.
llvm::MDNode* asPointerTag(llvm::MDNode& tag);

struct AccessedMember {
  llvm::StringRef mangledClass;  ///< As in `format::Type::key`.
  std::uint64_t offset;
};

/// The member that a load or store accesses, if its alias metadata names one.
std::optional<AccessedMember> accessedMember(const llvm::Instruction& access);

}  // namespace rhizome::translator::clang_names
