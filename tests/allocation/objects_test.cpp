// What a kernel makes comes back as real host objects, and what it frees is freed on the host, once.
#include <cstdlib>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

struct RHIZOME_KERNEL Reshape {
  std::vector<std::string> words{"short", std::string(40, 'l')};
  std::vector<bool> flags{true};
  std::deque<int> queue = std::deque<int>(200, 1);
  std::list<std::string> list{"a", "b"};
  std::map<int, std::vector<int>> map{{1, {1}}, {2, {2}}};
  std::unordered_map<std::string, int> table{{"gone", 1}};
  std::optional<std::string> absent;
  std::variant<std::string, long> choice = std::string(40, 'c');
  std::vector<double> large = std::vector<double>(100'000, 1);

  void gpuMethod() {
    words[0].append(50, '+');
    words[1] = std::string("brief");
    words.emplace_back(words[0]);
    flags.resize(130, true);
    queue.erase(queue.begin(), queue.begin() + 150);
    list.pop_front();
    map.erase(1);
    table.erase("gone");
    for (int i = 0; i < 300; ++i) {
      queue.push_front(i);
      map[i % 7 + 2].push_back(i);
      ++table[std::string(1 + i % 30, 'k')];
    }
    list.push_back(absent.emplace(30, 'o'));
    choice = 600L;
    large.push_back(2);
  }
};

TEST(Allocation, ContainersGrowAndShrink) {
  Reshape kernel;
  EXPECT_TRUE(RunsLikeHost(kernel));
  EXPECT_TRUE(kernel.table.at("kk") == 10 && kernel.queue.size() == 350 && kernel.large.back() == 2);
  // The device takes up what it made, and then the host does.
  kernel.list.emplace_front();
  EXPECT_TRUE(RunsLikeHost(kernel));
  kernel.gpuMethod();
  EXPECT_EQ(kernel.table.at("kk"), 30);
}

struct Knot {
  std::string label;
  Knot* next = nullptr;
};

struct alignas(128) Wide {
  int value = 7;
};

struct RHIZOME_KERNEL Relink {
  Knot* head = nullptr;
  Knot* row = nullptr;
  int* numbers = nullptr;
  Wide* wide = nullptr;
  std::unique_ptr<std::string[]> owned;

  void gpuMethod() {
    delete std::exchange(head, head->next);
    head = new Knot{std::string(30, 'n'), head};
    row = new Knot[3];
    row[2] = {std::string(30, 'r'), &row[1]};
    numbers = static_cast<int*>(std::malloc(4 * sizeof(int)));
    if (numbers) numbers[3] = 5;
    wide = new Wide;
    owned = std::make_unique<std::string[]>(2);
    owned[1] = head->label;
  }
};

TEST(Allocation, EachBlockComesFromTheAllocatorThatWillFreeIt) {
  Knot last{"last"};
  Relink kernel;
  kernel.head = new Knot{std::string(30, 'f'), &last};
  testDevice().run(kernel);
  EXPECT_TRUE(kernel.head->label == std::string(30, 'n') && kernel.head->next == &last);
  EXPECT_TRUE(kernel.row[2].next == &kernel.row[1] && kernel.row[2].label[29] == 'r' && kernel.row[1].label.empty());
  EXPECT_TRUE(kernel.numbers[3] == 5 && kernel.wide->value == 7 && kernel.owned[1] == kernel.head->label);
  delete kernel.head;
  delete[] kernel.row;
  std::free(kernel.numbers);
  delete kernel.wide;
}

struct RHIZOME_KERNEL ReplaceHead {
  Knot* head = nullptr;
  std::unique_ptr<Knot> adopted;

  void gpuMethod() {
    adopted.reset(std::exchange(head->next, nullptr));
    delete std::exchange(head, new Knot{head->label + head->label});
  }
};

TEST(Allocation, VerifyFreesItsCloneWhateverTheKernelDidToIt) {
  ReplaceHead kernel;
  kernel.head = new Knot{std::string(20, 'a'), new Knot{std::string(20, 'b')}};
  EXPECT_TRUE(RunsLikeHost(kernel));
  EXPECT_TRUE(kernel.head->label.size() == 40 && kernel.adopted->label[0] == 'b');
  delete kernel.head;
}

struct Tally {
  std::vector<int> marks;
};

struct RHIZOME_KERNEL ShareAndDrop {
  std::shared_ptr<Tally> common, dropped, last;
  std::vector<std::shared_ptr<Tally>> copies, fresh;

  void gpuMethod() {
    const std::size_t i = globalId();
    copies[i] = common;
    fresh[i] = std::make_shared<Tally>(Tally{{static_cast<int>(i)}});
    if (i != 0) return;
    dropped->marks.push_back(1);
    dropped.reset();
    last.reset();
  }
};

TEST(Allocation, CountsIncludeOwnersOutsideTheGraph) {
  constexpr int items = 2000;
  const auto outsider = std::make_shared<Tally>();
  ShareAndDrop kernel{std::make_shared<Tally>(), outsider, std::make_shared<Tally>(Tally{{1}}), {}, {}};
  const std::weak_ptr watcher = kernel.last;
  kernel.copies.resize(items);
  kernel.fresh.resize(items);
  EXPECT_TRUE(RunsLikeHost(kernel, items));
  EXPECT_EQ(kernel.common.use_count(), items + 1);
  EXPECT_TRUE(outsider.use_count() == 1 && outsider->marks.size() == 1 && watcher.expired());
  EXPECT_TRUE(kernel.fresh[9].use_count() == 1 && kernel.fresh[9]->marks[0] == 9);
}

struct RHIZOME_KERNEL Hide {
  void* handle = nullptr;
  int count = 0;

  void gpuMethod() {
    ++count;
    handle = new Knot;
  }
};

TEST(Allocation, ABlockOfUnknownTypeIsRefusedAndNothingChanges) {
  Hide kernel;
  EXPECT_THAT(messageOf<GraphError>([&] { testDevice().run(kernel); }), HasSubstr("handle"));
  EXPECT_EQ(kernel.count, 0);
}

struct Rejection : std::runtime_error {
  Rejection(std::vector<std::string> lines, std::shared_ptr<Tally> tally)
      : std::runtime_error("rejected " + lines[0]), lines(std::move(lines)), tally(std::move(tally)) {}

  std::vector<std::string> lines;
  std::shared_ptr<Tally> tally, own = std::make_shared<Tally>(Tally{{4}});
};

struct RHIZOME_KERNEL Reject {
  std::vector<std::string> lines{std::string(30, 'x'), "y"};
  std::shared_ptr<Tally> tally = std::make_shared<Tally>();

  void gpuMethod() { throw Rejection(std::move(lines), tally); }
};

TEST(Allocation, AnExceptionHasItsOwnCopyOfWhatItTookFromTheHost) {
  Reject kernel;
  try {
    testDevice().run(kernel);
    ADD_FAILURE() << "nothing was thrown";
  } catch (const Rejection& rejection) {
    EXPECT_EQ(rejection.what(), "rejected " + kernel.lines.at(0));
    EXPECT_TRUE(rejection.lines == kernel.lines && rejection.own->marks[0] == 4);
    EXPECT_TRUE(rejection.tally == kernel.tally && kernel.tally.use_count() == 2);
  }
  EXPECT_EQ(kernel.tally.use_count(), 1);
}

}  // namespace
}  // namespace rhizome::testing
