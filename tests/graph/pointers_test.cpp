// A round trip keeps sharing, cycles, dynamic types and pointers into the middle of other things.
#include <array>
#include <cstring>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "tests/graph/copies.hpp"

namespace rhizome::testing {
namespace {

struct Link {
  int value = 0;
  Link* next = nullptr;
};

TEST(Pointers, RawOnesKeepSharingAndCycles) {
  Link first{1};
  Link second{2, &first};
  first.next = &second;
  const auto copy = copyOf(std::vector<Link*>{&first, nullptr, &second, &first});
  const std::vector<Link*>& links = *copy;
  EXPECT_TRUE(links[0] != &first && links[0] == links[3] && !links[1]);
  EXPECT_TRUE(links[0]->next == links[2] && links[2]->next == links[0] && links[2]->value == 2);
}

TEST(Pointers, LongChainsNeedNoDeepStack) {
  struct Owner {
    std::unique_ptr<Owner> next;
    std::shared_ptr<Owner> shared;
    Owner* any() const { return next ? next.get() : shared.get(); }
  };
  constexpr int length = 100'000;
  std::vector<Link> links(length);
  for (int i = 1; i < length; ++i) links[i] = {i, &links[i - 1]};
  const auto copy = copyOf(links.back());
  int count = 0;
  for (const Link* link = copy.get(); link; link = link->next) count += link->value == length - 1 - count;
  EXPECT_EQ(count, length);

  Owner head;
  Owner* last = &head;
  for (int i = 0; i < length; ++i) {
    if (i < length / 2)
      last->next = std::make_unique<Owner>();
    else
      last->shared = std::make_shared<Owner>();
    last = last->any();
  }
  EXPECT_TRUE(RoundTrips(head));
  while (head.any()) head = Owner(std::move(*head.any()));  // Its own destructor would recurse.
}

struct Interior {
  std::vector<const void*> places;  // Declared first, so the walk meets the pointers before what they point into.
  int* element = nullptr;
  int* end = nullptr;
  Link* inNode = nullptr;
  std::vector<int>::iterator position;
  std::vector<int> numbers{1, 2, 3, 4};
  std::string brief = "abc", lengthy = longText();
  std::deque<int> queue = std::deque<int>(300);
  std::list<Link> list{{1}, {2}};
  std::map<int, int> map{{1, 2}, {3, 4}};
  std::optional<Link> optional = Link{5};
  std::shared_ptr<Link> shared = std::make_shared<Link>();

  std::vector<const void*> addresses() const {
    return {this,
            &numbers,
            &numbers[1],
            &brief[2],
            &lengthy[39],
            &queue[299],
            &list.back().next,
            &map.at(3),
            &optional->next,
            &shared->next,
            brief.c_str() + 3,
            lengthy.c_str() + 40};
  }
};

TEST(Pointers, InteriorOnesLeadIntoTheCopy) {
  Interior original;
  original.places = original.addresses();
  original.element = &original.numbers[2];
  original.end = original.numbers.data() + 4;
  original.inNode = &original.list.front();
  original.position = original.numbers.begin() + 1;
  const auto copy = copyOf(original);
  EXPECT_EQ(copy->places, copy->addresses());
  EXPECT_EQ(copy->element, &copy->numbers[2]);
  EXPECT_EQ(copy->end, copy->numbers.data() + 4);
  EXPECT_EQ(copy->inNode, &copy->list.front());
  EXPECT_TRUE(copy->position == copy->numbers.begin() + 1);
}

TEST(Pointers, OneMayEndAMemberArray) {
  struct Buffers {
    int beforePadding[3] = {1, 2, 3};
    int* firstEnd = std::end(beforePadding);
    std::array<int, 2> beforePointer[2] = {{4, 5}, {6, 7}};
    int* secondEnd = beforePointer[1].data() + 2;
    int beforeNumber[1] = {8};
    int number = 9;
    int* toNumber = &number;
  };
  Buffers original;
  std::memset(original.firstEnd, 0xff, sizeof(int));  // Padding.
  const auto copy = copyOf(original);
  EXPECT_EQ(copy->firstEnd, std::end(copy->beforePadding));
  EXPECT_EQ(copy->secondEnd, copy->beforePointer[1].data() + 2);
  EXPECT_EQ(*copy->toNumber, 9);
  EXPECT_TRUE(sameBytes(serialize(original), serialize(Buffers())));
}

TEST(Pointers, OneMayEndAMemberArrayThatEndsItsBlock) {
  struct Buffer {
    int* end = std::end(values);
    int values[2] = {1, 2};
  };
  const auto copy = copyOf(std::tuple(std::vector<Buffer>(3), std::make_shared<Buffer>(), std::list<Buffer>(1)));
  const auto& [row, shared, list] = *copy;
  for (const Buffer* buffer : std::array<const Buffer*, 4>{&row.front(), &row.back(), shared.get(), &list.front()})
    EXPECT_EQ(buffer->end, std::end(buffer->values));
}

TEST(Pointers, AMemberMayBeMetBeforeItsObject) {
  Link link{7, &link};
  const auto copy = copyOf(std::pair(&link.next, &link));
  EXPECT_TRUE(copy->first == &copy->second->next && copy->second->next == copy->second);
}

TEST(Pointers, ViewsKeepTheirOverlap) {
  struct Views {
    std::span<int> left, right, none;
    std::span<const int, 2> fixed;
    std::string_view word, literal;
    std::string text;
    std::initializer_list<int> listed;
  };
  int cells[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  const std::span all(cells);
  Views views{all.subspan(1, 4), all.subspan(3, 4), {}, all.subspan<4, 2>(), {}, "literal", "two words", {8, 9}};
  views.word = std::string_view(views.text).substr(4);
  const auto copy = copyOf(views);
  EXPECT_TRUE(copy->left.data() != &cells[1] && copy->left[0] == 1 && copy->right.back() == 6 && copy->none.empty());
  EXPECT_TRUE(copy->right.data() == &copy->left[2] && copy->fixed.data() == &copy->left[3]);
  EXPECT_TRUE(copy->word.data() == &copy->text[4] && copy->word == "words" && copy->literal == "literal");
  EXPECT_TRUE(copy->listed.begin() != views.listed.begin() && copy->listed.begin()[1] == 9);
}

TEST(Pointers, ReferencesAreFollowed) {
  struct Referring {
    int own;
    int& inner;
    const std::string& outer;
    std::reference_wrapper<const std::string> wrapped;
  };
  const std::string text = longText();
  Referring original{3, original.own, text, text};
  const auto copy = copyOf(original);
  EXPECT_TRUE(&copy->inner == &copy->own && &copy->outer != &text && &copy->outer == &copy->wrapped.get());
  EXPECT_EQ(copy->outer, text);
}

int doubled(int value) { return 2 * value; }

TEST(Pointers, FunctionsStayTheSame) {
  using Function = int (*)(int);
  const std::vector<Function> functions{doubled, nullptr, [](int value) { return -value; }};
  EXPECT_TRUE(*copyOf(functions) == functions);
}

TEST(Pointers, SmartOnesKeepTheirOwners) {
  struct Owners {
    std::weak_ptr<Link> watcher, expired, outside;
    std::unique_ptr<Link> sole = std::make_unique<Link>(Link{1}), none;
    std::shared_ptr<Link> made = std::make_shared<Link>(Link{2}), again = made, adopted{new Link{3}}, empty;
    std::shared_ptr<int> alias{made, &made->value};
    std::shared_ptr<Link*> onlyAlias;
  };
  Owners owners;
  const auto outsider = owners.made;
  const auto unowned = std::make_shared<Link>(Link{4});
  owners.watcher = owners.adopted;
  owners.expired = std::make_shared<Link>();
  owners.outside = unowned;
  owners.onlyAlias = {unowned, &unowned->next};
  const auto copy = copyOf(owners);
  EXPECT_TRUE(copy->sole->value == 1 && !copy->none && !copy->empty && copy->expired.expired());
  EXPECT_TRUE(copy->made != owners.made && copy->made == copy->again && copy->alias.get() == &copy->made->value);
  EXPECT_EQ(copy->made.use_count(), 3);
  EXPECT_EQ(copy->onlyAlias.get(), &copy->outside.lock()->next);
  EXPECT_EQ(copy->watcher.lock()->value, 3);
  copy->adopted.reset();
  EXPECT_TRUE(copy->watcher.expired());
}

TEST(Pointers, TheRootMayBeAPartOfWhatItOwns) {
  struct Family {
    struct Child {
      std::shared_ptr<Family> family;
    };
    std::vector<Child> children;
  };
  const auto family = std::make_shared<Family>();
  family->children = {{}, {family}};
  const auto copy = copyOf(family->children[1]);
  EXPECT_EQ(copy.get(), &copy->family->children[1]);
  family->children.clear();
}

TEST(Pointers, OneThatWasCastKeepsItsPlace) {
  struct Cast {
    std::string text = longText();
    RHIZOME_TRANSIENT int hits = 0;
    char* bytes = reinterpret_cast<char*>(&text) + 8;
    int* toHits = &hits;
  };
  const auto copy = deserialize<Cast>(serialize(Cast()));
  EXPECT_TRUE(copy->bytes == reinterpret_cast<char*>(&copy->text) + 8 && copy->toHits == &copy->hits);
}

TEST(Pointers, SharedFromThisFindsTheCopy) {
  struct Self : std::enable_shared_from_this<Self> {};
  const auto copy = copyOf(std::make_shared<Self>());
  EXPECT_TRUE((*copy)->shared_from_this() == *copy);
}

struct Named {
  virtual ~Named() = default;
  virtual int sides() const { return 0; }
  std::string name = longText('n');
};
struct Wide : virtual Named {
  int width = 2;
};
struct Tall : virtual Named {
  std::vector<int> heights{3};
};
struct Tagged {
  char tag = 't';
};
struct Box final : Tagged, Wide, Tall {
  int sides() const override { return width + heights[0] + 1; }
};

TEST(Pointers, DynamicTypesSurviveThroughAnyBase) {
  struct Shapes {
    Tagged* plainBase = nullptr;
    Named* virtualBase = nullptr;
    std::unique_ptr<Tall> secondBase = std::make_unique<Box>();
    std::shared_ptr<Named> made = std::make_shared<Box>(), adopted{new Wide};
    Named* unowned = nullptr;
    Tall whole;
  };
  Box box;
  Shapes shapes;
  shapes.virtualBase = shapes.secondBase.get();
  shapes.plainBase = dynamic_cast<Box*>(shapes.virtualBase);
  shapes.unowned = &box;
  const auto copy = copyOf(shapes);
  auto* const owned = dynamic_cast<Box*>(copy->secondBase.get());
  ASSERT_NE(owned, nullptr);
  EXPECT_TRUE(copy->virtualBase == owned && copy->plainBase == owned && owned->name == box.name);
  EXPECT_TRUE(copy->made->sides() == 6 && copy->unowned->sides() == 6 && copy->unowned != &box);
  EXPECT_EQ(dynamic_cast<Wide&>(*copy->adopted).width, 2);
  EXPECT_EQ(copy->whole.name, box.name);
}

TEST(Pointers, TheRootKeepsItsDynamicType) { EXPECT_EQ(copyOf<Named>(Box())->sides(), 6); }

}  // namespace
}  // namespace rhizome::testing
