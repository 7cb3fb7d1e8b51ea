// What cannot be copied is refused by its path, never copied wrongly.
#include <any>
#include <functional>
#include <memory>
#include <optional>
#include <sstream>

#include "tests/graph/copies.hpp"

namespace rhizome::testing {
namespace {

template <class Field>
struct Holder {
  struct Item {
    Field field{};
  };
  std::optional<Item> item{std::in_place};
};

template <class Field>
void expectRefused(const Holder<Field>& holder) {
  SCOPED_TRACE(__PRETTY_FUNCTION__);
  EXPECT_THAT(messageOf<GraphError>([&] { (void)serialize(holder); }), HasSubstr("item->field"));
  EXPECT_THAT(messageOf<GraphError>([&] { compare(holder, holder); }), HasSubstr("item->field"));
}

template <class Field>
void expectRefusedValue(Field value) {
  expectRefused(Holder<Field>{{{std::move(value)}}});
}

TEST(Refusals, OpaqueTypes) {
  expectRefused(Holder<std::ostringstream>());
  expectRefusedValue(1.0L);
}

TEST(Refusals, AUnionWithAPointerButNotOneOfNumbers) {
  union Either {
    long number;
    int* pointer;
  };
  union Numbers {
    long whole;
    double real;
  };
  expectRefusedValue(Either{1});
  EXPECT_EQ(copyOf(Numbers{.real = 0.5})->real, 0.5);
}

TEST(Refusals, PointersToAnUnknownExtent) {
  int outside = 0;
  const auto onHeap = std::make_unique<int>();
  expectRefusedValue(static_cast<void*>(&outside));
  expectRefusedValue(static_cast<void*>(onHeap.get()));
  EXPECT_TRUE(RoundTrips(Holder<std::unique_ptr<int[]>>()));
  EXPECT_TRUE(RoundTrips(Holder<void*>()));
}

TEST(Refusals, ConcernOnlyObjectsThatExist) {
  Holder<std::ostringstream> holder;
  holder.item.reset();
  EXPECT_TRUE(RoundTrips(holder));
}

}  // namespace
}  // namespace rhizome::testing
