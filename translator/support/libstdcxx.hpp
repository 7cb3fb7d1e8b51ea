// All that the translator knows of libstdc++'s internals: assertion texts, mangled names and private members.
// Any release may change them, so tests/driver/foreign_names_test.cpp checks each against the installed headers.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>

namespace rhizome::translator::libstdcxx {

/// Whether a failed assertion calls `symbol`. Its arguments are the file, the line, the function and the condition.
bool isAssertionHandler(llvm::StringRef symbol);
inline constexpr unsigned assertionFunctionArgument = 2;
inline constexpr unsigned assertionConditionArgument = 3;

/// What an assertion guards against.
enum class Assertion : std::uint8_t { BadIndex, NullPointer, EmptyContainer, EmptyOptional, Other };
Assertion classifyAssertion(llvm::StringRef function, llvm::StringRef condition);

/// N, if `symbol` is `std::bitset<N>::operator[]`, which has no assertion.
std::optional<std::uint64_t> bitsetSubscriptSize(llvm::StringRef symbol);

/// Whether `symbol` is `std::vector<bool>::operator[]`, which has none either.
bool isBitVectorSubscript(llvm::StringRef symbol);

/// Whether `symbol` is the `operator*` or `operator->` of an iterator of a map or set; or of a `std::list`.
bool dereferencesTreeIterator(llvm::StringRef symbol);
bool dereferencesListIterator(llvm::StringRef symbol);

/// Whether `symbol` is a method of `std::basic_string`, and which of that class's members holds a short text.
bool isStringMethod(llvm::StringRef symbol);
inline constexpr unsigned shortTextMember = 2;

/// A function through which the headers throw, such as `std::__throw_length_error(const char*)`.
struct ThrowHelper {
  std::string exceptionType;
  bool takesMessage = false;
  bool isFormatted = false;  ///< The message is a `printf` pattern, and its values follow.
};
std::optional<ThrowHelper> parseThrowHelper(llvm::StringRef symbol);

/// Whether `symbol` calls, copies or destroys the contents of a `std::function` or `std::any`.
bool isTypeErasureHelper(llvm::StringRef symbol);

/// The class templates whose instances have the functions for one type of target ("format/targets.hpp").
enum class Handler : std::uint8_t { None, Function, InlineAny, HeapAny };
Handler handlerNamed(llvm::StringRef identifier);
/// Whether `symbol` is the manager of any handler, and whether of a `Handler::Function`.
bool isManager(llvm::StringRef symbol);
bool isFunctionManager(llvm::StringRef symbol);
/// The one of `symbols` that is the invoker of the same handler as `manager`; empty if there is none.
std::string invokerAmong(const std::set<std::string>& symbols, llvm::StringRef manager);
/// In the base of a `Handler::Function`: an alias of `true_type` if the target is inline, and a constant that says so.
inline constexpr llvm::StringLiteral inlineTargetAlias = "_Local_storage";
inline constexpr llvm::StringLiteral inlineTargetConstant = "__stored_locally";
/// A small target is inline if this trait holds for it.
inline constexpr llvm::StringLiteral inlineTargetTrait = "__is_location_invariant";
/// Whether `symbol` is a method of `std::function` that is not const.
bool mayMoveTarget(llvm::StringRef symbol);
/// Whether `libraryName` is the result of `std::bind`, whose template arguments do not list what it holds.
bool isBindResult(llvm::StringRef libraryName);
/// Whether it is a control block of a `shared_ptr`, and whether one with a deleter.
/// The first template argument of the latter is the type of its pointer.
bool isControlBlock(llvm::StringRef libraryName);
bool isControlBlockWithDeleter(llvm::StringRef libraryName);

/// The symbols of `std::to_string` and of the shortest `std::to_chars`, for the type mangled as 'f', 'd' or 'e'.
std::string toStringSymbol(char type);
std::string toCharsSymbol(char type);

/// Whether the function with this qualified name uses addresses only to allocate, or to move within one array.
bool ignoresAddresses(llvm::StringRef name);

/// Whether the methods of the class template `name` call a tree's comparator or a table's hash.
bool searchesKeys(llvm::StringRef name);
inline constexpr unsigned searchKeyArgument = 0;  ///< Among the template arguments of such a class.
inline constexpr unsigned searchFunctorArgument = 3;

/// Which template argument is the comparator or hash, if `libraryName` is the class behind a tree or a hash table.
std::optional<unsigned> keyFunctorArgument(llvm::StringRef libraryName);

/// `std::mt19937` or `std::mt19937_64`.
struct Twister {
  llvm::StringRef prefix;  ///< Of the symbols of its methods.
  unsigned wordBits;
  std::uint64_t bytes;

  std::string drawSymbol() const;
  /// Whether `symbol` is `seed`, `operator()`, or the method with which that renews the state.
  bool seedsOrDraws(llvm::StringRef symbol) const;
};
llvm::ArrayRef<Twister> twisters();

/// `std::cout`, `cerr` and `clog`; and glibc's objects behind `stdout` and `stderr`.
inline constexpr llvm::StringLiteral consoleSymbols[] = {"_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"};
inline constexpr llvm::StringLiteral fileSymbols[] = {"_IO_2_1_stdout_", "_IO_2_1_stderr_"};
/// `std::cin`; and the methods `tie` and `exceptions` of `std::ios`, which set what they name.
inline constexpr llvm::StringLiteral inputSymbol = "_ZSt3cin";
inline constexpr llvm::StringLiteral inputSetupSymbols[] = {
    "_ZNSt9basic_iosIcSt11char_traitsIcEE3tieEPSo",
    "_ZNSt9basic_iosIcSt11char_traitsIcEE10exceptionsESt12_Ios_Iostate"};
/// The method by which a stream turns an exception from its buffer into `badbit`.
inline constexpr llvm::StringLiteral streamHandlerSymbol =
    "_ZNSt9basic_iosIcSt11char_traitsIcEE11_M_setstateESt12_Ios_Iostate";
/// Whether `symbol` is the vtable of a stream, a stream buffer or `std::ios_base::failure`.
bool isStreamVtable(llvm::StringRef symbol);

/// The member alias by which an iterator of a list or a tree names its nodes, or pointers to them. Empty for any other
/// class.
llvm::StringRef nodeAliasOf(llvm::StringRef libraryName);

/// The position of the allocator among the template arguments of a container or a control block.
std::optional<unsigned> allocatorArgument(llvm::StringRef libraryName);

/// What generated code calls a private member: "_M_finish" gives "end". Empty for a mere wrapper.
llvm::StringRef readableMemberName(llvm::StringRef member);

/// The names of two neighbouring members: the pointer to a container's elements, and their end or their number.
struct HeaderMembers {
  llvm::StringRef pointer;
  llvm::StringRef next;
  bool isSize;
};
/// For a vector or a string, by its `format::Type::libraryName`.
std::optional<HeaderMembers> headerMembers(llvm::StringRef libraryName);

}  // namespace rhizome::translator::libstdcxx
