// Loads the images of writer.cpp after the types have changed, and prints each check that fails and each refusal. It
// never makes a shape or a shared pointer, so it has no code of its own for those.
#define LATER
#include <cstdio>
#include <rhizome/errors.hpp>

#include "types.hpp"

#define CHECK(...) ((__VA_ARGS__) ? 0 : std::printf("FAILED: %s\n", #__VA_ARGS__))

namespace {

template <class T>
rhizome::Graph<T> load(const std::string& name) {
  return rhizome::deserialize<T>(rhizome::Image::load(name + ".image"));
}

void checkScene() {
  const auto scene = load<Scene>("scene");
  CHECK(scene->shapes[0] == scene->shapes[2] && scene->shapes[0].use_count() == 2);
  CHECK(scene->shapes[0]->corners() == 3 && dynamic_cast<Square*>(scene->shapes[1].get()));
  CHECK(scene->sole->edges() == -1 && *scene->seenTitle.lock() == "title");
  CHECK(scene->function == &twice && (*scene->sole.*scene->measure)() == 4);
  CHECK(scene->scale(6) == scaling(7)(6));
  CHECK(std::ranges::equal(rhizome::serialize(*scene).bytes(), rhizome::Image::load("scene.image").bytes()));
  CHECK(scene->global(1) == std::function(negated)(1) && scene->ticket.number == 3);
  CHECK(load<Untouched>("untouched")->inner.note == "added to a template");
  scene->shapes.clear();
}

void checkBook() {
  const auto book = load<Book>("book");
  const Option& second = book->options.at(1);
  CHECK(book->options.size() == 5000 && book->options[4998].right == Right::Call && book->options[4998].strike == 4998);
  CHECK(second.strike == 1 && second.right == Right::Put && second.lots == -3 && second.state == 5);
  CHECK(second.hedge == book->shared && book->shared->parent == &second && book->shared.use_count() == 2);
  CHECK(book->inside == &book->options[4999].right && book->end == book->options.data() + 5000);
  CHECK(book->view.data() == &book->options[2] && book->view.size() == 3);
  CHECK(book->position == book->listed.begin() && book->position->parent == &book->listed.front());
  CHECK(book->member == &Option::right && book->access == (Read | Run));
  CHECK(book->numbers == std::vector<long>{-1, 2} && *book->number == -8);
  CHECK(book->byRight.begin()->first == Right::Put && book->byRight.at(Right::Call) == 1);
  CHECK(book->hashedByRight.at(Right::Call) == 1 && book->hashedByRight.at(Right::Put) == 2);
  CHECK(book->dates.begin()->year == 2020 && book->dates.contains({2030, 1}) && book->dates.contains({2020, 2}));
  book->queue.push({2000, 1});
  CHECK(book->queue.top().year == 2030);
  CHECK(book->hashedDates.contains({2030, 1}) && book->hashedDates.contains({2020, 2}));
}

void checkSettings() {
  const auto all = load<std::vector<Settings>>("settings");
  Settings& added = all->at(0);
  CHECK(added.kept == 4 && added.constant == 42 && added.right == Right::Call && added.pair[0] == 0.5);
  CHECK(added.optional == 3 && added.bits == 9 && added.function == &twice);
  CHECK(added.text == "a default that needs a block" && std::string(added.literal) == "literal");
  CHECK(added.named == "name" && added.path->filename() == "bin");
  CHECK(added.computed == 0 && added.fromMember == 0 && added.plain == 0 && !added.pointer);
  CHECK(added.map.emplace("key", 1).second && added.table.insert(1).second && std::get<0>(added.choice).empty());
  CHECK(added.limits.most == 10 && added.limits.steps.size() == 2 && added.constructed.ready);
  CHECK(added.engine() == std::mt19937()());  // NOLINT(cert-msc51-cpp)
}

template <class T>
void printRefusal(const char* name) {
  try {
    load<T>(name);
    std::printf("FAILED: %s is accepted\n", name);
  } catch (const rhizome::GraphError& error) {
    std::printf("%s: %s\n", name, error.what());
  }
}

}  // namespace

int main() {
  checkScene();
  checkBook();
  checkSettings();
  printRefusal<Retyped>("retyped");
  printRefusal<Narrowed>("narrowed");
  printRefusal<NeedsArgument>("argument");
  printRefusal<NeedsReference>("reference");
  CHECK(Callback().action() == 2);
  printRefusal<Callback>("closure");
  printRefusal<Gauge>("enumerator");
  printRefusal<Drawing>("subclass");
  printRefusal<Cursor>("pointer");
  printRefusal<Rebased>("base");
  printRefusal<Lower>("moved");
  printRefusal<Bounds>("end");
  printRefusal<Raw>("bytes");
  printRefusal<Punned>("union");
  printRefusal<Waiting>("heap");
}
