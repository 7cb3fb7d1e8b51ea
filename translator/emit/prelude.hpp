// Spells types, and collects the pragmas, typedefs and macros that a program turns out to need.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <set>
#include <string>

#include "format/catalog.hpp"
#include "translator/emit/expression.hpp"

namespace llvm {
class Type;
}

namespace rhizome::translator {

/// Whether C sees values of `type` as integers; pointers into the heap are.
bool isIntegral(const llvm::Type* type);

/// The width of an integral type.
unsigned bitsOf(const llvm::Type* type);

/// The default signedness of `type`: `int` for 32 bits, and unsigned for all other widths.
Sign usualSign(const llvm::Type* type);

/// `ReadOnly` memory does not change during the launch, and is read through the `restrict` pointer `readOnly`.
enum class AccessMode : std::uint8_t { Usual, Volatile, ReadOnly };

class Prelude {
 public:
  format::Needs needs;
  bool asksForFence = false;  ///< It calls `hasDeviceFence()`.
  bool hasBodyFunction = false;

  /// Aggregates become structs with members `m0`, `m1`, and so on.
  std::string typeName(llvm::Type* type, Sign sign);
  std::string typeName(llvm::Type* type) { return typeName(type, usualSign(type)); }

  /// `address`, of address space `space`, as an OpenCL pointer to a scalar that may alias any other.
  Expression pointerTo(llvm::Type* type, Sign sign, AccessMode mode, unsigned space, Expression address);

  /// The name of a function that adds to a floating-point number in `space` atomically, and returns the old value.
  std::string atomicSum(llvm::Type* type, unsigned space);

  bool usesReadOnlyPointer() const { return usesReadOnlyPointer_; }

  std::string text(bool fastMath) const;

 private:
  std::string structName(llvm::Type* type);

  std::set<std::string> aliases_;
  std::set<unsigned> spaces_;
  bool usesReadOnlyPointer_ = false;
  llvm::DenseMap<llvm::Type*, std::string> structNames_;
  std::string structs_;
  std::set<std::string> functions_;
};

}  // namespace rhizome::translator
