// Overruns, and uses of memory that is dead or never was.
#include <cstring>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <span>

#include "tests/sanitizer/mistakes.hpp"

namespace rhizome::testing::sanitized_memory {

int table[5] = {1, 2, 3, 4, 5};
int neighbour[5];

[[gnu::noinline]] int* escape(int* pointer) { return pointer; }

constexpr unsigned localLine = __LINE__ + 2;
[[gnu::noinline]] int* addressOfLocal(int value) {
  int local = value;
  return escape(&local);  // NOLINT(clang-analyzer-core.StackAddressEscape)
}

struct Node {
  int value = 1;
  Node* next = nullptr;
};

struct RHIZOME_KERNEL Careless {
  explicit Careless(std::size_t items) : values(items, 1), out(items) { values.reserve(2 * items); }

  unsigned line = 0;
  long one = 1;
  std::vector<int> values, out;
  std::vector<std::string> words{"a word that is too long to be inline"};
  std::unique_ptr<int> owned = std::make_unique<int>(1);

  static constexpr unsigned arrayLine = __LINE__ + 6;
  // NOLINTBEGIN: each line is a mistake.
  // clang-format off
  void gpuMethod() {
    const std::size_t i = globalId();
    if (i != globalSize() - 1) return;
    int array[4] = {1, 2, 3, 4};
    int* const inArray = array;
    std::vector<int> local(3, 1);
    const int& first = local[0];
    int* pointer = owned.get();
    Node* unset;
    int& result = out[i];
    ON_THIS_LINE result = values.data()[values.capacity()];
    ON_THIS_LINE result = values.data()[-one];
    ON_THIS_LINE values.data()[out.data() - values.data()] = 1;
    ON_THIS_LINE result = *(words[0].begin() + 40 * one);
    ON_THIS_LINE std::memset(out.data(), 0, out.size() * sizeof(int) + one);
    ON_THIS_LINE result = escape(table)[4 + one] + neighbour[0];
    ON_THIS_LINE result = escape(reinterpret_cast<int*>(const_cast<char*>("seven!!")))[2 * one];
    ON_THIS_LINE inArray[3 + one] = 1;
    ON_THIS_LINE result = inArray[4];
    ON_THIS_LINE result = escape(array)[-one];
    ON_THIS_LINE result = *local.end();
    ON_THIS_LINE local.resize(100), result = first;
    ON_THIS_LINE owned.reset(), result = *pointer;
    ON_THIS_LINE owned = std::make_unique<int>(), pointer = owned.get(), owned.reset(), *pointer = 1;
    ON_THIS_LINE owned.reset(), delete pointer;
    ON_THIS_LINE delete escape(array);
    ON_THIS_LINE result = *addressOfLocal(1);
    ON_THIS_LINE { { int inner = 1; pointer = &inner; } result = *pointer; }
    ON_THIS_LINE result = unset->value;
    ON_THIS_LINE result = *reinterpret_cast<int*>(one << 40);
    ON_THIS_LINE result = *reinterpret_cast<int*>(words[0].data() + one);
    ON_THIS_LINE const_cast<char*>(one ? "literal" : words[0].c_str())[one] = 'x';
    ON_THIS_LINE result = (values.data() - 1)[one] + *(local.end() - 1) + *escape(array + 3) + escape(inArray - 1)[one];
  }
  static constexpr unsigned lastLine = __LINE__ - 2;
  // clang-format on
  // NOLINTEND
};

TEST(SanitizedMemory, NamesEachMistake) {
  expectMistakes<Careless>(
      3, {"a read at byte 24 overruns the 24 bytes of 'values' .work-item 2 of",
          "a read at byte -4 overruns the 24 bytes of 'values'",
          "a write at byte .* overruns the 24 bytes of 'values'",
          R"(a read at byte 40 overruns the 37 bytes of 'words\[0\]')",
          "a write at byte 12 overruns the 12 bytes of 'out'",
          "a read at byte 20 overruns the 20 bytes of '.*table'",
          "overruns the 8 bytes of a string literal",
          "a write at byte 16 overruns the 16 bytes of the local that was declared at .*:" +
              std::to_string(Careless::arrayLine),
          "a read at byte 16 overruns the 16 bytes of the local",
          "a read at byte -4 overruns the 16 bytes of the local",
          "a read at byte 12 overruns a block of 12 bytes that the kernel allocated",
          "a read of memory that was freed at .*: a use after free",
          "a read of memory that was freed",
          "a write of memory that was freed",
          "memory was freed twice, first at",
          "what was freed had not been allocated",
          "the local that was declared at .*:" + std::to_string(localLine) + ", after its scope or function has ended",
          "after its scope or function has ended",
          "null pointer dereference",
          "leads to no object",
          "a read is misaligned",
          "a write to a string literal, which is a constant",
          ""});
}

struct RHIZOME_KERNEL PastTheEnd {
  explicit PastTheEnd(std::size_t /*items*/) {}

  unsigned line = 0;
  std::map<int, int> table{{1, 1}, {2, 2}, {3, 3}, {4, 4}};
  std::set<int> none;
  std::unique_ptr<std::list<int>> boxed = std::make_unique<std::list<int>>();
  std::list<int> one{1};
  int sum = 0;

  // clang-format off
  void gpuMethod() {
    ON_THIS_LINE ++table.find(9)->second;
    ON_THIS_LINE sum = *none.begin();
    ON_THIS_LINE *std::ranges::find(one, 9) = 50;
    ON_THIS_LINE sum = boxed->front();
    ON_THIS_LINE sum = std::prev(table.end())->second + table.find(2)->second + one.front();
  }
  static constexpr unsigned lastLine = __LINE__ - 2;
  // clang-format on
};

TEST(SanitizedMemory, NamesADereferencedEnd) {
  const std::string end = "the end.. of a map, set or list was dereferenced";
  expectMistakes<PastTheEnd>(1, {end, end, end, end, ""});
}

struct RHIZOME_KERNEL Borrower {
  std::span<int> values;
  const Node* node = nullptr;
  void gpuMethod() { values[0] = node && node->next ? node->next->value : 0; }
};

TEST(SanitizedMemory, NamesAPointerThatAlreadyDanglesOnTheHost) {
  std::vector<int> values(300);
  const auto refusalOf = [](Borrower kernel) { return messageOf<GraphError>([&] { testDevice().run(kernel); }); };
  EXPECT_THAT(refusalOf({{values.data(), 301}}),
              AllOf(HasSubstr("'values'"), HasSubstr("past the end of its heap block")));
  const Node wild{.next = reinterpret_cast<Node*>(0xDEAD'BEEF'000)};
  EXPECT_THAT(refusalOf({values, &wild}), AllOf(HasSubstr("'node->next'"), HasSubstr("has freed, or never had")));
  const std::span stale(values);
  values.resize(5000);
  EXPECT_THAT(refusalOf({stale}),
              AllOf(HasSubstr("'values'"), ::testing::AnyOf(HasSubstr("has freed"), HasSubstr("past the end"))));
}

struct RHIZOME_KERNEL Shift {
  std::vector<int> values{1, 2, 3};
  std::vector<int> out = std::vector<int>(3);

  static constexpr unsigned line = __LINE__ + 1;
  void gpuMethod() { out[globalId()] = values.data()[globalId() + 1]; }
};

TEST(SanitizedMemory, FindsAnOverrunIntoSpareCapacityInEveryWayToLaunch) {
  const Device device = testDevice();
  Shift kernel;
  kernel.values.reserve(100);
  Mirror mirror(device);
  const DeviceGroup group({device, device});
  for (const auto& launch :
       std::vector<std::function<void()>>{[&] { device.run(kernel, 3); }, [&] { group.run(kernel, 3); },
                                          [&] { verify(device, kernel, 3); }, [&] { mirror.run(kernel, 3); }}) {
    const auto fault = thrownBy<KernelFault>(std::cref(launch));
    EXPECT_THAT(fault.what(), HasSubstr("a read at byte 12 overruns the 12 bytes of 'values' (work-item 2 of"));
    EXPECT_EQ(fault.line(), Shift::line);
  }
  EXPECT_EQ(kernel.out, std::vector<int>(3));
}

struct RHIZOME_KERNEL Chain {
  std::unique_ptr<int> owned;
  int* alias = nullptr;
  int seen = 0;

  void gpuMethod() {
    if (alias) seen = *alias;
    if (!alias) alias = (owned = std::make_unique<int>(7)).get();
    if (seen != 0) owned.reset();
  }
};

TEST(SanitizedMemory, KnowsTheBlocksOfEarlierLaunchesOnAMirror) {
  Chain kernel;
  Mirror mirror(testDevice());
  mirror.run(kernel);
  mirror.run(kernel);
  EXPECT_THAT(thrownBy<KernelFault>([&] { mirror.run(kernel); }).what(), HasSubstr("leads to no object"));
}

}  // namespace rhizome::testing::sanitized_memory
