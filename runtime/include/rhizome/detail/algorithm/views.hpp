// A *view* is how a kernel holds a range: `view(index)` is an element. It leads a launch to exactly those elements,
// whereas an iterator's pointer would bring its whole allocation. The algorithms check lengths once, on the host.
#pragma once

#include <deque>
#include <iterator>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

namespace rhizome::detail {

template <class T>
struct ArrayView {
  std::span<T> elements;

  T& operator()(std::size_t index) const { return elements.begin()[index]; }
};

template <class T>
struct DequeView {
  static constexpr std::size_t blockLength = std::__deque_buf_size(sizeof(T));

  std::vector<std::span<T>> blocks;  ///< The first and the last may be partial.

  T& operator()(std::size_t index) const {
    const std::size_t firstLength = blocks.begin()->size();
    if (index < firstLength) return blocks.begin()->begin()[index];
    return blocks.begin()[1 + (index - firstLength) / blockLength].begin()[(index - firstLength) % blockLength];
  }
};

template <class View>
struct ReverseView {
  View base;
  std::size_t length;

  decltype(auto) operator()(std::size_t index) const { return base(length - 1 - index); }
};

/// An iterator that is made from a number and gives references to that, as hand-written counting iterators may.
template <class Iterator>
concept CountingIterator = std::is_arithmetic_v<std::iter_value_t<Iterator>> &&
                           std::is_constructible_v<Iterator, std::iter_value_t<Iterator>> &&
                           std::is_lvalue_reference_v<decltype(*std::declval<Iterator&>())>;

/// For any other iterator, such as those of `views::iota`.
template <class Iterator>
struct IteratorView {
  Iterator first;

  decltype(auto) operator()(std::size_t index) const {
    const auto distance = static_cast<std::iter_difference_t<Iterator>>(index);
    if constexpr (CountingIterator<Iterator>)
      return std::iter_value_t<Iterator>(*(first + distance));  // The reference would end with the sum.
    else
      return *(first + distance);
  }
};

/// Such an iterator reads through its own pointers, which do not say how far it goes. So the view has its base too.
template <class Iterator, class View>
struct TransformView : IteratorView<Iterator> {
  View base;

  decltype(auto) operator()(std::size_t index) const {
    static_cast<void>(base(index));  // A launch sends only the members that its kernel names.
    return IteratorView<Iterator>::operator()(index);
  }
};

template <class Iterator>
inline constexpr bool isDequeIterator = false;
template <class T, class Reference, class Pointer>
inline constexpr bool isDequeIterator<std::_Deque_iterator<T, Reference, Pointer>> = true;

template <class Iterator>
inline constexpr bool isReverseIterator = false;
template <class Base>
inline constexpr bool isReverseIterator<std::reverse_iterator<Base>> = true;

/// Whether it is an iterator of a `transform_view`. Their class is private, so it is known by its constructor.
template <class Iterator>
concept TransformIterator = requires(const Iterator& iterator) { Iterator(nullptr, iterator.base()); };

template <class Iterator>
Iterator advanced(const Iterator& iterator, std::size_t distance) {
  return iterator + static_cast<std::iter_difference_t<Iterator>>(distance);
}

template <class Iterator>
auto viewOf(Iterator first, std::size_t length) {
  using Element = std::remove_reference_t<decltype(*first)>;
  if constexpr (std::contiguous_iterator<Iterator>) {
    return ArrayView<Element>{{std::to_address(first), length}};
  } else if constexpr (isDequeIterator<Iterator>) {
    DequeView<Element> view;
    while (length != 0) {
      const std::size_t count = std::min<std::size_t>(length, first._M_last - first._M_cur);
      view.blocks.emplace_back(first._M_cur, count);
      length -= count;
      if (length != 0) first = advanced(first, count);
    }
    return view;
  } else if constexpr (isReverseIterator<Iterator>) {
    auto base = viewOf(advanced(first, length).base(), length);
    return ReverseView<decltype(base)>{std::move(base), length};
  } else if constexpr (TransformIterator<Iterator>) {
    auto base = viewOf(first.base(), length);
    return TransformView<Iterator, decltype(base)>{{first}, std::move(base)};
  } else {
    return IteratorView<Iterator>{first};
  }
}

/// The end of a range as an iterator, which a sentinel is not.
template <class Elements, class Iterator>
Iterator endOf(Elements& range, const Iterator& first) {
  static_assert(!std::same_as<std::ranges::sentinel_t<Elements>, std::unreachable_sentinel_t>,
                "Rhizome's algorithms need a range that ends");
  return std::ranges::next(first, std::ranges::end(range));
}

}  // namespace rhizome::detail
