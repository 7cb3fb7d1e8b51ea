// One array of a sequence, with the ways in which kernels may reach it.
#pragma once

#include <rhizome/mirror.hpp>
#include <span>

#include "supply.hpp"

namespace random_kernels {

/// What the host does to an array between launches. An index of `whole` means the vector itself.
class AnyCollection {
 public:
  static constexpr std::size_t whole = SIZE_MAX;

  virtual std::size_t size() const = 0;
  virtual std::uint64_t digest(std::size_t index) const = 0;
  virtual void replace(std::size_t index, Supply& supply) = 0;
  virtual void swap(std::size_t first, std::size_t second) = 0;
  virtual void push(rhizome::Mirror& mirror, std::size_t index) const = 0;
  virtual void pull(rhizome::Mirror& mirror, std::size_t index) const = 0;

 protected:
  ~AnyCollection() = default;
};

/// `Rules` names the type of the elements, and makes and digests them.
template <class Rules>
struct Collection final : AnyCollection {
  using Element = typename Rules::Element;

  /// There is an element for each work-item, and `margin` more at each end.
  Collection(Supply& supply, std::size_t margin) : all(supply.itemCount + 2 * margin), pointers(supply.itemCount) {
    for (Element& element : all) element = Rules::make(supply);
    view = {all.data() + margin, supply.itemCount};
    middle = &view[view.size() / 2];
    for (std::size_t index = 0; index < view.size(); ++index) pointers[index] = &view[index];
  }

  std::size_t size() const override { return all.size(); }
  std::uint64_t digest(std::size_t index) const override {
    std::uint64_t hash = 0;
    Rules::digest(hash, all[index]);
    return hash;
  }
  void replace(std::size_t index, Supply& supply) override { all[index] = Rules::make(supply); }
  void swap(std::size_t first, std::size_t second) override { std::swap(all[first], all[second]); }
  void push(rhizome::Mirror& mirror, std::size_t index) const override {
    index == whole ? mirror.push(all) : mirror.push(all[index]);
  }
  void pull(rhizome::Mirror& mirror, std::size_t index) const override {
    index == whole ? mirror.pull(all) : mirror.pull(all[index]);
  }

  std::vector<Element> all;
  std::span<Element> view;
  Element* middle;
  std::vector<Element*> pointers;
};

}  // namespace random_kernels
