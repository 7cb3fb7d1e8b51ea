// Images that earlier releases wrote must open for ever. No file in `stored` may be changed or made again.
#include "tests/graph/copies.hpp"
#include "tests/graph/field_uses.hpp"

namespace rhizome::testing {
namespace {

TEST(StoredImages, OfVersion1Open) {
  kinds::forEachKind([]<class T>(const char* name, std::type_identity<T>) {
    SCOPED_TRACE(name);
    const Graph<T> stored = deserialize<T>(Image::load(std::string(STORED_IMAGES "/1/") + name + ".image"));
    T expected;
    EXPECT_TRUE(IsClean(compare(expected, *stored)));
    EXPECT_EQ(kinds::use(*stored), kinds::use(expected));
  });
}

}  // namespace
}  // namespace rhizome::testing
