// An algorithm is a kernel that is launched in steps. Its constructor lists the steps and reserves working memory in a
// `Plan`, and its call operator does one work-item's share of the current step.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <type_traits>

#include "rhizome/detail/steps.hpp"
#include "rhizome/device_info.hpp"

namespace rhizome::detail {

/// How a kernel divides its range. Both forms give the same result.
enum class Form : std::uint8_t {
  Serial,  ///< Each work-item loops over a piece of its own. It suits a CPU.
  Tiled,   ///< A work-group passes a tile at a time through shared memory, so that a GPU's accesses coalesce.
};

inline constexpr unsigned runLength = 16;  ///< A run is so many neighbouring elements.
inline constexpr unsigned tileItems = 256;
inline constexpr unsigned tileLength = tileItems * runLength;

/// A value that may be copied freely, and needs no destruction.
template <class T>
concept Plain =
    std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T> && std::is_copy_assignable_v<T>;

/// How many parts of `partLength` it takes to cover `length`.
template <class Index>
constexpr Index partsIn(Index length, std::type_identity_t<Index> partLength) {
  return (length + partLength - 1) / partLength;
}

/// What a step does, and for which level or pass.
template <class Kind>
struct Step {
  Kind kind;
  unsigned round = 0;

  /// After a failure, `kind` is none of the enumerators.
  static Step current() {
    const std::uint64_t code = currentStep();
    return {static_cast<Kind>(code & 0xFF), static_cast<unsigned>(code >> 8)};
  }
};

struct Plan : Steps {
  /// `hasTiles` says whether the kernel has a tiled form. `RHIZOME_ALGORITHMS` may override the choice.
  Plan(const DeviceInfo& device, bool hasTiles);

  /// A piece is one work-item's share, or in the tiled form one group's.
  template <class Kind>
  void add(Kind kind, unsigned round, std::size_t pieces) {
    list.push_back({static_cast<std::uint64_t>(kind) | std::uint64_t{round} << 8,
                    form == Form::Tiled ? pieces * tileItems : pieces});
  }

  Form form;
  std::optional<std::size_t> groupItems;
  std::size_t wantedItems;  ///< So many serial pieces keep the device busy.
};

/// The piece that the calling work-item works on.
template <Form form>
std::size_t currentPiece() {
  return form == Form::Tiled ? groupId() : globalId();
}

template <class T>
concept Number = std::is_arithmetic_v<T> && sizeof(T) <= 8;

/// How a kernel gives a value back to `variable` on the host.
template <class T>
class Returned {
 public:
  Returned(Plan& /*plan*/, T& variable) : result(std::addressof(variable)) {}

  /// What `variable` held at the start.
  T takeInitial() const { return std::move(*result); }
  T& operator*() const { return *result; }

 private:
  // The translator can prove of a pointer, but not of a reference here, that it is never indexed. Paths show its name.
  T* result;
};

template <Number T>
class Returned<T> {
 public:
  Returned(Plan& plan, T& variable) : initial_(variable) {
    plan.returned = std::as_writable_bytes(std::span(&variable, 1));
  }

  T takeInitial() const { return initial_; }
  T& operator*() const { return *static_cast<T*>(returnedNumber()); }

 private:
  T initial_;
};

/// An array in working memory. An element exists from `put` until `take`.
template <class T>
class WorkingArray {
  static_assert(alignof(T) <= Steps::alignment, "an algorithm cannot hold a type that is aligned to over 256 bytes");
  static constexpr bool isTrivial = std::is_trivially_destructible_v<T>;
  using Slot = std::conditional_t<isTrivial, T, std::optional<T>>;

 public:
  WorkingArray(Plan& plan, std::size_t length) : offset_(plan.workingBytes) {
    plan.workingBytes += partsIn(length * sizeof(Slot), Steps::alignment) * Steps::alignment;
    if constexpr (!isTrivial) plan.objects.push_back({offset_, length * sizeof(Slot), &destroy});
  }

  T& operator()(std::size_t index) const {
    if constexpr (isTrivial)
      return *slot(index);
    else
      return **slot(index);
  }

  template <class Value>
  void put(std::size_t index, Value&& value) const {
    if constexpr (isTrivial)
      std::construct_at(slot(index), std::forward<Value>(value));
    else
      std::construct_at(slot(index), std::in_place, std::forward<Value>(value));
  }

  T take(std::size_t index) const {
    T value = std::move((*this)(index));
    if constexpr (!isTrivial) slot(index)->reset();
    return value;
  }

 private:
  Slot* slot(std::size_t index) const { return static_cast<Slot*>(workingMemoryAt(offset_)) + index; }

  /// An `optional` that is all zeros is empty.
  static void destroy(void* start, std::size_t bytes) noexcept {
    std::destroy_n(static_cast<Slot*>(start), bytes / sizeof(Slot));
  }

  std::size_t offset_;
};

}  // namespace rhizome::detail
