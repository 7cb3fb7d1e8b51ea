#include "runtime/graph/comparison.hpp"

#include <algorithm>

#include "rhizome/compare.hpp"
#include "runtime/graph/frontier.hpp"
#include "runtime/graph/numbers.hpp"
#include "runtime/graph/path.hpp"
#include "runtime/graph/sharing.hpp"
#include "runtime/graph/survey.hpp"
#include "runtime/graph/visits.hpp"

namespace rhizome::graph {
namespace {

/// The state of the walk in one of the graphs.
struct Walk {
  const Memory& memory;
  std::vector<Region> visited = {};
  Visits visits = {};
  Contents contents = {};  ///< Of the slot in hand.
};

class Comparer {
 public:
  Comparer(const Plans& plans, const Memory& expected, const Memory& actual, const Tolerance& tolerance)
      : plans_(plans), tolerance_(tolerance), expected_{expected}, actual_{actual} {}

  void push(const Region& expected, const Region& actual) { frontier_.push(expected, {expected, actual}); }

  Report run() && {
    while (const auto next = frontier_.pop()) visit(next->first, next->second);
    if (mayShare_) reportSharing();
    return {std::move(first_), count_, largestUlps_};
  }

 private:
  void visit(const Region& expected, const Region& actual) {
    Pairing& pairing = pairings_.emplace_back(
        Pairing{expected.address, actual.address, expected.size(), expected.from, expected.parent});
    if (expected.isBorrowed()) {
      mayShare_ = true;
      const Visits::Meeting meeting =
          std::max(expected_.visits.meet(expected, expected_.visited), actual_.visits.meet(actual, actual_.visited));
      if (meeting == Visits::Meeting::EndOfArray)
        pairing = {expected.address - 1, actual.address - 1, 1, expected.from, expected.parent};
      if (meeting != Visits::Meeting::First) return;
    }
    expected_.visited.push_back(expected);
    actual_.visited.push_back(actual);
    compareElements(*expected.plan, expected.address, actual.address, expected.count);
  }

  void compareElements(const Plan& plan, Address expected, Address actual, std::uint64_t count) {
    const std::uint64_t size = count * plan.size;
    if (size == 0 && plan.isFlat()) return;
    if (plan.isFlat() && std::memcmp(expected_.memory.at(expected, size), actual_.memory.at(actual, size), size) == 0)
      return;
    for (std::uint64_t index = 0; index < count; ++index)
      compareObject(plan, expected + index * plan.size, actual + index * plan.size);
  }

  void compareObject(const Plan& plan, Address expected, Address actual) {
    if (plan.rule) return compareSlot(*plan.rule, expected, actual);
    if (isNumber(plan))
      return compareNumbers({plan, expected_.memory.at(expected, plan.size)},
                            {plan, actual_.memory.at(actual, plan.size)}, expected, 0);
    for (const Part& part : plan.parts) {
      const Address left = expected + part.offset;
      const Address right = actual + part.offset;
      if (part.bitWidth == 0)
        compareElements(*part.plan, left, right, part.kind == Part::Kind::Elements ? part.count : 1);
      else
        compareNumbers({part, expected_.memory.at(left, part.size())}, {part, actual_.memory.at(right, part.size())},
                       left, part.bitOffset);
    }
  }

  void compareNumbers(const Number& expected, const Number& actual, Address at, unsigned bit) {
    largestUlps_ = std::max(largestUlps_, expected.ulpsFrom(actual));
    // Several paths may lead to one value.
    if (!expected.agreesWith(actual, tolerance_) && reported_.insert(at, bit))
      report([&] { return Difference{pathTo(at, bit).text(), expected.text(), actual.text()}; });
  }

  void compareSlot(const Rule& rule, Address expected, Address actual) {
    if (!expected_.visits.claim(expected, rule)) return;
    try {
      expected_.contents.read(rule, expected_.memory, expected);
      actual_.contents.read(rule, actual_.memory, actual);
    } catch (const Obstacle& obstacle) {
      paths().refuse(expected_.visited.size() - 1, expected, obstacle);
    }
    if (expected_.contents.count() != actual_.contents.count()) report([&] { return sizeDifference(rule, expected); });
    pushPairs(expected);
  }

  [[nodiscard]] Difference sizeDifference(const Rule& rule, Address at) const {
    Expression path = pathTo(at);
    const std::uint64_t expected = expected_.contents.count();
    if (rule.shape() != Rule::Shape::Sequence)
      return {path.text(), expected == 0 ? "null" : "not null", expected == 0 ? "not null" : "null"};
    path.member("size()");
    return {path.text(), std::to_string(expected), std::to_string(actual_.contents.count())};
  }

  /// Pairs the contents off, though the two containers may have cut them into runs differently.
  void pushPairs(Address slot) {
    std::span<Region> left = expected_.contents.regions();
    std::span<Region> right = actual_.contents.regions();
    while (!left.empty() && !right.empty()) {
      const std::uint64_t count = std::min(left[0].count, right[0].count);
      Region expected = takeFirst(left, count);
      expected.parent = expected_.visited.size() - 1;
      expected.from = slot;
      push(expected, takeFirst(right, count));
    }
  }

  static Region takeFirst(std::span<Region>& runs, std::uint64_t count) {
    Region taken = runs[0];
    taken.count = count;
    runs[0].address = taken.end();
    runs[0].count -= count;
    if (runs[0].count == 0) runs = runs.subspan(1);
    return taken;
  }

  void reportSharing() {
    for (const SharingDifference& found : findSharingDifferences(pairings_))
      report([&] {
        const std::string other = holderOf(pairings_[found.earlier]);
        const std::string shared = "a place shared with " + (other.empty() ? "the object" : other);
        return Difference{holderOf(pairings_[found.later]), found.overlapInExpected ? shared : "another place",
                          found.overlapInExpected ? "another place" : shared};
      });
  }

  [[nodiscard]] std::string holderOf(const Pairing& pairing) const {
    return pairing.parent == format::none ? "" : paths().to(pairing.parent, pairing.from).text();
  }

  /// Only the differences that are kept are put into words.
  template <class Describe>
  void report(const Describe& describe) {
    if (count_++ < Report::keptDifferences) first_.push_back(describe());
  }

  [[nodiscard]] Paths paths() const { return {plans_, expected_.memory, expected_.visited}; }
  [[nodiscard]] Expression pathTo(Address at, unsigned bit = 0) const {
    return paths().to(expected_.visited.size() - 1, at, bit);
  }

  const Plans& plans_;
  const Tolerance& tolerance_;
  Walk expected_;
  Walk actual_;
  Frontier<std::pair<Region, Region>> frontier_;
  std::vector<Pairing> pairings_;
  bool mayShare_ = false;
  AddressSet reported_;
  std::vector<Difference> first_;
  std::size_t count_ = 0;
  std::uint64_t largestUlps_ = 0;
};

}  // namespace

Report compareGraphs(const Plans& plans, const Side& expected, const Side& actual, const Tolerance& tolerance) {
  Comparer comparer(plans, expected.memory, actual.memory, tolerance);
  for (std::size_t index = 0; index < expected.roots.size(); ++index)
    if (expected.roots[index].hold != Hold::Constant) comparer.push(expected.roots[index], actual.roots[index]);
  return std::move(comparer).run();
}

}  // namespace rhizome::graph

rhizome::Report rhizome::detail::compare(const Root& root, const void* expected, const void* actual,
                                         const Tolerance& tolerance) {
  const graph::Subject subject = graph::findSubject(&root);
  const graph::Plans& plans = subject.module->plans(nullptr);
  const graph::Memory host;
  return graph::compareGraphs(plans, {host, graph::rootsOf(plans, subject.type, expected)},
                              {host, graph::rootsOf(plans, subject.type, actual)}, tolerance);
}
