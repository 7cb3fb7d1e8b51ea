#include "sequence.hpp"

#include <numeric>

namespace random_kernels {
namespace {

constexpr int stepCount = 14;

Part partOf(std::string name, std::span<const std::uint64_t> numbers) {
  return {
      std::move(name), sizeof(std::uint64_t), {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()}};
}

class Sequence {
 public:
  Sequence(WorldBase& world, std::span<AnyCollection* const> collections, std::span<const SequenceKernel> kernels,
           Supply& supply, Trial& trial)
      : world_(world),
        collections_(collections),
        kernels_(kernels),
        supply_(supply),
        dice_(supply.dice),
        trial_(trial) {
    if (trial.way == Way::Mirror) mirror_.emplace(trial.group->devices().front());
  }

  /// A launch that fails ends it.
  void run() {
    for (int step = 0; step < stepCount; ++step) {
      const std::size_t array = dice_.between(0, collections_.size() - 1);
      const SequenceKernel& kernel = kernels_[dice_.between(0, kernels_.size() - 1)];
      switch (dice_.between(0, 7)) {
        case 0: look(array, anyIndex(array)); break;
        case 1: look(array, AnyCollection::whole); break;
        case 2: changeOne(*collections_[array], anyIndex(array)); break;
        case 3: changeSeveral(array); break;
        default:
          // A mirror makes derived copies unasked only for a kernel that it has run before.
          for (std::size_t repeats = dice_.oneOf({1, 1, 2, 3}); repeats > 0; --repeats) launch(kernel);
      }
    }
    if (mirror_) mirror_->pull();
    for (std::size_t array = 0; array < collections_.size(); ++array) observe(array, AnyCollection::whole);
    trial_.observation.parts.push_back(partOf("results", world_.results));
  }

 private:
  std::size_t anyIndex(std::size_t array) { return dice_.position(0, collections_[array]->size() - 1); }

  void launch(const SequenceKernel& kernel) {
    if (trial_.way != Way::Forward && trial_.way != Way::Backward)
      trial_.note(kernel.launch(world_, trial_, mirror_ ? &*mirror_ : nullptr));
    else
      loop(kernel);
    ++trial_.finishedCount;
  }

  /// A device may report any item that fails, so all are tried.
  void loop(const SequenceKernel& kernel) {
    for (long step = 0; step < world_.count; ++step) {
      const long item = trial_.way == Way::Forward ? step : world_.count - 1 - step;
      try {
        kernel.runItem(world_, item);
      } catch (const ExpectedFault& fault) {
        trial_.faults[item] = fault.what();
      }
    }
    if (!trial_.faults.empty()) throw ExpectedFault(trial_.faults.begin()->second);
  }

  void look(std::size_t array, std::size_t index) {
    if (mirror_) collections_[array]->pull(*mirror_, index);
    observe(array, index);
  }

  void changeOne(AnyCollection& collection, std::size_t index) {
    collection.replace(index, supply_);
    if (mirror_) collection.push(*mirror_, index);
  }

  void changeSeveral(std::size_t array) {
    AnyCollection& collection = *collections_[array];
    look(array, AnyCollection::whole);
    collection.replace(anyIndex(array), supply_);
    const std::size_t first = anyIndex(array);
    collection.swap(first, anyIndex(array));
    if (mirror_) collection.push(*mirror_, AnyCollection::whole);
  }

  void observe(std::size_t array, std::size_t index) {
    const AnyCollection& collection = *collections_[array];
    const bool isWhole = index == AnyCollection::whole;
    std::vector<std::uint64_t> digests(isWhole ? collection.size() : 1);
    for (std::size_t next = isWhole ? 0 : index; std::uint64_t& digest : digests) digest = collection.digest(next++);
    const std::string name = "array" + std::to_string(array) + (isWhole ? "" : " from " + std::to_string(index));
    trial_.observation.parts.push_back(partOf(name + " after launch " + std::to_string(trial_.finishedCount), digests));
  }

  WorldBase& world_;
  std::span<AnyCollection* const> collections_;
  std::span<const SequenceKernel> kernels_;
  Supply& supply_;
  Dice& dice_;
  Trial& trial_;
  std::optional<rhizome::Mirror> mirror_;
};

}  // namespace

WorldBase::WorldBase(Supply& supply)
    : count(static_cast<long>(supply.itemCount)),
      writtenIndexLimit(supply.tableSize + (supply.hasBadIndices ? 1 : 0)),
      table(supply.tableSize),
      order(supply.itemCount),
      results(supply.itemCount) {
  for (std::uint32_t& number : table) number = supply.number<std::uint32_t>();
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t index = 0; index < order.size(); ++index)
    std::swap(order[index], order[supply.dice.between(0, index)]);
}

WorldBase::~WorldBase() = default;

void runSequence(WorldBase& world, std::span<AnyCollection* const> collections, std::span<const SequenceKernel> kernels,
                 Supply& supply, Trial& trial) try {
  trial.observation.description = supply.description();
  trial.observation.itemCount = supply.itemCount;
  Sequence(world, collections, kernels, supply, trial).run();
} catch (...) {
  trial.error = std::current_exception();
}

}  // namespace random_kernels
