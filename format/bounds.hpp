// Formulas that bound a kernel's indices and addresses, which a launch works out from its range and the kernel's
// inputs. They say whether a check can fail, and which memory the launch is sure to overwrite.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "format/code.hpp"

namespace rhizome::format {

/// A set of integers of `bits` bits, which holds every value that some expression takes in the launch.
struct Bound {
  enum class Kind : std::uint8_t {
    // Of `value`: the number itself, an index into `Effects::inputs`, or a dimension.
    Constant,
    Input,
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    GroupSize,
    GroupCount,
    Any,
    // Of one operand, and of two. They wrap, as LLVM's operations do.
    Convert,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,  ///< Also `xor`.
    Either,
    // The first operand, narrowed to the values for which the comparison with the second can hold.
    Equal,
    Unequal,
    Below,
    AtMost,
    Above,
    AtLeast,
    /// The first operand, unless the second is empty.
    Given,
    /// A loop's variable. The operands are a guess at its values, its first value, and its next value if the guess
    /// holds.
    Induction,
    /// The first operand, narrowed to the values that a counter can take. The second is that counter, an `Induction`
    /// with one start value, and the third is its step.
    InStep,
  };

  Kind kind = Kind::Any;
  std::uint8_t bits = 64;
  bool isSigned = false;  ///< How it reads its operands, where that matters.
  std::uint64_t value = 0;
  std::vector<std::uint32_t> operands = {};  ///< Earlier bounds.

  auto operator<=>(const Bound&) const = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, bits, isSigned, value, operands);
  }
};

/// A store of every work-item, into memory that the kernel does not read.
struct Fill {
  std::uint32_t address = 0;  ///< A bound that is linear in the global ids.
  std::uint64_t size = 0;
  std::vector<std::uint32_t> detours;  ///< Bounds for the values that would make an item skip the store.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(address, size, detours);
  }
};

struct Proof {
  std::vector<Bound> bounds;
  std::vector<std::uint32_t> failures;  ///< The values that would fail the checks that `Premise::NoFailure` drops.
  std::vector<Switches> switches;       ///< By failure: those that may be set only if it is empty.
  std::vector<Fill> fills;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(bounds, failures, switches, fills);
  }
};

}  // namespace rhizome::format
