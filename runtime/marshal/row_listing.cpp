#include "runtime/marshal/row_listing.hpp"

#include "runtime/marshal/row_rules.hpp"
#include "runtime/marshal/row_walker.hpp"
#include "runtime/support/parallel.hpp"
#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime {
namespace {

/// So many tasks keep any number of cores busy, though they differ in length.
constexpr std::uint64_t manyTasks = 256;
/// A task stops after a number of rows between these, so that what it leaves over can be divided.
constexpr std::uint64_t shortestTask = 4 * RowBatch::capacity;
constexpr std::uint64_t longestTask = 64 * RowBatch::capacity;

template <class T>
void sortOnce(std::vector<T>& list) {
  std::ranges::sort(list);
  list.erase(std::ranges::unique(list).begin(), list.end());
}

}  // namespace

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
