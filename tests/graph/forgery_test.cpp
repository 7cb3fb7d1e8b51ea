// A short run of what tests/load/image_fuzzer.cpp does for as long as it is let. The sanitizers report the failures.
#include "tests/graph/copies.hpp"
#include "tests/graph/forged_images.hpp"

namespace rhizome::testing {
namespace {

/// Most changes are small, and near the end, where the values are.
std::vector<std::byte> mutated(std::vector<std::byte> bytes, std::mt19937& random) {
  for (int changes = 1 + random() % 3; changes > 0; --changes) {
    const std::size_t at =
        bytes.size() - 1 - random() % (random() % 4 == 0 ? bytes.size() : std::min<std::size_t>(bytes.size(), 300));
    const int old = std::to_integer<int>(bytes[at]);
    const std::array<int, 5> choices{old + 1, old - 1, old ^ 1 << random() % 8, 0, static_cast<int>(random() % 256)};
    bytes[at] = static_cast<std::byte>(choices[random() % choices.size()]);
  }
  return bytes;
}

TEST(Images, ThatAreForgedGiveAnErrorOrASoundGraph) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
  kinds::forEachKind([&]<class T>(const char* name, std::type_identity<T>) {
    const Image image = serialize(T());
    const std::vector good(image.bytes().begin(), image.bytes().end());
    EXPECT_TRUE(kinds::tryForgery<T>(good)) << name;
    constexpr int tries = 120;
    int accepted = 0;
    for (int count = 0; count < tries; ++count) accepted += kinds::tryForgery<T>(mutated(good, random)) ? 1 : 0;
    EXPECT_TRUE(accepted > 0 && accepted < tries) << name << ": " << accepted;
  });
}

/// The image of `object`, in which the bytes `from` occur once, with `to` in their place and a right checksum.
template <class T>
Image edited(const T& object, std::string_view from, std::string_view to) {
  const Image image = serialize(object);
  std::string text(reinterpret_cast<const char*>(image.bytes().data()), image.bytes().size());
  EXPECT_TRUE(text.find(from) != std::string::npos && text.find(from) == text.rfind(from));
  text.replace(text.find(from), from.size(), to);
  const std::span bytes = std::as_writable_bytes(std::span(text));
  runtime::image::seal(bytes);
  return Image(bytes);
}

template <class T>
std::string refusalOf(const T& object, std::string_view from, std::string_view to) {
  return messageOf<GraphError>([&] { (void)deserialize<T>(edited(object, from, to)); });
}

TEST(Images, AreRefusedForWhatNoObjectCouldHold) {
  using namespace std::string_view_literals;
  EXPECT_THAT(refusalOf(std::pair('@', true), "@\1", "@\2"), HasSubstr("a bool is neither"));
  EXPECT_THAT(refusalOf(std::pair('@', std::variant<char, bool>('#')), "@\1#", "@\3#"),
              HasSubstr("no such alternative"));
  EXPECT_THAT(refusalOf(std::pair('@', std::vector{'#'}), "@\2#", "@\x7e#"), HasSubstr("more values than it has"));
  EXPECT_THAT(refusalOf(std::set{'@', '#'}, "#@", "@@"), HasSubstr("two equal keys"));
  EXPECT_THAT(refusalOf(std::unordered_set{'@', '#'}, "#@", "@@"), HasSubstr("two equal keys"));
  EXPECT_THAT(refusalOf(std::unordered_set{'@'}, "\0\0\0\0\0\x80\x3f"sv, "\0\0\1\0\0\x80\x3f"sv),
              HasSubstr("more memory"));
  EXPECT_THAT(refusalOf(std::pair('@', std::make_shared<int>()), "@\5\0"sv, "@\x9\0"sv), HasSubstr("leads to nothing"));
  EXPECT_THAT(refusalOf(kinds::Names(), "kinds::parity: int (int)", "kinds::parody: int (int)"), HasSubstr("parody"));
}

TEST(Images, WithKeysOutOfOrderGiveContainersInOrder) {
  EXPECT_EQ(*deserialize<std::set<char>>(edited(std::set{'#', '@', '~'}, "#@~", "~#@")), (std::set{'#', '@', '~'}));
}

TEST(Images, OfAnUnknownVersionSaySo) {
  EXPECT_THAT(refusalOf(7, "Rhizome\1", "Rhizome\2"), HasSubstr("unknown version 2"));
  EXPECT_THAT(refusalOf(7, "\x89Rhizome", "Rhizome1"), HasSubstr("an earlier Rhizome"));
}

}  // namespace
}  // namespace rhizome::testing
