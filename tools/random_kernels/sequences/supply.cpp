#include "supply.hpp"

#include <array>

namespace random_kernels {
namespace {

std::size_t chooseItemCount(Dice& dice) {
  if (dice.oneIn(12)) return dice.between(8192, 8300);  // A launch specializes its kernel unasked.
  if (dice.oneIn(4)) return dice.between(1020, 1100);   // Packed rows.
  return dice.oneOf({1, 2, 32, 33, dice.between(3, 99), dice.between(3, 99), dice.between(100, 300)});
}

}  // namespace

Supply::Supply(std::uint64_t seed)
    : dice(seed),
      itemCount(chooseItemCount(dice)),
      tableSize(dice.oneOf({41, 100, 127, 128, 200, 256, 300})),
      hasBadIndices(dice.oneIn(7)),
      rows_(static_cast<Rows>(dice.oneOf({0, 0, 0, 1, 1, 1, 2, 3}))),
      usualLength_(dice.oneOf({1, 3, 8, 15, 16, dice.between(11, 40)})),
      hasNulls_(dice.oneIn(3)),
      hasRepeats_(dice.oneIn(2)),
      firstClass_(dice.between(0, 99)),
      hasOneClass_(dice.oneIn(3)) {}

Supply::~Supply() = default;

std::size_t Supply::classOutOf(std::size_t count) { return (hasOneClass_ ? firstClass_ : dice.between(0, 99)) % count; }

std::string Supply::description() const {
  constexpr std::array rows{"equal", "jagged", "skewed", "empty"};
  return std::to_string(itemCount) + " items, " + rows.at(static_cast<std::size_t>(rows_)) + " rows" +
         (hasNulls_ ? ", nulls" : "") + (hasBadIndices ? ", bad indices" : "");
}

long Supply::anyIndex(std::uint64_t greatest) {
  // About one in an array. Cut short, the last would pass for a good one.
  if (hasBadIndices && dice.oneIn(itemCount + 1))
    return static_cast<long>(dice.oneOf({tableSize, SIZE_MAX, greatest, std::size_t{1} << 32}));
  return static_cast<long>(dice.position(0, std::min(tableSize - 1, greatest)));
}

std::size_t Supply::rowLength() {
  switch (rows_) {
    case Rows::Equal: return usualLength_;
    case Rows::Jagged: return dice.between(0, usualLength_);
    case Rows::Skewed: return dice.oneIn(itemCount / 2 + 1) ? dice.between(40, 140) : dice.between(0, 1);
    case Rows::Empty: break;
  }
  return 0;
}

bool Supply::givesNull() { return hasNulls_ && dice.oneIn(itemCount / 3 + 2); }

std::shared_ptr<void> Supply::share(std::type_index type, std::shared_ptr<void> object) {
  if (givesNull()) return nullptr;
  std::vector<std::shared_ptr<void>>& earlier = objects_[type];
  earlier.push_back(std::move(object));
  return hasRepeats_ ? earlier[dice.position(0, earlier.size() - 1)] : earlier.back();
}

}  // namespace random_kernels
