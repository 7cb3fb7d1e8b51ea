// The attributes, metadata and reserved names through which one stage of the translator informs a later one.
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
/// Metadata `!{!"symbol"}` on a variable, vtable, type_info or function: the linker name of the host's copy.
inline constexpr llvm::StringLiteral hostSymbolMetadata = "rhizome.host";
/// Metadata `!{!"name"}` on a function whose address is taken: its `format::Function::name`. The link removes it.
inline constexpr llvm::StringLiteral lastingNameMetadata = "rhizome.name";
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
/// The same form, for each type T such that the function indexes, subtracts or casts a `T*`.
inline constexpr llvm::StringLiteral indexedTypesMetadata = "rhizome.indexed";
/// For each T such that it may take a `T*` out of a view, as `span.data()` and `&span[0]` do.
inline constexpr llvm::StringLiteral exposedTypesMetadata = "rhizome.exposed";
/// For each T such that it may read a member of type `T*` without a field mark.
inline constexpr llvm::StringLiteral untracedTypesMetadata = "rhizome.untraced";
/// Metadata `!{!"key key", ...}` on a function: it makes a pointer to the second type from one to the first.
inline constexpr llvm::StringLiteral conversionsMetadata = "rhizome.conversions";
/// Metadata `!{!"KEY FUNCTOR"}` on a method of a tree or hash table: the type keys of its key type, and of its
/// comparator or hash.
inline constexpr llvm::StringLiteral keySearchMetadata = "rhizome.search";
/// Metadata `!{!"key"}` on the manager and the invoker of a target ("format/targets.hpp"): its `UnitTarget::key`. The
/// link replaces that with its `format::TargetId`.
inline constexpr llvm::StringLiteral targetMetadata = "rhizome.target";
/// Metadata `!{!"id", ...}` on a function, from the link: the targets whose managers' addresses it takes.
inline constexpr llvm::StringLiteral madeTargetsMetadata = "rhizome.makes";
/// Function attribute: it may write through a pointer to const.
inline constexpr llvm::StringLiteral writesConstAttribute = "rhizome-writes-const";
/// Metadata `!{!"text", ...}` on a function: warnings to print if a kernel reaches it.
inline constexpr llvm::StringLiteral warningsMetadata = "rhizome.warnings";
/// Variable attribute: declared `RHIZOME_SHARED`.
inline constexpr llvm::StringLiteral sharedAttribute = "rhizome-shared";
/// Starts the name of the variable that says whether a static has been initialised.
inline constexpr llvm::StringLiteral guardPrefix = "_ZGV";
/// Starts the name of the function that constructs a `thread_local` variable outside any function.
inline constexpr llvm::StringLiteral threadLocalInitializerPrefix = "_ZTH";

// Between passes.

inline constexpr llvm::StringLiteral sanitizeFlag = "rhizome.sanitize";
/// See "translator/support/fault_sites.hpp".
inline constexpr llvm::StringLiteral faultName = "rhizome.fault";
/// In the device library, it yields the position of the user's call.
inline constexpr llvm::StringLiteral callPositionName = "rhizome.callPosition";
inline constexpr llvm::StringLiteral barrierName = "cl.barrier";
/// Function attribute: a switch over the functions that an indirect call may mean.
inline constexpr llvm::StringLiteral dispatcherAttribute = "rhizome-dispatcher";
/// Metadata on a check in the slow copy of a loop, which only failing work-items run. The fast copy makes the check
/// before the loop (hoisted), or without a branch (deferred).
inline constexpr llvm::StringLiteral hoistedCheckMetadata = "rhizome.hoisted";
inline constexpr llvm::StringLiteral deferredCheckMetadata = "rhizome.deferred";

// For the emitter.

/// A declaration `cl.NAME` or `cl.NAME.OVERLOAD` is the OpenCL built-in NAME.
inline constexpr llvm::StringLiteral builtinPrefix = "cl.";
/// A declaration `arg.NAME`, without parameters, yields the kernel argument NAME in whichever function calls it.
inline constexpr llvm::StringLiteral argumentPrefix = "arg.";
/// The kernel argument `arg.input.N.NAME` is `format::Effects::inputs[N]`.
inline constexpr llvm::StringLiteral inputPrefix = "arg.input.";
/// `arg.switch.N.NAME` is read like an argument, but is bit N of `format::Switches`.
inline constexpr llvm::StringLiteral switchPrefix = "arg.switch.";
/// Metadata `!{!"file", ...}` named on the module: the files that hold the user's own functions.
inline constexpr llvm::StringLiteral userFilesMetadata = "rhizome.files";

/// Follows the name of a value that the user held in a variable. LLVM may append a number to it.
inline constexpr llvm::StringLiteral variableSuffix = ".var";
/// The same for a value that was loaded from one of the user's data members.
inline constexpr llvm::StringLiteral memberSuffix = ".member";
/// The same for one loaded from a library class's private member, whose name says little without the object's.
inline constexpr llvm::StringLiteral partSuffix = ".private";
/// Metadata `!{!"Body_mass", i64 OFFSET, ...}` on a load or store: names for the field that it accesses, each with the
/// field's byte offset in one of the enclosing classes. The outermost class comes first.
inline constexpr llvm::StringLiteral fieldOffsetsMetadata = "rhizome.offsets";
/// Function attribute: the kernel function of a module that holds one kernel.
inline constexpr llvm::StringLiteral kernelAttribute = "rhizome-kernel";
/// Function attribute: all of a large kernel's code. PoCL must not inline it, and other drivers must.
inline constexpr llvm::StringLiteral kernelBodyAttribute = "rhizome-kernel-body";

/// A pointer in the heap space is a 64-bit offset into the launch's buffer; the others are OpenCL's own pointers.
enum AddressSpace : unsigned { heapSpace = 0, globalSpace = 1, groupSpace = 3, privateSpace = 5 };

/// The mark is a module flag, which each kernel's module inherits.
void markSanitized(llvm::Module& module);
bool isSanitized(const llvm::Module& module);

bool isLibrary(const llvm::Function& function);

/// The function with `kernelAttribute`; null if there is none.
llvm::Function* findKernel(llvm::Module& module);

/// N, if `reader` is the declaration `arg.input.N.NAME`.
std::optional<std::uint32_t> inputIndex(const llvm::Function& reader);
/// The same for `arg.switch.N.NAME`.
std::optional<std::uint32_t> switchIndex(const llvm::Function& reader);

/// Whether `variable` takes its value from the host at each launch, rather than from its initializer.
bool isCopiedFromHost(const llvm::GlobalVariable& variable);

/// The string that metadata `kind` holds on `object`; empty if there is none.
llvm::StringRef metadataString(const llvm::GlobalObject& object, llvm::StringRef kind);
void setMetadataString(llvm::GlobalObject& object, llvm::StringRef kind, llvm::StringRef text);

/// The same for a list of strings.
llvm::SmallVector<llvm::StringRef> metadataStrings(const llvm::GlobalObject& object, llvm::StringRef kind);
void setMetadataStrings(llvm::GlobalObject& object, llvm::StringRef kind, llvm::ArrayRef<std::string> texts);

/// Leaves `variable` without a definition or a host copy, so that a kernel that uses it is refused.
void makeUndefined(llvm::GlobalVariable& variable);

/// Appends `text` to the list of strings that the module's metadata `name` holds.
void appendModuleString(llvm::Module& module, llvm::StringRef name, llvm::StringRef text);

/// The files that `userFilesMetadata` lists.
llvm::StringSet<> userFilesOf(const llvm::Module& module);

/// The first of `location`, and of the calls that it was inlined at, that lies in one of `files`; null if none does.
const llvm::DILocation* innermostIn(const llvm::StringSet<>& files, const llvm::DILocation* location);

/// Joins two parts of an identifier: "rows" and "end" give "rowsEnd". Either may be empty.
std::string camelCase(llvm::StringRef first, llvm::StringRef second);

/// "file:line:column".
std::string positionText(const llvm::DILocation* location);

/// The function's qualified name as its author wrote it, without parameters.
std::string sourceName(const llvm::Function& function);

}  // namespace rhizome::translator
