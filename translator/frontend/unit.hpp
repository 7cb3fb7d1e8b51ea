// A unit is what one source file contributes to a program. It is kept in a section of the object file until the link.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/types.hpp"

namespace rhizome::translator {

/// An instance of `detail::typeRoot` or `detail::kernelRoot`.
struct UnitRoot {
  std::string symbol;  ///< Empty for a kernel that no launch names.
  format::TypeId type = format::none;
  std::string kernelName;  ///< The user's class; empty unless this is a kernel.
  std::string entry;       ///< The function in the IR that runs one work-item.
  /// Only a standard parallel algorithm uses it, which can run on the host instead. So its errors are warnings.
  bool isOptional = false;
  std::string refusal;  ///< Why an optional root cannot be used.

  /// Throws `error` as a `UserError`, unless the root is optional.
  void refuse(const std::string& error);

  template <class Archive>
  void serialize(Archive& archive) {
    archive(symbol, type, kernelName, entry, isOptional, refusal);
  }
};

/// A `format::Target`, in a file that has code for it.
struct UnitTarget {
  std::string key;  ///< Unique in the program. The manager and the invoker in the IR have it as `targetMetadata`.
  format::TypeId holder = format::none;
  format::TypeId type = format::none;
  bool isInline = false;
  std::string manager;  ///< The host's symbol; empty if it is not known.
  std::string invoker;  ///< Likewise, for the function that calls the target of a `std::function`.
  std::string refusal;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(key, holder, type, isInline, manager, invoker, refusal);
  }
};

/// A type whose layout differs between the compilers. That is an error only if the type may reach a device.
struct LayoutError {
  std::string key;
  std::string message;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(key, message);
  }
};

/// A `thread_local` variable, or the guard of one, in the host's object.
struct ThreadLocal {
  std::string symbol;
  std::uint64_t size = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(symbol, size);
  }
};

/// Ids of types and symbols are the unit's own.
struct Unit {
  std::vector<format::Type> types;
  std::vector<std::string> symbols;
  std::vector<UnitRoot> roots;
  std::vector<UnitTarget> targets;
  std::vector<format::TypeId> completions;  ///< Classes that it defines, and that other files may only declare.
  /// The types from here on are optional, unless an earlier one leads to them: only targets and completions need them.
  format::TypeId firstOptionalType = format::none;
  std::vector<LayoutError> layoutErrors;
  std::vector<std::string> paddedVariables;  ///< Linker names.
  std::vector<std::string> hostVtables;      ///< Of its types: those that the host compiler has defined.
  std::vector<ThreadLocal> threadLocals;
  bool unchecked = false;
  bool sanitize = false;
  bool fastMath = false;
  std::string bitcode;
  std::string hostBitcode;  ///< See "translator/host_abi/host_code.hpp".

  template <class Archive>
  void serialize(Archive& archive) {
    archive(types, symbols, roots, layoutErrors, paddedVariables, unchecked, fastMath, bitcode, hostBitcode);
    archive(threadLocals, sanitize, hostVtables);
    archive(targets, completions, firstOptionalType);
  }
};

inline constexpr std::string_view unitSectionName = ".rhizome";

std::string encodeUnit(const Unit& unit);

/// A section holds several units after a partial link. Throws `UserError`, naming `file`, if it cannot be read.
std::vector<Unit> decodeUnits(std::string_view section, const std::string& file);

}  // namespace rhizome::translator
