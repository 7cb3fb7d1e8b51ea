// A stable merge sort. It sorts *items* in working memory: copies of small plain keys, or else indices. The range
// changes only at the end, when all comparisons are done.
#pragma once

#include "rhizome/detail/algorithm/column.hpp"
#include "rhizome/detail/algorithm/merge_path.hpp"
#include "rhizome/detail/algorithm/tile.hpp"

namespace rhizome::detail {

template <class Index, class Items, class Less>
void insertionSort(const Items& items, Index first, Index end, Less& less) {
  for (Index next = first + 1; next < end; ++next) {
    const auto item = items(next);
    Index place = next;
    for (; place > first && less(item, items(place - 1)); --place) items(place) = items(place - 1);
    items(place) = item;
  }
}

/// A tile of items in shared memory. It has two sides, and a merge goes from one to the other.
template <class Item>
class MergeTile {
 public:
  static constexpr unsigned share = std::min<unsigned>(std::bit_floor(64 / sizeof(Item)), runLength);  ///< Of an item.
  static constexpr unsigned length = tileItems * share;

  Item& operator()(unsigned index) const { return items_(side_ + index); }

  template <class Source>
  void load(unsigned count, Source source) const {
    forEachStriped<length>(count, [&](unsigned index) { items_.put(side_ + index, source(index)); });
    barrier();
  }

  template <class Less>
  void sort(unsigned count, Less& less) {
    const unsigned first = itemInTile() * share;
    insertionSort(*this, first, std::min(first + share, count), less);
    barrier();
    for (unsigned width = share; width < count; width *= 2) merge(RunPair<unsigned>::around(first, width, count), less);
  }

  /// Each work-item passes the pair that its share lies in.
  template <class Less>
  void merge(RunPair<unsigned> pair, Less& less) {
    const SharedArray<unsigned, tileItems, MergeTile> lefts;
    const unsigned place = itemInTile() * share;
    const unsigned endPlace = std::min(place + share, pair.end);
    if (place < endPlace) lefts(itemInTile()) = pair.leftAt(place, *this, less);
    barrier();
    if (place < endPlace)
      pair.merge(place, endPlace, lefts(itemInTile()), endPlace == pair.end ? pair.middle : lefts(itemInTile() + 1),
                 *this, less, [&](unsigned index, Item item) { items_.put((side_ ^ length) + index, item); });
    barrier();
    side_ ^= length;
  }

 private:
  SharedArray<Item, 2 * length, MergeTile> items_;
  unsigned side_ = 0;
};

template <Form form, class Keys, class Values, class Less>
class MergeSort {
  enum class Kind : std::uint8_t { SortRuns, Search, Merge, Gather, MoveBack };
  using Key = typename Column<Keys>::Element;
  static constexpr bool sortsCopies = Plain<Key> && sizeof(Key) <= 16 && std::is_same_v<Values, NoValues>;
  using Item = std::conditional_t<sortsCopies, Key, std::size_t>;
  using Tile = MergeTile<Item>;
  using Pair = RunPair<std::size_t>;
  static constexpr std::size_t firstWidth = form == Form::Tiled ? Tile::length : runLength;

 public:
  MergeSort(Plan& plan, Keys keys, Values values, std::size_t length, Less less)
      : keys_(plan, std::move(keys), sortsCopies ? 0 : length),
        values_(plan, std::move(values), length),
        less_(std::move(less)),
        length_(length),
        pieceLength_(form == Form::Tiled ? firstWidth
                                         : std::bit_floor(std::max(length / plan.wantedItems, firstWidth))),
        items_(plan, 2 * length),
        lefts_(plan, partsIn(length, pieceLength_)) {
    const std::size_t pieces = partsIn(length, pieceLength_);
    plan.add(Kind::SortRuns, 0, pieces);
    unsigned pass = 0;
    for (; firstWidth << pass < length; ++pass) {
      if (form == Form::Tiled) plan.add(Kind::Search, pass, partsIn(pieces, tileItems));
      plan.add(Kind::Merge, pass, pieces);
    }
    if (!sortsCopies) plan.add(Kind::Gather, pass, pieces);
    plan.add(Kind::MoveBack, pass, pieces);
  }

  void operator()() {
    const auto [kind, pass] = Step<Kind>::current();
    const std::size_t first = currentPiece<form>() * pieceLength_;
    const std::size_t end = std::min(first + pieceLength_, length_);
    if (kind == Kind::SortRuns)
      sortRuns(first, end);
    else if (kind == Kind::Search)
      search(pass, globalId() * pieceLength_);
    else if (kind == Kind::Merge)
      merge(pass, first, end);
    else if (kind == Kind::Gather || kind == Kind::MoveBack)
      rearrange(kind, pass, first, end);
  }

 private:
  /// The half of the items that a pass reads. It writes the other.
  auto inputOf(unsigned pass) const {
    return [items = items_, start = pass % 2 * length_](std::size_t index) -> Item& { return items(start + index); };
  }
  void putOutput(unsigned pass, std::size_t index, Item item) const {
    items_.put((pass + 1) % 2 * length_ + index, item);
  }

  Item itemAt(std::size_t index) {
    if constexpr (sortsCopies)
      return keys_.elements(index);
    else
      return index;
  }

  auto order() {
    return [this](Item left, Item right) {
      if constexpr (sortsCopies)
        return static_cast<bool>(less_(left, right));
      else
        return static_cast<bool>(less_(keys_.elements(left), keys_.elements(right)));
    };
  }

  void sortRuns(std::size_t first, std::size_t end) {
    const auto less = order();
    if constexpr (form == Form::Tiled) {
      const auto count = static_cast<unsigned>(end - first);
      Tile tile;
      tile.load(count, [&](unsigned index) { return itemAt(first + index); });
      tile.sort(count, less);
      forEachStriped<Tile::length>(count, [&](unsigned index) { items_.put(first + index, tile(index)); });
    } else {
      for (; first < end; first += firstWidth) {
        const std::size_t runEnd = std::min(first + firstWidth, end);
        for (std::size_t index = first; index < runEnd; ++index) items_.put(index, itemAt(index));
        insertionSort(items_, first, runEnd, less);
      }
    }
  }

  /// One work-item for each tile, since a whole group would only wait for the search.
  void search(unsigned pass, std::size_t place) {
    const auto less = order();
    if (form == Form::Tiled && place < length_)
      lefts_.put(globalId(), Pair::around(place, firstWidth << pass, length_).leftAt(place, inputOf(pass), less));
  }

  void merge(unsigned pass, std::size_t place, std::size_t end)
    requires(form == Form::Serial)
  {
    const auto less = order();
    const auto items = inputOf(pass);
    while (place < end) {
      const Pair pair = Pair::around(place, firstWidth << pass, length_);
      const std::size_t endPlace = std::min(end, pair.end);
      pair.merge(place, endPlace, pair.leftAt(place, items, less), pair.leftAt(endPlace, items, less), items, less,
                 [&](std::size_t index, Item item) { putOutput(pass, index, item); });
      place = endPlace;
    }
  }

  void merge(unsigned pass, std::size_t place, std::size_t end)
    requires(form == Form::Tiled)
  {
    const auto less = order();
    const auto items = inputOf(pass);
    const Pair pair = Pair::around(place, firstWidth << pass, length_);
    const std::size_t left = lefts_(groupId());
    const std::size_t leftEnd = end == pair.end ? pair.middle : lefts_(groupId() + 1);
    checkMergePath(left, leftEnd, end - place);

    const auto count = static_cast<unsigned>(end - place);
    const auto fromLeft = static_cast<unsigned>(leftEnd - left);
    const std::size_t right = pair.rightAt(place, left) - fromLeft;
    Tile tile;
    tile.load(count, [&](unsigned index) { return items((index < fromLeft ? left : right) + index); });
    tile.merge({0, fromLeft, count}, less);
    forEachStriped<Tile::length>(count, [&](unsigned index) { putOutput(pass, place + index, tile(index)); });
  }

  void rearrange(Kind kind, unsigned passes, std::size_t first, std::size_t end) {
    const auto sorted = inputOf(passes);
    constexpr bool isTiled = form == Form::Tiled;
    for (std::size_t index = first + (isTiled ? itemInTile() : 0); index < end; index += isTiled ? tileItems : 1) {
      if constexpr (sortsCopies) {
        keys_.elements(index) = sorted(index);
      } else if (kind == Kind::Gather) {
        keys_.template move<Direction::ToSpare>(sorted(index), index);
        values_.template move<Direction::ToSpare>(sorted(index), index);
      } else {
        keys_.template move<Direction::Back>(index, index);
        values_.template move<Direction::Back>(index, index);
      }
    }
  }

  Column<Keys> keys_;
  Column<Values> values_;
  Less less_;
  std::size_t length_;
  std::size_t pieceLength_;
  WorkingArray<Item> items_;
  WorkingArray<std::size_t> lefts_;  ///< `RunPair::leftAt` for the start of each tile.
};

}  // namespace rhizome::detail
