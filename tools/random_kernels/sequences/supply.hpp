// The random values that fill the arrays of a sequence. The same seed gives equal, independent ones.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <typeindex>
#include <vector>

#include "../dice.hpp"
#include "helpers.hpp"

namespace random_kernels {

class Supply {
 public:
  explicit Supply(std::uint64_t seed);
  ~Supply();

  template <class T>
  T number() {
    return numberFrom<T>(dice.between(0, SIZE_MAX - 1));
  }

  /// Into the table, unless some are to be bad.
  template <class T>
  T index() {
    return static_cast<T>(anyIndex(std::numeric_limits<T>::max()));
  }

  template <class Row, class Make>
  Row row(Make make) {
    Row made(rowLength(), typename Row::value_type());
    for (auto& element : made) element = make();
    return made;
  }

  // These three may give null instead, and the last two an earlier object.
  template <class T>
  std::unique_ptr<T> unique(std::unique_ptr<T> object) {
    return givesNull() ? nullptr : std::move(object);
  }
  template <class T>
  std::shared_ptr<T> shared(std::unique_ptr<T> object) {
    return std::static_pointer_cast<T>(share(typeid(T), std::shared_ptr<T>(std::move(object))));
  }
  template <class T>
  const T* raw(std::unique_ptr<T> object) {
    return shared(std::move(object)).get();
  }

  /// Which of so many classes the next object has.
  std::size_t classOutOf(std::size_t count);
  std::string description() const;

  Dice dice;
  const std::size_t itemCount;
  const std::size_t tableSize;
  const bool hasBadIndices;

 private:
  enum class Rows : std::uint8_t { Equal, Jagged, Skewed, Empty };

  long anyIndex(std::uint64_t greatest);
  std::size_t rowLength();
  bool givesNull();
  std::shared_ptr<void> share(std::type_index type, std::shared_ptr<void> object);

  const Rows rows_;
  const std::size_t usualLength_;
  const bool hasNulls_;
  const bool hasRepeats_;
  const std::size_t firstClass_;
  const bool hasOneClass_;
  std::map<std::type_index, std::vector<std::shared_ptr<void>>> objects_;
};

}  // namespace random_kernels
