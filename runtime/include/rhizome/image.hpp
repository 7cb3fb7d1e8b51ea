// Copies an object graph of any type into one flat buffer and out again, with no annotation and no device.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "rhizome/arrays.hpp"
#include "rhizome/detail/roots.hpp"

namespace rhizome {

/// A graph as position-independent bytes. It is valid for the same build of a program, and is no storage format.
class Image {
 public:
  /// Keeps a copy. The bytes are checked when they are deserialized.
  explicit Image(std::span<const std::byte> bytes) : bytes_(bytes.begin(), bytes.end()) {}
  explicit Image(std::vector<std::byte>&& bytes) noexcept : bytes_(std::move(bytes)) {}

  [[nodiscard]] std::span<const std::byte> bytes() const noexcept { return bytes_; }

 private:
  std::vector<std::byte> bytes_;
};

namespace detail {

class GraphOwner {
 public:
  virtual ~GraphOwner() = default;
  void* root = nullptr;
};

Image serialize(const Root& root, const void* object);
std::unique_ptr<GraphOwner> deserialize(const Root& root, const Image& image);

}  // namespace detail

/// Owns every object of a deserialized graph, those behind raw pointers included. Its containers and smart pointers
/// are real ones and may be changed. It frees them all without running a destructor of the user's.
template <class T>
class Graph {
 public:
  explicit Graph(std::unique_ptr<detail::GraphOwner> owner) noexcept : owner_(std::move(owner)) {}

  T& operator*() const noexcept { return *get(); }
  T* operator->() const noexcept { return get(); }
  /// Null once it has been moved from.
  T* get() const noexcept { return owner_ ? static_cast<T*>(owner_->root) : nullptr; }

 private:
  std::unique_ptr<detail::GraphOwner> owner_;
};

/// Equal graphs give equal bytes. Throws `GraphError` for a field that cannot be copied.
template <class T>
[[nodiscard]] Image serialize(const T& object) {
  return detail::serialize(detail::typeRoot<std::remove_cv_t<T>>, std::addressof(object));
}

/// A new, independent graph. Throws `GraphError` if the image is damaged, or is of another type or build.
template <class T>
[[nodiscard]] Graph<T> deserialize(const Image& image) {
  return Graph<T>(detail::deserialize(detail::typeRoot<std::remove_cv_t<T>>, image));
}

}  // namespace rhizome
