// Copies an object graph of any type into one flat buffer and out again, with no annotation and no device.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "rhizome/arrays.hpp"
#include "rhizome/detail/loading.hpp"
#include "rhizome/detail/roots.hpp"

namespace rhizome {

/// A graph as bytes that describe themselves. They open in any later build of any program with types of those names.
class Image {
 public:
  /// Keeps a copy. The bytes are checked when they are deserialized.
  explicit Image(std::span<const std::byte> bytes) : Image(std::vector(bytes.begin(), bytes.end())) {}
  explicit Image(std::vector<std::byte>&& bytes) noexcept : vector_(std::move(bytes)) {}
  /// Shares `size` bytes, which must not change.
  Image(std::shared_ptr<const std::byte[]> bytes, std::size_t size) noexcept : shared_(std::move(bytes)), size_(size) {}

  [[nodiscard]] std::span<const std::byte> bytes() const noexcept {
    return shared_ ? std::span(shared_.get(), size_) : std::span(vector_);
  }

  /// If it is killed or fails, the old file stays whole. Throws `GraphError`.
  void save(const std::filesystem::path& path) const;
  /// Throws `GraphError` if the file cannot be read, is no image, is damaged, or has a format of an unknown version.
  [[nodiscard]] static Image load(const std::filesystem::path& path);

 private:
  std::vector<std::byte> vector_;
  std::shared_ptr<const std::byte[]> shared_;
  std::size_t size_ = 0;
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
/// are real ones and may be changed. It runs the destructors of the objects that were added to it, and frees the
/// others without.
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

/// A new, independent graph. Throws `GraphError` if the image is damaged, or its types cannot be converted to `T`'s.
template <class T>
[[nodiscard]] Graph<T> deserialize(const Image& image) {
  static_cast<void>(&detail::typeRoot<detail::Loaded<std::remove_cv_t<T>>>);
  return Graph<T>(detail::deserialize(detail::typeRoot<std::remove_cv_t<T>>, image));
}

}  // namespace rhizome
