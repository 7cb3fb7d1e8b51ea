// How the stages of the translator leave notes for one another in LLVM IR.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSet.h>

#include <optional>
#include <string>

namespace llvm {
class DILocation;
class Function;
class GlobalObject;
class GlobalVariable;
class Module;
}  // namespace llvm

namespace rhizome::translator {

// From the front end.

/// Function attribute: defined in a system header, in Rhizome's headers or in the device library. Faults in such a
/// function are reported at the line of the user's call.
inline constexpr llvm::StringLiteral libraryAttribute = "rhizome-library";
/// Metadata `!{!"symbol"}` on a variable, vtable, type_info or function: the name by which the glue reaches the
/// host's copy.
inline constexpr llvm::StringLiteral hostSymbolMetadata = "rhizome.host";
/// Metadata `!{!"key"}` on a variable, and on the type_info of a thrown type: the `format::Type::key` of its type.
inline constexpr llvm::StringLiteral typeKeyMetadata = "rhizome.type";
/// The address of a tracked data member passes through this intrinsic, with the prefix and the member's label as its
/// text. A label is "KEY:INDEX": the key of the class, and an index into its `format::Type::fields`.
inline constexpr llvm::StringLiteral fieldMarkFunction = "llvm.ptr.annotation.p0.p0";
inline constexpr llvm::StringLiteral fieldMarkPrefix = "rhizome.field:";
/// Metadata `!{!"label", ...}` on a function: the members that it uses without a mark, as in a copy of a whole object.
inline constexpr llvm::StringLiteral usedFieldsMetadata = "rhizome.uses";
/// Metadata `!{!"key", ...}` on a function: the classes without a vtable that it casts to a derived class.
inline constexpr llvm::StringLiteral downcastsMetadata = "rhizome.downcasts";
/// The same for the types to which it indexes, subtracts or casts pointers.
inline constexpr llvm::StringLiteral indexedTypesMetadata = "rhizome.indexed";
/// For the types to which it may take a raw pointer out of a view, as `span.data()` and `&span[0]` do.
inline constexpr llvm::StringLiteral exposedTypesMetadata = "rhizome.exposed";
/// For the types to which it may read a pointer member without a mark.
inline constexpr llvm::StringLiteral untracedTypesMetadata = "rhizome.untraced";
/// Metadata `!{!"key key", ...}` on a function: it makes a pointer to the second type from one to the first.
inline constexpr llvm::StringLiteral conversionsMetadata = "rhizome.conversions";
/// Metadata `!{!"KEY FUNCTOR"}` on a member of a tree or hash table: the keys of those two types.
inline constexpr llvm::StringLiteral keySearchMetadata = "rhizome.search";
/// Function attribute: it may write through a pointer to const.
inline constexpr llvm::StringLiteral writesConstAttribute = "rhizome-writes-const";
/// Metadata `!{!"text", ...}` on a function: warnings to print if a kernel reaches it.
inline constexpr llvm::StringLiteral warningsMetadata = "rhizome.warnings";
/// Variable attribute: declared `RHIZOME_SHARED`.
inline constexpr llvm::StringLiteral sharedAttribute = "rhizome-shared";
/// Starts the name of the variable that says whether a static has been initialised.
inline constexpr llvm::StringLiteral guardPrefix = "_ZGV";

// Between passes.

/// See "translator/passes/fault_sites.hpp".
inline constexpr llvm::StringLiteral faultName = "rhizome.fault";
inline constexpr llvm::StringLiteral barrierName = "cl.barrier";
/// Function attribute: a switch over the functions that an indirect call may mean.
inline constexpr llvm::StringLiteral dispatcherAttribute = "rhizome-dispatcher";
/// Metadata on a check in a loop that runs only once an item is known to fail. The copy of the loop that runs otherwise
/// has the check before it, or makes it without a branch.
inline constexpr llvm::StringLiteral liftedCheckMetadata = "rhizome.lifted";
inline constexpr llvm::StringLiteral deferredCheckMetadata = "rhizome.deferred";

// For the emitter.

/// A declaration `cl.NAME` or `cl.NAME.OVERLOAD` is the OpenCL built-in NAME.
inline constexpr llvm::StringLiteral builtinPrefix = "cl.";
/// A declaration `arg.NAME`, without parameters, yields the kernel argument NAME in whichever function calls it.
inline constexpr llvm::StringLiteral argumentPrefix = "arg.";
/// The kernel argument `arg.input.N.NAME` is `format::Effects::inputs[N]`.
inline constexpr llvm::StringLiteral inputPrefix = "arg.input.";
/// Metadata `!{!"file", ...}` named on the module: the files that hold the user's own functions.
inline constexpr llvm::StringLiteral userFilesMetadata = "rhizome.files";

/// Follows the name of a value that the user held in a variable. LLVM may append a number to it.
inline constexpr llvm::StringLiteral variableSuffix = ".var";

/// A pointer in the heap space is a 64-bit offset into the launch's buffer; the others are OpenCL's own pointers.
enum AddressSpace : unsigned { heapSpace = 0, groupSpace = 3, privateSpace = 5 };

bool isLibrary(const llvm::Function& function);

/// Which input a declaration reads, if any.
std::optional<std::uint32_t> inputIndex(const llvm::Function& reader);

/// Whether `variable` takes its value from the host at each launch, rather than from its initializer.
bool travels(const llvm::GlobalVariable& variable);

/// The string that metadata `kind` holds on `object`; empty if there is none.
llvm::StringRef noteOf(const llvm::GlobalObject& object, llvm::StringRef kind);
void setNote(llvm::GlobalObject& object, llvm::StringRef kind, llvm::StringRef text);

/// The same for a list of strings.
llvm::SmallVector<llvm::StringRef> notesOf(const llvm::GlobalObject& object, llvm::StringRef kind);
void setNotes(llvm::GlobalObject& object, llvm::StringRef kind, llvm::ArrayRef<std::string> texts);

/// Leaves `variable` without a definition or a host copy, so that a kernel that uses it is refused.
void withhold(llvm::GlobalVariable& variable);

/// The files that `userFilesMetadata` lists.
llvm::StringSet<> userFilesOf(const llvm::Module& module);

/// The first of `location`, and of the calls that it was inlined at, that lies in one of `files`; null if none does.
const llvm::DILocation* innermostIn(const llvm::StringSet<>& files, const llvm::DILocation* location);

/// "file:line:column".
std::string positionText(const llvm::DILocation* location);

/// The function's qualified name as its author wrote it, without parameters.
std::string sourceName(const llvm::Function& function);

}  // namespace rhizome::translator
