// What a generated kernel asks of its graph. The names of the enumerators are also those in "vocabulary.py".
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "objects.hpp"

namespace random_kernels {

/// From a node to the next. `None` pads a path.
enum class Edge : std::uint8_t { None, Next, Child, SharedChild, Children, Listed };

/// Where a kernel finds an operand.
enum class Holder : std::uint8_t {
  // These own their array. Such operands come first.
  Values,
  Rows,
  Unique,
  Shared,
  Text,
  Array,
  GlobalArray,
  // Members of a node.
  Pointer,
  ConstPointer,
  Untyped,
  Atomic,
  Reference,
  Table,
  Pointers,
  View,
  ConstView,
  Views,
  Letters,
  // The kernel's own constructor sets these.
  KernelPointer,
  KernelReference,
  KernelView,
  GlobalPointer,
};

/// Which elements item `i` uses, from where its operand points.
enum class Access : std::uint8_t {
  Strided,     ///< `first + i + round * step`, anywhere in the array.
  InView,      ///< The same, within the view.
  ById,        ///< `i`
  Backward,    ///< `-1 - i`
  Single,      ///< `Operand::offset`. Only item 0 writes it.
  Terminated,  ///< All up to the next zero.
  Address,     ///< None. It points into the array of `Operand::partner`.
};

struct Operand {
  Holder holder;
  std::array<Edge, 3> path;
  Access access;
  bool isWritten;
  long offset;
  std::size_t partner;
};

template <class T>
struct Recipe {
  std::span<const Operand> operands;
  std::array<std::span<T>, 3> globals;  ///< Defined side by side. `GlobalArray` is the one with its operand's index.
  std::span<const T> constant;          ///< A table, or a literal without its terminator. It may be empty.
};

}  // namespace random_kernels
