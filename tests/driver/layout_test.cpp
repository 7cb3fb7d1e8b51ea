// Which layout the translator chooses for an array, as `--explain` and `--derived` show it.
#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

class LayoutChoices : public Workspace {
 protected:
  /// The lines of each kernel's section on layout.
  std::string choicesIn(const std::string& kernels) const {
    write("k.cpp", R"(
      #include <memory>
      #include <rhizome/rhizome.hpp>
      #include <string>
      #include <vector>
      using rhizome::globalId;
      struct Body { float x, speed, others[22]; };
      struct Shape { float side; virtual float area() const { return side * side; } };
      Shape* makeShape() { return new Shape; })" +
                       kernels);
    return outputOf("rhizome-translate --explain k.cpp | sed -n '/^  layout/,/^  checks/s/^    //p'");
  }
};

TEST_F(LayoutChoices, AreExplained) {
  EXPECT_EQ(choicesIn(R"(
    struct RHIZOME_KERNEL K {
      std::vector<Body> bodies;
      std::vector<std::string> words;
      std::vector<std::vector<float>> grid;
      std::vector<std::unique_ptr<Shape>> shapes;
      std::vector<int> order;
      void gpuMethod() {
        const std::size_t i = globalId();
        for (const char letter : words[i]) bodies[i].x += letter * bodies[i].speed;
        bodies[i].x += shapes[i]->area() + grid[order[i]][i];
      }
    };)"),
            "bodies: speed, x split out of 96 bytes\n"
            "grid: if rows are equal, their headers are not read\n"
            "order: the range of order is found once, in place of checks\n"
            "shapes: 4 bytes of each object are gathered into arrays\n"
            "shapes: the targets of virtual calls are listed in an array\n"
            "words: if rows are equal, their headers are not read\n"
            "words: on a GPU, rows are interleaved\n");
  EXPECT_THAT(outputOf("rhizome-translate --derived k.cpp"), ::testing::HasSubstr("areFieldsCopied ? xCopy + i * 4"));
}

TEST_F(LayoutChoices, NameWhatPreventedThem) {
  EXPECT_EQ(choicesIn(R"(
    struct Point { float x, y, z; };
    struct RHIZOME_KERNEL Fields {
      std::vector<Body> indexed, scattered;
      std::vector<Point> points;
      void gpuMethod() {
        const std::size_t i = globalId();
        indexed[i].others[i % 22] = scattered[i * i].x + points[i].x + points[i].y;
      }
    };
    struct RHIZOME_KERNEL Grows {
      std::vector<Body> bodies;
      void gpuMethod() { bodies.emplace_back(); }
    };)"),
            "indexed: not split, since it is written, and not every access of it names one field of one element\n"
            "points: not split, since its elements are small\n"
            "scattered: not split, since neighbouring work-items do not access neighbouring elements\n"
            "the host's, since the kernel allocates\n");
}

}  // namespace
}  // namespace rhizome::translator
