// Derived copies: parts of an array, laid out again for a kernel, beside the original with the host's layout.
//
// A column has one value for each element of the array. It holds exactly the bytes that the kernel would have loaded
// from the original, so a launch may use it or not, and says which with the switches of "format/code.hpp".
#pragma once

#include <vector>

#include "format/bounds.hpp"
#include "format/code.hpp"
#include "format/types.hpp"

namespace rhizome::format {

/// Interleaved rows are stored in slices of so many: the first word of each row, then the second of each, and so on.
inline constexpr std::uint64_t rowsPerSlice = 32;

/// What a column holds. Kernels whose columns have equal sources share them.
struct ColumnSource {
  enum class Kind : std::uint8_t {
    Field,    ///< Copied as it is.
    Pointer,  ///< Computed from the index if the pointers are evenly spaced, or else copied as short offsets.
    Length,   ///< Of a row. A constant if all are equal, or else copied in the same way.
    Range,    ///< Not copied. Only its least and greatest values are found, to prove checks with.
    Rows,     ///< The rows that the pointers at `path` lead to, interleaved in words of `size` bytes.
  };

  Kind kind = Kind::Field;
  /// The first offset is into the element. Each later one is from the pointer that the one before leads to.
  std::vector<std::int64_t> path;
  std::uint32_t size = 0;
  bool mayCopy = true;  ///< False where neighbouring work-items do not read neighbouring elements.
  /// For `Length` and `Rows`: a row's size follows its pointer, and counts units of so many bytes. If this is 0, its
  /// end follows instead, and the length is in bytes. A string's row includes its terminator.
  std::uint32_t lengthUnit = 0;

  auto operator<=>(const ColumnSource&) const = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, path, size, mayCopy, lengthUnit);
  }
};

struct Column {
  /// What a launch tells the kernel and its proof, in as many inputs.
  enum Input : std::uint8_t {
    Address,  ///< Of the copy.
    Base,     ///< What an offset or a multiple of the step is added to.
    Step,     ///< From one value to the next; for rows, from one slice to the next.
    Least,
    Greatest,
    InputCount,
  };
  /// `IsByte` is set beside `IsCopied`, if the offsets fit in 8 bits.
  enum Switch : std::uint8_t { IsCopied, IsComputed, IsByte };

  ColumnSource source;
  /// Earlier columns of the array: the `Pointer` that leads to this one's values, and the `Length` of its rows.
  std::uint32_t pointer = none;
  std::uint32_t length = none;
  bool isWritten = false;
  std::uint32_t firstInput = 0;
  std::uint32_t firstSwitch = 0;  ///< All fields of an array have the same.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(source, pointer, length, isWritten, firstInput, firstSwitch);
  }
};

struct DerivedArray {
  // Inputs. A vector has an end, and the launch says in `count` how many elements it has. Any other array is the whole
  // segment that `pointer` leads into, and `count` says how many elements lie before that.
  std::uint32_t pointer = 0;
  std::uint32_t end = none;
  std::uint32_t count = 0;
  std::uint64_t stride = 0;
  /// Then the kernel accesses none of the array's bytes but those that its columns name.
  bool isWritten = false;
  std::vector<Column> columns;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(pointer, end, count, stride, isWritten, columns);
  }
};

/// The version of a kernel that can use derived copies. Its premise is `Premise::NoOverlap`.
struct DerivedVersion {
  Code code;
  std::vector<DerivedArray> arrays;
  Proof proof;
  std::uint32_t inputCount = 0;  ///< `Effects::inputs`, and after them those of the arrays and columns.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(code, arrays, proof, inputCount);
  }
};

}  // namespace rhizome::format
