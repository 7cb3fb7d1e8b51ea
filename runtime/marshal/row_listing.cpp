#include "runtime/marshal/row_listing.hpp"

#include <deque>
#include <list>
#include <ranges>

#include "runtime/support/parallel.hpp"
#include "runtime/traverse/traversal.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime {
namespace {

/// So many tasks keep any number of cores busy, though they differ in length.
constexpr std::uint64_t manyTasks = 256;
/// A task stops after a number of rows between these, so that what it leaves over can be divided.
constexpr std::uint64_t shortestTask = 4 * RowBatch::capacity;
constexpr std::uint64_t longestTask = 64 * RowBatch::capacity;

[[noreturn]] void giveUp() { throw CopyError("it cannot be packed"); }

/// Whether the only pointers in an object are to vtables, and all of its members travel.
bool isSimpleRow(const Plan& plan) {
  return plan.slots.empty() && !plan.isOpaque &&
         std::ranges::all_of(plan.words, [](const Word& word) { return word.kind == Word::Kind::Vtable; });
}

/// Whether the only pointers in the elements of an array are those to simple rows, as far as their types say.
bool hasSimpleRows(const Region& array) {
  std::size_t wordCount = 0;
  for (const Slot& slot : array.plan->slots) {
    const RowForm form = slot.rule->rowForm();
    if (!form.element || !isSimpleRow(*form.element)) return false;
    wordCount += form.wordCount;
  }
  return array.ownership != Ownership::Inline && wordCount == array.plan->words.size();
}

bool hasManyNodes(const NodeChain& chain, Address container) try {
  if (const std::optional<std::uint64_t> count = chain.count(container)) return *count >= fewestPackedObjects;
  Address node = 0;
  for (std::uint64_t count = 0; count < fewestPackedObjects; ++count)
    if (node = chain.next(container, node); node == 0) return false;
  return true;
} catch (const CopyError&) {
  return false;
}

/// Whether `target` is among the objects of `outer`, or is a base or a member of one whose pointers are followed.
bool isPartOf(const Region& target, const Plan& plan, AddressRange outer) {
  if (!outer.contains(target.bytes())) return false;
  if (plan.isPlain()) return target.plan->isPlain();
  const Address object = target.address - (target.address - outer.start) % plan.size;
  if (&plan == target.plan && object == target.address) return true;
  return std::ranges::any_of(plan.parts, [&](const Subobject& part) {
    return isPartOf(target, *part.plan, AddressRange::of(object + part.offset, part.size()));
  });
}

/// Whether a pointer to `target`, which directly follows some objects, may be meant as the end of an array in them.
bool mayEndArray(const Region& target, const Plan& plan, Ownership ownership) {
  return target.plan->isFlat() || !plan.arrayEnds.empty() ||
         (&plan == target.plan && ownership != Ownership::Pointee && ownership != Ownership::Owned);
}

template <class T>
void addOnce(std::vector<T>& list, T value) {
  constexpr std::size_t searched = 8;
  if (std::find(list.end() - std::min(list.size(), searched), list.end(), value) == list.end()) list.push_back(value);
}

template <class T>
void sortOnce(std::vector<T>& list) {
  std::ranges::sort(list);
  list.erase(std::ranges::unique(list).begin(), list.end());
}

}  // namespace

/// The listing of one holder. After the owned rows it goes on in generations, each of which follows the targets that
/// were waiting. Only the rows of earlier generations are complete, so only those can be searched for a part.
class RowListing {
 public:
  RowListing(const Plans& plans, const Layout& rest, const Region& holder, const std::deque<RowListing>& all)
      : packed(plans, holder), plans_(plans), rest_(rest), all_(all), list_(*packed.list_) {}

  void listOwned();
  [[nodiscard]] bool hasWaitingTargets() const {
    return std::ranges::any_of(tasks_, [](const Task& task) { return !task.waiting.empty(); });
  }
  void index() { list_.index(); }
  void listBorrowed();
  void finish(bool hasHeaders);
  /// Throws `CopyError` if the rest of the graph overlaps the rows, or points into them.
  void requireApart(std::span<const AddressRange> strays) const;

  PackedRows packed;

 private:
  class Walker;

  /// What a raw pointer, a view or a shared pointer leads to. There may be several for each row, so it is small.
  struct Target {
    Address address;
    std::uint32_t count;
    std::uint32_t planId : 24;
    Ownership ownership : 4;
    bool isConst : 1;
  };

  /// What one thread has yet to list, and what it has listed. The next to visit is last in each stack.
  struct Task {
    std::vector<Region> owned;
    std::vector<Target> borrowed;
    std::vector<Target> waiting;  ///< For the next generation, in order.
    RowBatch* rows = nullptr;
    PackedRows::Facts facts;

    [[nodiscard]] bool isDone() const { return owned.empty() && borrowed.empty(); }
  };

  template <class Walk>
  void work(Task& task, Walk walk);
  void listSlices();
  void listNodes(const NodeChain& chain);
  void finishTasks();
  void handOn(std::list<Task>::iterator task);
  [[nodiscard]] bool isInRow(const Region& target, RowList::Entry entry) const;
  [[nodiscard]] bool followsArrayRow(const Region& target) const;

  const Plans& plans_;
  const Layout& rest_;
  const std::deque<RowListing>& all_;
  RowList& list_;
  std::list<Task> tasks_;             ///< In the order of their rows on the device.
  bool isClaiming_ = false;           ///< The owned rows have been listed.
  bool takesFlatTargets_ = false;     ///< They may be parts of any row, so they come last.
  std::uint32_t earlierBatches_ = 0;  ///< How many the earlier generations have.
};

/// Works on one task, depth first.
class RowListing::Walker final : private Tracer {
 public:
  Walker(RowListing& listing, Task& task) : listing_(listing), plans_(listing.plans_), task_(task) {}

  void addSlice(PackedRows::Slice& slice) {
    const Plan& plan = *listing_.packed.holder_.plan;
    slice_ = &slice;
    outer_ = slice.elements;
    scan(plan, slice.elements);
    slice_ = nullptr;
    reverseFrom(0, 0);
  }

  /// Lists a block and all that it owns.
  void add(Region block, Address owner) {
    block.from = owner;
    visitOwned(block);
    run(UINT64_MAX);
  }

  /// Leaves the rest in the task once it has listed about `most` rows.
  void run(std::uint64_t most) {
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

 private:
  void visitOwned(Region& reached) {
    if (reached.ownership == Ownership::Inline) {
      // The elements of a deque follow their chunk.
      if (!outer_.contains(reached.bytes())) giveUp();
      append(reached);
      return enter(reached);
    }
    if (reached.isPolymorphic()) complete(reached);
    if (!addBlock(reached, reached.from)) giveUp();
  }

  void visitBorrowed(Target target) {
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

  /// There is no object at the end of an array, so this comes before any byte is read.
  void refuseEnd(const Region& target) const {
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

  bool isInHolder(const Region& target) {
    const Region& holder = listing_.packed.holder_;
    const bool isThere = isPartOf(target, *holder.plan, holder.bytes());
    task_.facts.pointsToHolder |= isThere;
    return isThere;
  }

  bool isInRest(const Region& target) {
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

  bool isInOtherRows(const Region& target) {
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

  /// Returns false if another thread has claimed its address.
  bool addBlock(const Region& block, Address owner) {
    const bool isNewArray = block.form == format::BlockHeader::Form::Array;
    if (block.isSharedArray || block.plan->alignment > PackedRows::alignment || block.plan->size == 0 ||
        (isNewArray && (block.isBookkeeping || !block.plan->isPlain())))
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

  const Row& append(const Region& region, Address owner = 0) {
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

  Row& nextRow() {
    if (!batch_ || batch_->count == RowBatch::capacity) {
      RowBatch& added = listing_.list_.addBatch();
      (batch_ ? batch_->next : task_.rows) = &added;
      batch_ = &added;
    }
    ++count_;
    return batch_->storage[batch_->count++];
  }

  void enter(const Region& objects) {
    if (objects.plan->isFlat()) return;
    const std::size_t owned = task_.owned.size();
    const std::size_t borrowed = task_.borrowed.size();
    scan(*objects.plan, objects.bytes());
    reverseFrom(owned, borrowed);
  }

  void reverseFrom(std::size_t owned, std::size_t borrowed) {
    std::reverse(task_.owned.begin() + owned, task_.owned.end());
    std::reverse(task_.borrowed.begin() + borrowed, task_.borrowed.end());
  }

  void scan(const Plan& plan, AddressRange objects) {
    if (!plan.arrayListers.empty()) giveUp();
    const auto isVtable = [](const Word& word) { return word.kind == Word::Kind::Vtable; };
    const bool hasVtables = std::ranges::any_of(plan.words, isVtable);
    if (!hasVtables && plan.slots.empty()) return;
    for (Address object = objects.start; object < objects.end; object += plan.size) {
      if (hasVtables)
        for (const Word& word : plan.words | std::views::filter(isVtable)) noteVtable(host_.read(object + word.offset));
      for (const auto& [offset, rule] : plan.slots) {
        slot_ = {object + offset, rule, false};
        if (slice_ && rule->chain()) task_.facts.pointsToHolder = true;
        rule->trace(host_, object + offset, *this);
      }
    }
  }

  void complete(Region& base) {
    const Address vtable = load(hostBytes(base.address));
    Class& known = classes_[vtable / sizeof(Address) % classes_.size()];
    if (known.vtable != vtable || !known.plan) {
      const Region object = completeObject(plans_, host_, base);
      known = {vtable, object.plan, object.address - base.address};
    }
    base.address += known.offsetToTop;
    base.plan = known.plan;
  }

  void noteVtable(Address vtable) {
    if (vtable == 0 || std::exchange(notedVtables_[vtable / sizeof(Address) % notedVtables_.size()], vtable) == vtable)
      return;
    task_.facts.hasForeignVtables |= Symbols::isForeign(plans_.module().symbols().toDevice(Word::Kind::Vtable, vtable));
  }

  void reach(const Region& region) override {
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

  void reachTarget(const Region& region) {
    if (region.isIndexed || region.mayBeUninitialized || region.ownership == Ownership::Interior ||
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

  RowListing& listing_;
  const Plans& plans_;
  Task& task_;
  const Memory host_;
  PackedRows::Slice* slice_ = nullptr;  ///< While its elements are being scanned.
  AddressRange outer_;                  ///< That slice, or the last block.
  struct {
    Address address = 0;
    const Rule* rule = nullptr;
    bool isShared = false;  ///< It has just reported a control block.
  } slot_;
  RowBatch* batch_ = nullptr;
  std::uint64_t count_ = 0;
  // Caches, which spare most objects a search.
  std::array<const Plan*, 16> notedPlans_{};
  std::array<Address, 64> notedVtables_{};
  struct Class {
    Address vtable = 0;
    const Plan* plan = nullptr;
    std::uint64_t offsetToTop = 0;
  };
  std::array<Class, 64> classes_{};
};

/// It works on a copy, since tasks that lie side by side would share cache lines among threads.
template <class Walk>
void RowListing::work(Task& task, Walk walk) {
  Task own = std::move(task);
  Walker walker(*this, own);
  walk(walker);
  if (own.isDone()) {
    own.owned = std::vector<Region>();
    own.borrowed = std::vector<Target>();
  }
  task = std::move(own);
}

void RowListing::listOwned() {
  const Region& holder = packed.holder_;
  packed.facts_.isSimple = hasSimpleRows(holder);
  // The elements of a short array are likely to be large structures. Those of a long one should fill their batches.
  const std::uint64_t batches = std::clamp<std::uint64_t>(holder.count / manyTasks / RowBatch::capacity, 1, 8);
  const std::uint64_t step =
      (holder.count < fewestPackedObjects ? 1 : batches * RowBatch::capacity) * holder.plan->size;
  for (Address start = holder.address; start < holder.end(); start += step)
    packed.slices_.push_back({AddressRange::of(start, step).within(holder.bytes()), {}});
  const std::vector<Slot>& slots = holder.plan->slots;
  if (!packed.isOfArray() && slots.size() == 1 && slots[0].rule == holder.plan->rule && slots[0].rule->chain())
    listNodes(*slots[0].rule->chain());
  else
    listSlices();
}

void RowListing::listSlices() {
  std::vector<Task*> tasks;
  while (tasks.size() < packed.slices_.size()) tasks.push_back(&tasks_.emplace_back());
  inParallel(tasks.size(), [&](std::uint64_t index) {
    work(*tasks[index], [&](Walker& walker) {
      walker.addSlice(packed.slices_[index]);
      walker.run(tasks.size() >= manyTasks ? longestTask : shortestTask);
    });
    packed.slices_[index].rows = tasks[index]->rows;
  });
  finishTasks();
}

/// Each task walks from one node of a sample up to the next that it meets. Then the tasks are put in order.
void RowListing::listNodes(const NodeChain& chain) {
  const Address container = packed.holder_.address;
  const std::optional<std::uint64_t> count = chain.count(container);
  packed.facts_.pointsToHolder = true;
  if (const std::optional<Region> table = chain.table ? std::optional(chain.table(container)) : std::nullopt) {
    if (table->ownership == Ownership::Inline) giveUp();
    Walker(*this, tasks_.emplace_back()).add(*table, container);
  }

  const Address first = chain.next(container, 0);
  const std::uint64_t wanted = std::clamp<std::uint64_t>(count.value_or(0) / 4096, 4, 4 * manyTasks);
  std::vector<Address> starts = chain.sample ? chain.sample(container, wanted) : std::vector<Address>();
  starts.push_back(first);
  sortOnce(starts);
  std::erase(starts, 0);
  const auto indexOf = [&](Address node) { return std::ranges::lower_bound(starts, node) - starts.begin(); };
  // Most nodes are told from the starts by one bit.
  constexpr unsigned filterBits = 16;
  const auto bitOf = [](Address node) { return node * 0x9e37'79b9'7f4a'7c15 >> (64 - filterBits); };
  std::vector<bool> mayBeStart(1U << filterBits);
  for (const Address start : starts) mayBeStart[bitOf(start)] = true;

  struct Stretch {
    Task task;
    std::uint64_t length = 0;
    Address next = 0;
  };
  std::vector<Stretch> stretches(starts.size());
  inParallel(starts.size(), [&](std::uint64_t index) {
    Stretch stretch;
    Walker walker(*this, stretch.task);
    Address& node = stretch.next = starts[index];
    do {
      if (++stretch.length > count.value_or(UINT32_MAX)) giveUp();
      const Address current = std::exchange(node, chain.next(container, node));
      __builtin_prefetch(hostBytes(node));
      walker.add({.address = current, .plan = chain.node, .ownership = Ownership::Storage}, container);
    } while (node != 0 && !(mayBeStart[bitOf(node)] && std::ranges::binary_search(starts, node)));
    stretches[index] = std::move(stretch);
  });

  std::uint64_t total = 0;
  std::size_t taken = 0;
  for (Address node = first; node != 0; ++taken) {
    Stretch& stretch = stretches[indexOf(node)];
    if (stretch.length == 0) giveUp();
    total += std::exchange(stretch.length, 0);
    tasks_.push_back(std::move(stretch.task));
    node = stretch.next;
  }
  if (taken != stretches.size() || total != count.value_or(total)) giveUp();
}

/// The first rounds are short, so that the work soon spreads.
void RowListing::finishTasks() {
  for (std::uint64_t most = shortestTask;; most = std::min(2 * most, longestTask)) {
    for (auto task = tasks_.begin(); task != tasks_.end(); ++task)
      if (task->rows && !task->isDone()) handOn(task);
    std::vector<Task*> open;
    for (Task& task : tasks_)
      if (!task.isDone()) open.push_back(&task);
    if (open.empty()) return;
    inParallel(open.size(), [&](std::uint64_t index) {
      work(*open[index], [&](Walker& walker) { walker.run(open.size() >= manyTasks ? longestTask : most); });
    });
  }
}

/// Divides what a task has left over among new ones, which follow it in the order in which it would have gone on.
void RowListing::handOn(std::list<Task>::iterator task) {
  constexpr std::size_t mostHeirs = 16;
  const auto next = std::next(task);
  const auto divide = [&]<class Item>(std::vector<Item> Task::* stack) {
    const std::vector<Item> items = std::exchange((*task).*stack, {});
    for (std::size_t end = items.size(); end > 0;) {
      std::size_t start = end - std::min(end, items.size() / mostHeirs + 1);
      while (start > 0 && items[start - 1].ownership == Ownership::Inline) --start;
      ((*tasks_.emplace(next)).*stack).assign(items.begin() + start, items.begin() + std::exchange(end, start));
    }
  };
  divide(&Task::owned);
  divide(&Task::borrowed);
}

void RowListing::listBorrowed() {
  isClaiming_ = true;
  while (hasWaitingTargets()) {
    earlierBatches_ = list_.batchCount();
    const auto isFlat = [&](const Target& target) { return plans_.withId(target.planId).isFlat(); };
    takesFlatTargets_ =
        std::ranges::all_of(tasks_, [&](const Task& task) { return std::ranges::all_of(task.waiting, isFlat); });
    std::vector<std::pair<Task*, Task*>> heirs;
    std::list<Task> generation;
    for (Task& task : tasks_)
      if (!task.waiting.empty()) heirs.emplace_back(&task, &generation.emplace_back());
    inParallel(heirs.size(), [&](std::uint64_t index) {
      heirs[index].second->borrowed = std::exchange(heirs[index].first->waiting, {});
      std::ranges::reverse(heirs[index].second->borrowed);
    });
    tasks_.splice(tasks_.end(), generation);
    finishTasks();
    list_.indexLongRows(earlierBatches_, /*mayOverlap=*/true);
  }
}

bool RowListing::isInRow(const Region& target, RowList::Entry entry) const {
  auto [batch, row] = entry;
  do {
    const Plan& plan = packed.planOf(*row);
    const bool isChunk = row->isBookkeeping && plan.typeId == format::none;
    if (!isChunk && isPartOf(target, plan, AddressRange::of(row->host, row->used))) return true;
    if (++row == batch->storage + batch->count) {
      batch = batch->next;
      row = batch && batch->count != 0 ? batch->storage : nullptr;
    }
  } while (row && row->isInner());
  return false;
}

bool RowListing::followsArrayRow(const Region& target) const {
  const Row* const row = list_.find(target.address - 1).row;
  return row && row->onHost().end == target.address &&
         (row->isBookkeeping || mayEndArray(target, packed.planOf(*row), row->ownership));
}

void RowListing::finish(bool hasHeaders) {
  PackedRows::Facts& facts = packed.facts_;
  const auto addAll = [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); };
  for (const Task& task : tasks_) {
    if (task.rows) packed.runs_.push_back(task.rows);
    facts.pointsToHolder |= task.facts.pointsToHolder;
    facts.hasForeignVtables |= task.facts.hasForeignVtables;
    facts.hasControlBlocks |= task.facts.hasControlBlocks;
    facts.hasUnownedRows |= task.facts.hasUnownedRows;
    addAll(facts.plans, task.facts.plans);
    addAll(facts.pointees, task.facts.pointees);
    addAll(facts.segments, task.facts.segments);
    addAll(facts.others, task.facts.others);
  }
  sortOnce(facts.plans);
  sortOnce(facts.pointees);
  sortOnce(facts.segments);
  sortOnce(facts.others);
  for (const Plan* plan : facts.plans) {
    facts.isSimple = facts.isSimple && isSimpleRow(*plan);
    facts.hasWords |= !plan->words.empty();
    facts.hasSelectors |= !plan->isFlat() && !plan->selectors.empty();
  }
  if (plans_.program() && packed.lacksVtablesFor(*plans_.program())) giveUp();
  tasks_.clear();
  packed.layOut(hasHeaders);
  if (!facts.isSimple) index();
}

void RowListing::requireApart(std::span<const AddressRange> strays) const {
  std::vector<AddressRange> borrowed;
  const AddressRange hull{packed.hull().start - 1, packed.hull().end + 1};
  if (packed.hull().empty()) return;
  std::ranges::copy_if(strays, std::back_inserter(borrowed), [&](AddressRange stray) { return stray.meets(hull); });
  for (const Segment& segment : rest_.segments()) {
    const Region& owner = rest_.regions()[segment.owner];
    const AddressRange bytes = AddressRange::of(segment.address, std::max<std::uint64_t>(segment.size, 1));
    if (!bytes.meets(hull)) continue;
    if (packed.facts_.isSimple && !owner.isBlock() && !segment.isStatic())
      borrowed.push_back({bytes.start - 1, bytes.end});
    if (!packed.facts_.isSimple && (packed.meets(bytes) || (owner.isBorrowed() && followsArrayRow(owner)))) giveUp();
  }
  if (borrowed.empty()) return;
  // Simple rows have no index, and seldom need one.
  std::ranges::sort(borrowed);
  for (std::size_t next = 1; next < borrowed.size(); ++next)
    borrowed[next].end = std::max(borrowed[next].end, borrowed[next - 1].end);
  const auto isBorrowed = [&](AddressRange host) {
    const auto next = std::ranges::upper_bound(borrowed, host.start, {}, &AddressRange::end);
    return next != borrowed.end() && next->start < host.end;
  };
  inParallel(packed.runs_.size(), [&](std::uint64_t run) {
    for (const RowBatch* batch = packed.runs_[run]; batch && isBorrowed(packed.hulls_[run]); batch = batch->next)
      if (std::ranges::any_of(batch->rows(), isBorrowed, &Row::extent)) giveUp();
  });
}

bool PackedRows::suits(const Region& holder, Rows rows) {
  const bool isArray = holder.ownership == Ownership::Storage || holder.ownership == Ownership::View;
  if (rows == Rows::Apart || holder.isBookkeeping || holder.isIncludedByPointer || holder.plan->isPlain()) return false;
  if (isArray && hasSimpleRows(holder)) return true;
  if (rows != Rows::Packed || holder.mayBeUninitialized || !holder.plan->arrayListers.empty()) return false;
  if (holder.ownership != Ownership::Inline) return isArray;
  const NodeChain* const chain = holder.plan->rule ? holder.plan->rule->chain() : nullptr;
  return !chain || hasManyNodes(*chain, holder.address);
}

std::vector<PackedRows> listRows(const Plans& plans, const Layout& rest, std::span<const Region> holders,
                                 bool hasHeaders) try {
  std::deque<RowListing> all;
  for (const Region& holder : holders) all.emplace_back(plans, rest, holder, all).listOwned();
  if (std::ranges::any_of(all, &RowListing::hasWaitingTargets)) {
    std::ranges::for_each(all, &RowListing::index);
    std::ranges::for_each(all, &RowListing::listBorrowed);
  }
  // A pointer that leads out of the graph may lead into a row, or to the end of one.
  std::vector<AddressRange> strays;
  rest.forEachPointer([&](const Pointer& pointer) {
    if (pointer.kind == Word::Kind::Object && pointer.target == format::none)
      strays.push_back({pointer.value - 1, pointer.value + 1});
  });
  std::vector<PackedRows> packed;
  for (RowListing& listing : all) {
    listing.finish(hasHeaders);
    listing.requireApart(strays);
    packed.push_back(std::move(listing.packed));
  }
  return packed;
} catch (const CopyError&) {
  throw PackingRefused();
}

}  // namespace rhizome::runtime
