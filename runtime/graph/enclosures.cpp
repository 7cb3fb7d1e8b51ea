#include "runtime/graph/enclosures.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "runtime/graph/survey.hpp"

namespace rhizome::graph {
namespace {

/// The outermost of some regions, by address.
class Outermost {
 public:
  /// Takes all regions, or only those of one type.
  explicit Outermost(std::span<const Region> regions, format::TypeId type = format::none) {
    std::vector<const Region*> sorted;
    for (const Region& region : regions)
      if (type == format::none || region.plan->typeId == type) sorted.push_back(&region);
    std::ranges::sort(sorted, {}, [](const Region* region) {
      return std::tuple(region->address, ~region->limit(), region->hold, region);
    });
    for (const Region* region : sorted)
      if (regions_.empty() || region->limit() > regions_.back()->limit()) regions_.push_back(region);
  }

  [[nodiscard]] const Region* holding(Address address) const {
    const auto after = std::ranges::upper_bound(regions_, address, {}, &Region::address);
    return after != regions_.begin() && address < after[-1]->limit() ? after[-1] : nullptr;
  }

 private:
  std::vector<const Region*> regions_;
};

class Encloser {
 public:
  Encloser(const Plans& plans, const Memory& memory, std::span<const Region> known)
      : plans_(plans), memory_(memory), known_(known), outermost_(known) {}

  /// For a pointer to a byte of some region.
  bool enclose(const Region& pointer) { return encloseAt(pointer, pointer.address, /*needsEvidence=*/false); }
  /// For a pointer just past one. That may as well be the start of an unknown neighbour, so it takes evidence.
  bool encloseEnd(const Region& pointer) { return encloseAt(pointer, pointer.address - 1, /*needsEvidence=*/true); }

  [[nodiscard]] std::vector<Region> takeAdditions() { return std::move(additions_); }

 private:
  bool encloseAt(const Region& pointer, Address byte, bool needsEvidence) {
    const Region* outer = outermost_.holding(byte);
    const bool isFixed = outer && !outer->isBorrowed();
    const bool isComplete = isFixed && (pointer.plan->isFlat() || outer->plan == pointer.plan);
    const Region* dormant = isComplete || plans_.isWhole() ? nullptr : dormantOfType(format::none).holding(byte);
    if (dormant && (!outer || dormant->size() > outer->size())) outer = dormant;
    // A lone pointee of the same type is one element of the very array whose length is in question.
    if (!outer || (outer->hold == Hold::Pointee && outer->size() <= pointer.plan->size)) return false;
    if (needsEvidence && !outer->isBlock() && !entered_.contains(outer)) return false;

    entered_.insert(outer);
    if (outer == dormant) awaken(*dormant, pointer);
    if (!isComplete && !pointer.plan->isFlat()) addElements(pointer, byte);
    return true;
  }

  /// The objects that the pointer steps through hold pointers themselves, and may lie in an untouched member.
  void addElements(const Region& pointer, Address byte) {
    if (plans_.isWhole()) return;
    if (const Region* array = dormantOfType(pointer.plan->typeId).holding(byte)) return awaken(*array, pointer);
    if (byte != pointer.address) return;
    additions_.push_back(pointer);
    additions_.back().hold = Hold::Pointee;
  }

  void awaken(const Region& dormant, const Region& pointer) {
    if (!awakened_.insert(&dormant).second) return;
    const Region adopted = plans_.adopt(dormant);
    additions_.push_back({.address = adopted.address,
                          .plan = adopted.plan,
                          .count = adopted.count,
                          .from = pointer.from,
                          .parent = pointer.parent,
                          .hold = Hold::View,
                          .isConst = dormant.isConst,
                          .isAwakened = true});
  }

  const Outermost& dormantOfType(format::TypeId type) {
    if (dormantByType_.empty()) dormant_ = surveyDormant(plans_, memory_, known_).regions;
    return dormantByType_.try_emplace(type, dormant_, type).first->second;
  }

  const Plans& plans_;
  const Memory& memory_;
  std::span<const Region> known_;
  Outermost outermost_;
  Regions dormant_;
  std::map<format::TypeId, Outermost> dormantByType_;
  std::set<const Region*> entered_;
  std::set<const Region*> awakened_;
  std::vector<Region> additions_;
};

}  // namespace

std::vector<Region> enclose(const Plans& plans, const Memory& memory, std::span<const Region> known,
                            std::vector<Region>& pointers) {
  Encloser encloser(plans, memory, known);
  std::erase_if(pointers, [&](const Region& pointer) { return encloser.enclose(pointer); });
  std::erase_if(pointers, [&](const Region& pointer) { return encloser.encloseEnd(pointer); });
  return encloser.takeAdditions();
}

}  // namespace rhizome::graph
