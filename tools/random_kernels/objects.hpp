// The types that random kernels work on. A launch follows only the members that its kernel names, so one `Node` class
// serves as many different ones, and is compiled once.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace random_kernels {

/// An element that may be written through a const view.
struct Cell {
  std::uint32_t value;
  mutable std::uint32_t hits;
};

/// An element that must be relocated.
struct Link {
  std::uint64_t value;
  const std::uint32_t* target;
};

inline constexpr std::size_t memberArrayLength = 48;
inline constexpr std::size_t mostOperands = 4;

template <class T>
struct Node {
  Node();
  ~Node();

  T* pointer = nullptr;
  const T* constPointer = nullptr;
  void* untyped = nullptr;
  std::atomic<T*> atomic = nullptr;
  std::optional<std::reference_wrapper<T>> reference;
  T** table = nullptr;
  std::vector<T*> pointers;
  std::span<T> view;
  std::span<const T> constView;
  std::vector<std::span<T>> views;
  std::string_view letters;

  std::vector<T> values;
  std::vector<std::vector<T>> rows;
  std::unique_ptr<T[]> unique;
  std::shared_ptr<T[]> shared;
  std::string text;

  Node* next = nullptr;
  std::unique_ptr<Node> child;
  std::shared_ptr<Node> sharedChild;
  std::vector<Node> children;
  std::list<Node> listed;

  T array[memberArrayLength]{};  ///< Last, so that its end is also the node's.
};

/// The numbers with which a kernel finds the elements of one operand. They are data, so one kernel fits many graphs.
struct Indices {
  long first = 0;  ///< Item 0's first element, from where the operand points.
  long step = 1;
  long rounds = 1;
  std::size_t row = 0;  ///< In `table`, `pointers`, `views` or `rows`.
};

/// The base of every kernel.
template <class T>
struct KernelBase {
  KernelBase();
  ~KernelBase();

  Indices indices[mostOperands];
  bool never = false;                  ///< A condition that no compiler can decide.
  std::vector<std::uint64_t> results;  ///< For each item, a hash of what it has read.
  std::vector<T*> kept;                ///< For each item and operand, a pointer that the kernel may store.
  Node<T> root;
};

}  // namespace random_kernels
