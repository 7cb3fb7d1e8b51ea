// Under SANITIZE, a launch on a mirror names what the host has changed or freed without a push.
#include <deque>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

using Ints = std::vector<int>;

struct Link {
  int value = 1;
  Link* next = nullptr;
};

struct Padded {
  char tag = 0;
  int weight = 0;
};

int globalBias = 0;

struct RHIZOME_KERNEL Survey {
  int scale = 1;
  unsigned low : 3 = 0, high : 7 = 0;
  Ints large = Ints(100'000, 1);
  std::vector<Ints> rows{{1, 2}, {3, 4}};
  std::vector<Padded> padded{2};
  std::string word = "short", line = std::string(40, 'x');
  std::map<int, int> table{{1, 1}, {7, 2}};
  std::deque<int> queue = std::deque<int>(300);
  std::optional<int> limit = 3;
  std::unique_ptr<int> box = std::make_unique<int>(1);
  std::shared_ptr<int> share = std::make_shared<int>(1);
  std::weak_ptr<int> watcher;
  Link* chain = nullptr;
  const int* raw = nullptr;
  std::string note;  ///< No kernel names it.
  Ints spare{1};     ///< Only the other kernel does.
  Ints sums{0};

  [[nodiscard]] int sum() const {
    int total = scale + low + high + large[54'321] + rows[1].back() + padded[1].weight + word[1] + line[30] +
                std::prev(table.end())->second + queue[200] + limit.value_or(0) + *box + *share + watcher.expired() +
                globalBias;
    for (const Link* link = chain; link; link = link->next) total += link->value;
    return raw ? total + raw[scale] : total;
  }
  void gpuMethod() { sums[0] = sum(); }
};

class HostChanges : public ::testing::Test {
 protected:
  void SetUp() override {
    survey.chain = links.data();
    links[0].next = &links[1];
    expectRight();
  }

  void expectRight() {
    mirror.run(survey);
    mirror.pull(survey.sums);
    EXPECT_EQ(survey.sums[0], survey.sum());
  }
  std::string refusal() {
    return messageOf<GraphError>([&] { mirror.run(survey); });
  }
  /// The error lasts until `changed` is pushed.
  template <class T>
  void expectNamed(const std::string& path, const T& changed) {
    for (int attempt = 0; attempt < 2; ++attempt) EXPECT_THAT(refusal(), AllOf(HasSubstr(path), HasSubstr("push")));
    mirror.push(changed);
    expectRight();
  }
  /// A kernel that is only parameters.
  void increment(std::span<int> values) {
    mirror.run([values](std::size_t i) { ++values[i]; }, values.size());
  }

  std::vector<Link> links{2};
  Survey survey;
  Mirror mirror{testDevice()};
};

TEST_F(HostChanges, ToValuesAreNamed) {
  expectNamed("'scale'", ++survey.scale);
  survey.high = 64;
  expectNamed("'high'", survey);
  expectNamed("'large[54321]'", survey.large[54'321] += 256);
  expectNamed("'rows[1][1]'", ++survey.rows[1][1]);
  expectNamed("'padded[1].weight'", ++survey.padded[1].weight);
  expectNamed("'word'", survey.word = "sport");
  expectNamed("'line[30]'", ++survey.line[30]);
  expectNamed("'table[7]'", ++survey.table[7]);
  expectNamed("'queue[200]'", ++survey.queue[200]);
  expectNamed("'limit'", survey.limit = 4);
  expectNamed("'*box'", ++*survey.box);
  expectNamed("'*share'", ++*survey.share);
  expectNamed("'chain->next->value'", ++links[1].value);
  expectNamed("globalBias'", ++globalBias);
  expectNamed("'sums[0]'", ++survey.sums[0]);
}

TEST_F(HostChanges, ToShapesAreNamed) {
  survey.rows[1].pop_back();
  expectNamed("'rows[1]'", survey.rows);
  survey.rows[1].resize(50, 9);
  expectNamed("'rows[1]'", survey.rows[1]);
  survey.large.resize(200'000);
  expectNamed("'large'", survey.large);
  survey.table[9] = 5;
  expectNamed("'table", survey.table);
  survey.table.erase(7);
  expectNamed("'table", survey.table);
  expectNamed("'box'", survey.box = std::make_unique<int>(5));
  expectNamed("'share'", survey.share = std::make_shared<int>(5));
  expectNamed("'chain'", survey.chain = &links[1]);
  survey.limit.reset();
  expectNamed("'limit'", survey.limit);

  mirror.push(survey.watcher = survey.share);
  survey.share = std::make_shared<int>(6);
  expectNamed("'share'", survey.share);
}

TEST_F(HostChanges, ThatFreeMemoryAreNamed) {
  // The larger array goes back to the system.
  for (const std::size_t length : {4, 10'000'000}) {
    auto array = std::make_unique<int[]>(length);
    mirror.push(survey.raw = array.get());
    expectRight();
    expectNamed("'raw[1]'", ++array[1]);
    array.reset();
    EXPECT_THAT(refusal(), AllOf(HasSubstr("'raw'"), HasSubstr("freed")));
    mirror.push(survey.raw = nullptr);
    expectRight();
  }

  auto values = std::make_unique<Ints>(1000);
  const std::span view(*values);
  increment(view);
  values.reset();
  EXPECT_THAT(messageOf<GraphError>([&] { increment(view); }), AllOf(HasSubstr("'values'"), HasSubstr("freed")));
  expectRight();
}

TEST_F(HostChanges, ToResultsAreNamedBeforeAndAfterAPull) {
  Ints values(20'000);
  increment(values);
  values[9] = 40;
  EXPECT_THAT(messageOf<GraphError>([&] { increment(values); }), HasSubstr("'values[9]'"));
  mirror.pull(values);
  increment(values);
  mirror.pull(values);
  values[9] = 40;
  EXPECT_THAT(messageOf<GraphError>([&] { increment(values); }), HasSubstr("'values[9]'"));
  increment(std::span(values).first(9));
  mirror.forget(values);
  increment(values);
  mirror.pull();
  EXPECT_TRUE(values[9] == 41 && values[10] == 3);
}

TEST_F(HostChanges, ThatALaunchCannotSeeOrFollowsAreAllowed) {
  survey.note = "a text that is too long to be stored inline";
  const std::shared_ptr<int> another = survey.share;
  reinterpret_cast<char*>(&survey.padded[1])[1] ^= 1;
  expectRight();

  Ints now(4, 1), next(4);
  int rate = 1, total = 0;
  const auto step = [&, &spare = survey.spare] { total += next[0] = now[0] * rate + spare[0]; };
  for (; rate < 5; ++rate, total *= 2, std::swap(now, next)) {
    if (rate == 3) next = Ints(9);
    mirror.run(step);
  }
  EXPECT_EQ(total, 266);
  ++survey.spare[0];
  expectRight();
  EXPECT_THAT(messageOf<GraphError>([&] { mirror.run(step); }), HasSubstr("'spare[0]'"));
}

struct RHIZOME_KERNEL Copy {
  Ints values;
  const Ints* source = nullptr;
  void gpuMethod() { values[0] += source ? source->front() : 1; }
};

TEST_F(HostChanges, ThatEndAnObjectAreToldFromAssignments) {
  std::optional<Copy> kernel;
  for (std::size_t length = 10; length < 40; length += 10) {
    mirror.run(kernel.emplace(Copy{Ints(length, 5)}));
    mirror.pull();
    EXPECT_EQ(kernel->values[0], 6);
  }
  const auto refusalOfCopy = [&] { return messageOf<GraphError>([&] { mirror.run(*kernel); }); };
  kernel->values = Ints(3);
  EXPECT_THAT(refusalOfCopy(), HasSubstr("'values'"));

  alignas(Ints) std::array<std::byte, sizeof(Ints)> local{};
  kernel->source = new (local.data()) Ints(100);
  mirror.push(*kernel);
  mirror.run(*kernel);
  std::destroy_at(kernel->source);
  EXPECT_THAT(refusalOfCopy(), AllOf(HasSubstr("'*source'"), HasSubstr("freed")));
  local.fill(std::byte{0x11});
  EXPECT_THAT(refusalOfCopy(), HasSubstr("'*source'"));
}

TEST(SanitizedKernels, WarnOnceThatTheHostChecksNothing) {
  Survey survey;
  ::testing::internal::CaptureStderr();
  EXPECT_TRUE(RunsLikeHost(survey));
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), Not(HasSubstr("checks nothing")));
  for (const bool isFirst : {true, false}) {
    ::testing::internal::CaptureStderr();
    Device::host().run(survey);
    EXPECT_EQ(::testing::internal::GetCapturedStderr().find("checks nothing") != std::string::npos, isFirst);
  }
}

}  // namespace
}  // namespace rhizome::testing
