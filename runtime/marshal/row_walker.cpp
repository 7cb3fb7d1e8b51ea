#include "runtime/marshal/row_walker.hpp"

#include <ranges>

#include "runtime/marshal/row_rules.hpp"
#include "runtime/traverse/traversal.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime {
namespace {

template <class T>
void addOnce(std::vector<T>& list, T value) {
  constexpr std::size_t searched = 8;
  if (std::find(list.end() - std::min(list.size(), searched), list.end(), value) == list.end()) list.push_back(value);
}

}  // namespace

void RowListing::Walker::addSlice(PackedRows::Slice& slice) {
  const Plan& plan = *listing_.packed.holder_.plan;
  slice_ = &slice;
  outer_ = slice.elements;
  scan(plan, slice.elements);
  slice_ = nullptr;
  reverseFrom(0, 0);
}

void RowListing::Walker::add(Region block, Address owner) {
  block.from = owner;
  visitOwned(block);
  run(UINT64_MAX);
}

void RowListing::Walker::run(std::uint64_t most) {
  while (!task_.isDone()) {
    const bool mayStop = task_.owned.empty() || (task_.owned.back().isBlock() && !listing_.packed.facts_.isSimple);
    if (count_ >= most && mayStop) return;
    if (!task_.owned.empty()) {
      Region next = task_.owned.back();
      task_.owned.pop_back();
      visitOwned(next);
    } else {
      const Target next = task_.borrowed.back();
      task_.borrowed.pop_back();
      visitBorrowed(next);
    }
  }
}

void RowListing::Walker::visitOwned(Region& reached) {
  if (reached.ownership == Ownership::Inline) {
    // The elements of a deque follow their chunk.
    if (!outer_.contains(reached.bytes())) giveUp();
    append(reached);
    return enter(reached);
  }
  if (reached.isPolymorphic()) complete(reached);
  if (!addBlock(reached, reached.from)) giveUp();
}

void RowListing::Walker::visitBorrowed(Target target) {
  Region object{.address = target.address,
                .plan = &plans_.withId(target.planId),
                .count = target.count,
                .ownership = target.ownership,
                .isConst = target.isConst};
  const bool isShared = target.ownership == Ownership::Shared;
  // Plain data may lie in a row that is yet to be listed.
  if (object.plan->isFlat() && !listing_.takesFlatTargets_) return task_.waiting.push_back(target);
  if (!isShared) refuseEnd(object);
  if (object.isPolymorphic()) complete(object);
  if (const RowList::Entry entry = listing_.list_.find(object.address)) {
    if (entry.row->host == object.address && entry.row->planId == object.plan->id && entry.row->used >= object.size())
      return;
    if (entry.batch->number >= listing_.earlierBatches_) return task_.waiting.push_back(target);
    if (!listing_.isInRow(object, entry)) giveUp();
  } else if (!isInHolder(object) && !isInRest(object) && !isInOtherRows(object)) {
    if (target.ownership == Ownership::View) giveUp();
    if (!addBlock(object, 0)) task_.waiting.push_back(target);
    (isShared ? task_.facts.hasControlBlocks : task_.facts.hasUnownedRows) = true;
  }
}

void RowListing::Walker::refuseEnd(const Region& target) const {
  for (const RowListing& listing : listing_.all_)
    if (listing.followsArrayRow(target)) giveUp();
  const Layout& rest = listing_.rest_;
  const std::uint32_t segment = rest.find(target.address - 1);
  if (segment == format::none || target.address != rest.segments()[segment].end()) return;
  for (const std::uint32_t index : rest.regionsOf(segment)) {
    const Region& before = rest.regions()[index];
    const bool standsForAnother = before.isPacked && before.ownership == Ownership::Inline;
    if (before.limit() == target.address && !standsForAnother && mayEndArray(target, *before.plan, before.ownership))
      giveUp();
  }
}

bool RowListing::Walker::isInHolder(const Region& target) {
  const Region& holder = listing_.packed.holder_;
  const bool isThere = isPartOf(target, *holder.plan, holder.bytes());
  task_.facts.pointsToHolder |= isThere;
  return isThere;
}

bool RowListing::Walker::isInRest(const Region& target) {
  const Layout& rest = listing_.rest_;
  const std::uint32_t index = rest.find(target.address);
  if (index == format::none || target.address == rest.segments()[index].end()) return false;
  const auto holdsIt = [&](std::uint32_t region) {
    return isPartOf(target, *rest.regions()[region].plan, rest.regions()[region].bytes());
  };
  const Segment& segment = rest.segments()[index];
  if ((segment.isConst && segment.isPlain && !target.isConst) || std::ranges::none_of(rest.regionsOf(index), holdsIt))
    giveUp();
  addOnce(task_.facts.segments, index);
  return true;
}

bool RowListing::Walker::isInOtherRows(const Region& target) {
  for (std::uint32_t index = 0; index < listing_.all_.size(); ++index) {
    const RowListing& other = listing_.all_[index];
    const RowList::Entry entry = &other == &listing_ ? RowList::Entry{} : other.list_.find(target.address);
    if (!entry) continue;
    if (!other.isInRow(target, entry)) giveUp();
    addOnce(task_.facts.others, index);
    return true;
  }
  return false;
}

bool RowListing::Walker::addBlock(const Region& block, Address owner) {
  const bool isNewArray = block.form == format::BlockHeader::Form::Array;
  if (block.isSharedArray || block.hasAllocator || block.plan->alignment > PackedRows::alignment ||
      block.plan->size == 0 || (isNewArray && (block.isBookkeeping || !block.plan->isPlain())))
    giveUp();
  const Row& row = append(block, owner);
  if (listing_.isClaiming_) {
    for (const RowListing& other : listing_.all_)
      if (&other != &listing_ && other.list_.meets(row.extent())) giveUp();
    if (!listing_.list_.claim({batch_, &row})) {
      --batch_->count;
      return false;
    }
  }
  if (!slice_) outer_ = {block.address, block.limit()};
  enter(block);
  return true;
}

const Row& RowListing::Walker::append(const Region& region, Address owner) {
  if (region.limit() - region.address > UINT32_MAX) giveUp();
  if (const Plan*& noted = notedPlans_[region.plan->id % notedPlans_.size()]; noted != region.plan)
    task_.facts.plans.push_back(noted = region.plan);
  // In place, since copying a record whose parts have just been stored stalls the processor.
  Row& row = slice_ && region.ownership == Ownership::Inline ? slice_->inner.emplace_back() : nextRow();
  row.host = region.address;
  row.owner = owner;
  row.used = region.size();
  row.size = region.limit() - region.address;
  row.planId = region.plan->id;
  row.ownership = region.ownership;
  row.isNewArray = region.form == format::BlockHeader::Form::Array;
  row.isBookkeeping = region.isBookkeeping;
  row.isArrayOfOwner = region.ownership == Ownership::Storage && load(hostBytes(owner)) == region.address;
  return row;
}

Row& RowListing::Walker::nextRow() {
  if (!batch_ || batch_->count == RowBatch::capacity) {
    RowBatch& added = listing_.list_.addBatch();
    (batch_ ? batch_->next : task_.rows) = &added;
    batch_ = &added;
  }
  ++count_;
  return batch_->storage[batch_->count++];
}

void RowListing::Walker::enter(const Region& objects) {
  if (objects.plan->isFlat()) return;
  const std::size_t owned = task_.owned.size();
  const std::size_t borrowed = task_.borrowed.size();
  scan(*objects.plan, objects.bytes());
  reverseFrom(owned, borrowed);
}

void RowListing::Walker::reverseFrom(std::size_t owned, std::size_t borrowed) {
  std::reverse(task_.owned.begin() + owned, task_.owned.end());
  std::reverse(task_.borrowed.begin() + borrowed, task_.borrowed.end());
}

void RowListing::Walker::scan(const Plan& plan, AddressRange objects) {
  if (!plan.arrayListers.empty()) giveUp();
  const auto isVtable = [](const Word& word) { return word.kind == Word::Kind::Vtable; };
  const bool hasVtables = std::ranges::any_of(plan.words, isVtable);
  if (!hasVtables && plan.slots.empty()) return;
  for (Address object = objects.start; object < objects.end; object += plan.size) {
    if (hasVtables)
      for (const Word& word : plan.words | std::views::filter(isVtable)) noteVtable(host_.read(object + word.offset));
    for (const auto& [offset, rule] : plan.slots) {
      if (rule->keyOrder()) giveUp();
      slot_ = {object + offset, rule, false};
      if (slice_ && rule->chain()) task_.facts.pointsToHolder = true;
      rule->trace(host_, object + offset, *this);
    }
  }
}

void RowListing::Walker::complete(Region& base) {
  const Address vtable = load(hostBytes(base.address));
  Class& known = classes_[vtable / sizeof(Address) % classes_.size()];
  if (known.vtable != vtable || !known.plan) {
    const Region object = completeObject(plans_, host_, base);
    if (object.hasAllocator) giveUp();
    known = {vtable, object.plan, object.address - base.address};
  }
  base.address += known.offsetToTop;
  base.plan = known.plan;
}

void RowListing::Walker::noteVtable(Address vtable) {
  if (vtable == 0 || std::exchange(notedVtables_[vtable / sizeof(Address) % notedVtables_.size()], vtable) == vtable)
    return;
  task_.facts.hasForeignVtables |= Symbols::isForeign(plans_.module().symbols().toDevice(Word::Kind::Vtable, vtable));
}

void RowListing::Walker::reach(const Region& region) {
  if (region.ownership == Ownership::UnusedView) return;
  if (region.isBorrowed() || region.ownership == Ownership::Shared) return reachTarget(region);
  if (region.isBlock() && listing_.packed.facts_.isSimple && slice_ && task_.owned.empty() && region.plan->isFlat()) {
    addBlock(region, slot_.address);  // It is next anyway.
  } else if (region.ownership != Ownership::Inline || !outer_.contains({region.address, region.limit()})) {
    if (!region.plan->isFlat()) __builtin_prefetch(hostBytes(region.address));
    task_.owned.emplace_back(region).from = slot_.address;
  } else if (slot_.rule->shape() == Rule::Shape::Text) {
    task_.facts.pointsToHolder |= slice_ != nullptr;
  } else {
    const auto slot = slot_;
    append(region);
    scan(*region.plan, region.bytes());
    slot_ = slot;
  }
}

void RowListing::Walker::reachTarget(const Region& region) {
  if (region.isIndexed || region.isPooled || region.mayBeUninitialized || region.ownership == Ownership::Interior ||
      region.count > UINT32_MAX || region.plan->size == 0)
    giveUp();
  const Target target{region.address, static_cast<std::uint32_t>(region.count), region.plan->id, region.ownership,
                      region.isConst};
  if (region.isBorrowed()) addOnce(task_.facts.pointees, region.plan);
  // The object of a shared pointer is its control block's to describe, which another thread may be doing.
  const bool waits = !listing_.isClaiming_ || std::exchange(slot_.isShared, region.ownership == Ownership::Shared);
  if (!waits) __builtin_prefetch(hostBytes(region.address));
  (waits ? task_.waiting : task_.borrowed).push_back(target);
}

}  // namespace rhizome::runtime
