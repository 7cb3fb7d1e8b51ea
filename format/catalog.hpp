// Everything that the translator tells the runtime about one executable or shared library.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/bounds.hpp"
#include "format/code.hpp"
#include "format/derived.hpp"
#include "format/effects.hpp"
#include "format/item_state.hpp"
#include "format/pointer_uses.hpp"
#include "format/targets.hpp"
#include "format/types.hpp"

namespace rhizome::format {

/// A variable or constant of the program. It has one device address, the same in every kernel.
struct Static {
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  /// The host's copy, if there is one: a pointer into it and a pointer into this are the same pointer.
  SymbolId symbol = none;
  /// Set for a variable, whose value travels like a field. Otherwise the device starts from `bytes`.
  TypeId type = none;
  std::string bytes;         ///< Ready for the device: pointers in them are device addresses.
  TypeId thrownType = none;  ///< For the type_info of a type that the user's code throws.
  bool isConstant = false;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, address, size, symbol, type, bytes, thrownType, isConstant);
  }
};

/// A function whose address the program takes. On a device a pointer to it holds `id`.
struct Function {
  SymbolId symbol = none;
  std::uint64_t id = 0;
  std::string name = {};  ///< For images: "ns::twice: int (int)". Empty if no file describes it.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(symbol, id, name);
  }
};

/// Why a work-item may fail.
struct Reason {
  enum class Kind : std::uint8_t {
    Fault,         ///< A `KernelFault`.
    StackFull,     ///< The launch is tried again with more room, like the next three.
    ItemHeapFull,  ///< The first value is a size that the item's memory would at least have needed.
    ArenaFull,     ///< The first value is a size that the common region would at least have needed.
    OutputFull,
    Exception,         ///< The first value is the address of the object, which follows a `ThrownHeader`.
    LibraryException,  ///< The host throws an `exceptionType`, one of `libraryExceptions`, with the message.
    OutOfRange,        ///< A pointer left a `GuardedRange`. The first value is an address in that range.
    HostOnly,          ///< A `KernelFault`, since an indirect call led to code that only the host can run.
    Stopped,           ///< A loop of `Code::stoppable` found the stop flag raised, or had used up its turns.
  };

  Kind kind = Kind::Fault;
  /// "{0}", "{1}" and "{2}" stand for `FaultRecord::values`, printed as signed numbers; "{0:u}" is unsigned, and
  /// "{0:s}" the C string at that device address. "{0:v}" names the value there, and "{0:b}" the block. "{0:l}" is
  /// the line of a position, and "{0:i}" the work-item with that linear id. No other brace is special.
  std::string message;
  std::string exceptionType;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, message, exceptionType);
  }
};

/// The exceptions that libstdc++'s own code throws, which a kernel without handlers leaves to the host to build.
inline constexpr std::array<std::string_view, 15> libraryExceptions{
    "std::logic_error",     "std::domain_error",      "std::invalid_argument",     "std::length_error",
    "std::out_of_range",    "std::runtime_error",     "std::range_error",          "std::overflow_error",
    "std::underflow_error", "std::bad_alloc",         "std::bad_array_new_length", "std::bad_cast",
    "std::bad_typeid",      "std::bad_function_call", "std::ios_failure"};

/// A line of the user's source.
struct Position {
  std::string file;
  std::uint32_t line = 0;
  std::string function = {};
  std::uint32_t caller = none;  ///< In a sanitized program: the position at which `function` was inlined.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(file, line, function, caller);
  }
};

/// How a kernel may use untyped storage, such as an array of bytes, for objects that hold pointers. Storage that is
/// provably a work-item's or a group's own does not count.
struct StorageUse {
  bool readsHostBytes = false;   ///< It may take the host's bytes for such an object.
  bool writesHostBytes = false;  ///< It may leave one in them.
  bool writesNewBytes = false;   ///< It may leave one in a block that it allocates.
  bool holdsFunctions = false;   ///< The pointers may be to functions.
  bool isUnaligned = false;      ///< It copies such objects as bytes, so they may lie at any address.
  bool isInWideNumbers = false;  ///< The storage may be an array of numbers wider than a byte.
  bool overlaysNumbers = false;  ///< It stores numbers through a pointer that was cast from one to such an object.
  Effects places;  ///< If they are known, they have a write to each piece of the host's storage that it uses.

  [[nodiscard]] bool usesHostBytes() const { return readsHostBytes || writesHostBytes; }
  [[nodiscard]] bool writes() const { return writesHostBytes || writesNewBytes; }

  /// Leaves the places as they are.
  void add(const StorageUse& more) {
    readsHostBytes |= more.readsHostBytes;
    writesHostBytes |= more.writesHostBytes;
    writesNewBytes |= more.writesNewBytes;
    holdsFunctions |= more.holdsFunctions;
    isUnaligned |= more.isUnaligned;
    isInWideNumbers |= more.isInWideNumbers;
    overlaysNumbers |= more.overlaysNumbers;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(readsHostBytes, writesHostBytes, writesNewBytes, holdsFunctions, isUnaligned, isInWideNumbers,
            overlaysNumbers, places);
  }
};

/// One kernel class, translated.
struct Program {
  std::string name;  ///< Of the class, for messages.
  /// Why an optional kernel cannot be used. The rest may then be empty.
  std::string refusal;
  /// The first is right for any launch. Each later one is faster, and assumes more than the one before.
  std::vector<Code> versions;
  /// The first version with a check on every pointer, for a launch with `GuardedRange`s. Absent if it indexes none.
  std::optional<Code> guarded;
  /// A launch may take it in place of any but the first version. Absent if no array would gain by a derived copy.
  std::optional<DerivedVersion> derived;
  Effects effects;
  Proof proof;
  bool fastMath = false;
  /// It has one version, which needs shadow memory ("format/shadow.hpp"). Either all programs of a catalog are, or
  /// none.
  bool isSanitized = false;
  bool allocates =
      false;  ///< Or frees, beyond item heaps. It needs an arena, and a `BlockHeader` before each of the host's blocks.
  bool prints = false;
  bool hasBarriers = false;
  bool marksAtomics = false;
  StorageUse storageUse;
  ItemStateUse itemState;
  /// The trees and hash tables that it searches with a comparator or a hash that may depend on addresses. Sorted.
  std::vector<TypeId> addressKeyedTypes;
  std::vector<std::uint32_t> statics;  ///< Indices into `Catalog::statics`.

  /// The members that the kernel's code names, leaving out plain data and the library's own. Sorted.
  std::vector<FieldId> usedFields;
  PointerUses pointers;
  bool readsVtables = false;          ///< Then every vtable that has a definition is among its statics.
  std::vector<TargetUse> targetUses;  ///< By rising target. Those that would be empty are left out.
  std::vector<TargetId> madeTargets;  ///< Those that it may make, whatever its objects hold. Sorted.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(refusal, isSanitized);
    archive(name, versions, effects, proof, fastMath, allocates, prints, hasBarriers, marksAtomics, statics, usedFields,
            pointers, guarded, derived, readsVtables, storageUse, addressKeyedTypes);
    archive(itemState);
    archive(targetUses, madeTargets);
  }
};

/// Ties the address of a `detail::typeRoot<T>` or `detail::kernelRoot<K>` to its tables.
struct Root {
  SymbolId symbol = none;
  TypeId type = none;
  std::uint32_t program = none;  ///< An index into `Catalog::programs`, for a kernel.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(symbol, type, program);
  }
};

/// Code that the translator has added for the host, and that uses something which the program may not define.
struct Dependency {
  SymbolId user = none;  ///< It counts as absent if the other is.
  SymbolId used = none;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(user, used);
  }
};

struct Catalog {
  std::vector<std::string> symbols;  ///< Linker names.
  std::vector<Type> types;
  std::vector<Root> roots;
  std::vector<Program> programs;
  std::vector<Static> statics;  ///< By rising address.
  std::vector<Function> functions;
  std::vector<Target> targets;
  std::vector<Reason> reasons;
  std::vector<Position> positions;
  std::vector<TypeId> addressKeyedTypes;  ///< As in `Program`, for all translated code, the host's included.
  /// The string literals with zeros inside, whose ends no search would find. Each has its terminator.
  std::vector<std::string> binaryLiterals;
  std::vector<Dependency> dependencies;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(symbols, types, roots, programs, statics, functions, reasons, positions, addressKeyedTypes, binaryLiterals);
    archive(targets, dependencies);
  }
};

/// What the glue object holds. A constructor of priority 101 passes it to `rhizomeAddGlue`, and the matching
/// destructor to `rhizomeRemoveGlue`.
struct Glue {
  const char* catalog;  ///< Encoded as in "format/encoding.hpp".
  std::uint64_t catalogSize;
  void* const* addresses;  ///< One for each symbol; null where the host has no such thing.
  /// Lists the calling thread's copies of the translated files' `thread_local` variables. Null if no kernel has any.
  ListArrays* listThreadLocals = nullptr;
};

}  // namespace rhizome::format
