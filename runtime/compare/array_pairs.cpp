#include "runtime/compare/array_pairs.hpp"

#include <algorithm>

#include "runtime/traverse/array_regions.hpp"
#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime {
namespace {

/// The elements that an indexed pointer reaches and that no container names, by rising address.
std::vector<Region> elementsAround(const Layout& layout, std::uint32_t segment, const Region& pointer) {
  std::vector<Region> runs;
  if (segment == format::none) return runs;
  for (const std::uint32_t index : layout.regionsOf(segment)) {
    const Region& region = layout.regions()[index];
    const bool isArray =
        region.isIncludedByPointer || region.isSharedArray || region.form == format::BlockHeader::Form::Array;
    const bool isOfType = pointer.plan->size == 0 || region.plan == pointer.plan;
    if (isArray && isOfType && !region.isBookkeeping && region.count != 0) runs.push_back(region);
  }
  return runs;
}

std::uint64_t countOf(const std::vector<Region>& runs) {
  return (runs.back().end() - runs.front().address) / runs.front().plan->size;
}

bool endsWithTerminator(const Region& characters) {
  return characters.plan->type->name.find("char") != std::string::npos && characters.plan->isDense &&
         isZero(characters.end() - characters.plan->size, characters.plan->size);
}

}  // namespace

void ArrayPairs::findArrays() {
  if (actualLayout_) return;
  expectedLayout_.emplace(traverse(plans_, expected_.memory, expected_.roots).regions);
  actualLayout_.emplace(traverse(plans_, actual_.memory, actual_.roots).regions);
}

ArrayPair ArrayPairs::around(const Region& expected, const Region& actual) {
  findArrays();
  const std::uint32_t segment = expectedLayout_->find(expected.address);
  const std::uint64_t shift = actual.address - expected.address;
  if (!paired_.emplace(segment, expected.plan, shift).second) return {};
  const std::vector<Region> left = elementsAround(*expectedLayout_, segment, expected);
  if (left.empty()) return {};
  const std::vector<Region> right = elementsAround(*actualLayout_, actualLayout_->find(actual.address), actual);
  if (right.empty()) return {};

  ArrayPair arrays;
  for (auto one = left.begin(), other = right.begin(); one != left.end() && other != right.end();) {
    const Address start = std::max(one->address + shift, other->address);
    const Address end = std::min(one->end() + shift, other->end());
    if (start < end) {
      Region run = reachedByIndexing(expected, start - shift, *one->plan, (end - start) / one->plan->size);
      run.mayBeUninitialized = true;
      arrays.common.emplace_back(run, run).second.address = start;
    }
    ++(one->end() + shift == end ? one : other);
  }
  if (!endsWithTerminator((countOf(left) < countOf(right) ? left : right).back())) {
    arrays.expectedCount = countOf(left);
    arrays.actualCount = countOf(right);
  }
  return arrays;
}

}  // namespace rhizome::runtime
