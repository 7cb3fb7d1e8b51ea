// Containers whose keys refer to other objects run, unless their order depends on where those lie.
#include <algorithm>
#include <bit>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing::keys {

using Ref = std::reference_wrapper<const int>;

struct HashAddress {
  std::size_t operator()(Ref key) const noexcept { return std::hash<const int*>()(&key.get()); }
};
struct HashBits {
  std::size_t operator()(Ref key) const { return std::bit_cast<std::size_t>(key); }
};
struct HashValue {
  std::size_t operator()(Ref key) const { return key.get(); }
};
struct SameObject {
  bool operator()(Ref left, Ref right) const { return &left.get() == &right.get(); }
};
struct ByAddress {
  bool operator()(Ref left, Ref right) const { return &left.get() < &right.get(); }
};
struct ByData {
  bool operator()(std::string_view left, std::string_view right) const {
    return std::less<>()(left.data(), right.data());
  }
};
struct ByLetters {
  static std::string lettersOf(std::string_view word) {
    std::string letters;
    for (const char* next = word.data(); next < word.data() + word.size(); ++next) letters += *next;
    std::reverse(letters.begin(), letters.end());
    return letters;
  }
  bool operator()(std::string_view left, std::string_view right) const { return lettersOf(left) < lettersOf(right); }
};

template <class Set>
struct RHIZOME_KERNEL Find {
  Set set;
  typename Set::key_type wanted;
  bool isFound = false;
  void gpuMethod() { isFound = set.contains(wanted); }
};

template <class Set>
struct RHIZOME_KERNEL Sum {
  Set set;
  int sum = 0;
  void gpuMethod() {
    for (const int value : set) sum += value;
  }
};

template <class Set>
void expectRefused(const Set& set) {
  SCOPED_TRACE(__PRETTY_FUNCTION__);
  Find<Set> kernel{set, *set.begin()};
  const auto isRefusal = AllOf(HasSubstr("'set'"), HasSubstr("its keys hold addresses"));
  EXPECT_THAT(messageOf<GraphError>([&] { testDevice().run(kernel); }), isRefusal);
  EXPECT_THAT(messageOf<GraphError>([&] { Mirror(testDevice()).run(kernel); }), isRefusal);
  EXPECT_THAT(messageOf<GraphError>([&] { (void)serialize(kernel); }), isRefusal);
  EXPECT_TRUE(compare(kernel, kernel).ok());
}

template <class Set>
void expectFound(const Set& set) {
  SCOPED_TRACE(__PRETTY_FUNCTION__);
  Find<Set> kernel{set, *set.begin()};
  testDevice().run(kernel);
  EXPECT_TRUE(kernel.isFound);
  const auto copy = deserialize<Find<Set>>(serialize(kernel));
  EXPECT_TRUE(copy->set.contains(copy->wanted));
}

TEST(AddressKeys, AreRefusedIfTheKernelSearchesByThem) {
  const std::vector<int> values{3, 1, 2};
  expectRefused(std::unordered_set<Ref, HashAddress, SameObject>(values.begin(), values.end()));
  expectRefused(std::unordered_set<Ref, HashBits, SameObject>(values.begin(), values.end()));
  expectRefused(std::set<Ref, ByAddress>(values.begin(), values.end()));
  expectRefused(std::set<std::string_view, ByData>{"fig", "plum"});
}

TEST(AddressKeys, RunIfTheKernelOnlyWalksThroughThem) {
  const std::vector<int> values{3, 1, 2};
  Sum<std::unordered_set<Ref, HashAddress, SameObject>> kernel{{values.begin(), values.end()}};
  testDevice().run(kernel);
  EXPECT_EQ(kernel.sum, 6);
  EXPECT_TRUE(kernel.set.contains(values[1]));
}

TEST(AddressKeys, AreNotThoseThatGoByValue) {
  const std::vector<int> values{3, 1, 2};
  const std::vector<std::string> words{"fig", "plum", "quince"};
  expectFound(std::unordered_set<Ref, HashValue, SameObject>(values.begin(), values.end()));
  expectFound(std::set<Ref, std::less<int>>(values.begin(), values.end()));
  expectFound(std::unordered_set<std::string_view>(words.begin(), words.end()));
  expectFound(std::set<std::string_view, ByLetters>(words.begin(), words.end()));
  using Comparator = bool (*)(std::string_view, std::string_view);
  expectFound(std::set<std::string_view, Comparator>(
      words.begin(), words.end(), [](std::string_view left, std::string_view right) { return left > right; }));
}

}  // namespace rhizome::testing::keys
