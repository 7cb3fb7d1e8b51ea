// Saves one image for each kind of change.
#include "types.hpp"

namespace {

Option optionOf(float strike, Right right) {
  return {strike, std::make_unique<std::vector<std::string>>(40, "note"), right, -3, 5, nullptr, nullptr};
}

void saveScene() {
  const auto triangle = std::make_shared<Polygon>();
  triangle->count = 3;
  Scene scene{{triangle, std::make_shared<Square>(), triangle},
              std::make_unique<Square>(),
              std::make_shared<std::string>("title"),
              {},
              twice,
              &Shape::corners,
              scaling(7)};
  scene.seenTitle = scene.title;
  scene.global = negated;
  rhizome::serialize(scene).save("scene.image");
}

void saveBook() {
  Book book{};
  for (int index = 0; index < 5000; ++index)
    book.options.push_back(optionOf(static_cast<float>(index), index % 2 == 0 ? Right::Call : Right::Put));
  book.listed.push_back(optionOf(0.25, Right::Put));
  book.shared = std::make_shared<Option>(optionOf(0.5, Right::Call));
  book.options[1].hedge = book.shared;
  book.shared->parent = &book.options[1];
  book.listed.front().parent = &book.listed.front();
  const auto gone = std::make_shared<Gone>();
  gone->option = std::make_shared<Option>(optionOf(1, Right::Put));
  gone->option->hedge = book.shared;
  book.removed = gone;
  book.inside = &book.options[4999].right;
  book.end = book.options.data() + 5000;
  book.view = std::span(book.options).subspan(2, 3);
  book.position = book.listed.begin();
  book.member = &Option::right;
  book.access = static_cast<Access>(Read | Run);
  book.numbers = {-1, 2};
  book.number = std::make_shared<int>(-8);
  book.byRight = {{Right::Call, 1}, {Right::Put, 2}};
  book.hashedByRight = {{Right::Call, 1}, {Right::Put, 2}};
  book.dates = {{1, 2030}, {2, 2020}};
  book.hashedDates = {{1, 2030}, {2, 2020}};
  for (const Date& date : book.dates) book.queue.push(date);
  rhizome::serialize(book).save("book.image");
}

}  // namespace

int main() {
  saveScene();
  saveBook();
  rhizome::serialize(std::vector{Settings{4}}).save("settings.image");
  rhizome::serialize(Retyped()).save("retyped.image");
  rhizome::serialize(Narrowed()).save("narrowed.image");
  rhizome::serialize(NeedsArgument()).save("argument.image");
  rhizome::serialize(NeedsReference()).save("reference.image");
  rhizome::serialize(Callback()).save("closure.image");
  rhizome::serialize(Gauge{Level::High}).save("enumerator.image");
  rhizome::serialize(Drawing{std::make_unique<Gone>()}).save("subclass.image");
  Cursor cursor;
  cursor.pointer = &cursor.target;
  rhizome::serialize(cursor).save("pointer.image");
  rhizome::serialize(Rebased()).save("base.image");
  rhizome::serialize(Lower()).save("moved.image");
  Bounds bounds;
  bounds.end = std::end(bounds.array);
  rhizome::serialize(bounds).save("end.image");
  Raw raw;
  raw.bytes = reinterpret_cast<char*>(&raw.date);
  rhizome::serialize(raw).save("bytes.image");
  rhizome::serialize(Untouched{{{"key", 1}}, {{'a'}}, std::make_shared<Cell<short>>(), {8}}).save("untouched.image");
  rhizome::serialize(Punned()).save("union.image");
  rhizome::serialize(Waiting()).save("heap.image");
}
