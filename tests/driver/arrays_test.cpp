// Programs that specialize `rhizome::Arrays`, and call the functions that the link makes of it.
#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

class ArrayListers : public WithEachCompiler {
 protected:
  void SetUp() override {
    write("show.hpp", R"(
      #include <cstdio>
      #include <rhizome/arrays.hpp>
      #include <rhizome/detail/roots.hpp>
      #include "runtime/types/module.hpp"
      // Prints each span as its offset from `base` and its size, in bytes.
      template <class T> void show(const T& object, const void* base) {
        const auto subject = rhizome::runtime::findType(&rhizome::detail::typeRoot<T>);
        void* address = subject.module->address(subject.module->catalog().types[subject.type].arrays);
        const auto print = [](void* start, const void* data, std::size_t bytes) {
          std::printf("%td+%zu ", static_cast<const char*>(data) - static_cast<char*>(start), bytes);
        };
        if (address) reinterpret_cast<rhizome::format::ListArrays*>(address)(&object, const_cast<void*>(base), print);
        std::printf(address ? "| " : "none | ");
      }
    )");
  }

  std::string compiler() const { return wrapped() + "-I" SOURCE_FOLDER " "; }
};
WITH_EACH_COMPILER(ArrayListers);

TEST_P(ArrayListers, GiveTheSpansOfFullAndPartialSpecializations) {
  write("k.cpp", R"(
    #include <stdexcept>
    #include <vector>
    #include "show.hpp"
    static int storage[16], extra = 0;
    inline std::size_t& scale() { static std::size_t value = 1; return value; }
    std::size_t untranslated();
    namespace {
    struct Two { int *first, *second; std::size_t (*length)(); };
    struct Base { virtual std::size_t size() const { return 1; } int* data = storage; };
    struct Derived : Base { std::size_t size() const override { return 7; } };
    struct Checked { std::vector<int> values; bool isBroken = false; };
    }
    template <class T> struct Row { T* data; std::size_t size; };
    template <> struct rhizome::Arrays<Two> {
      static auto of(const Two& two) {
        return std::tuple(std::span(two.first, two.length() + extra), std::span(two.second, scale() * untranslated()));
      }
    };
    template <class T> struct rhizome::Arrays<Row<T>> {
      static auto of(const Row<T>& row) { return std::span(row.data, row.size); }
    };
    template <> struct rhizome::Arrays<Base> {
      static auto of(const Base& base) { return std::span(base.data, base.size()); }
    };
    template <> struct rhizome::Arrays<Checked> {
      static auto of(const Checked& checked) {
        if (checked.isBroken) throw std::runtime_error("broken");
        return std::span(&checked.values[0], checked.values.size());
      }
    };
    int main() {
      extra = 1, scale() = 2;
      show(Two{storage + 1, storage + 8, [] { return std::size_t(2); }}, storage);
      show(Row<int>{storage + 2, 5}, storage);
      show(Row<const char>{reinterpret_cast<char*>(storage), 5}, storage);
      show<Base>(Derived(), storage);
      show(Derived(), storage);
      show(Checked(), nullptr);
      try { show(Checked{{}, true}, nullptr); } catch (const std::exception& error) { std::printf("%s", error.what()); }
    })");
  write("plain.cpp", "unsigned long untranslated() { return 3; }");
  EXPECT_EQ(outputOf("g++ -c plain.cpp; " + compiler() + "-O2 -s -Wl,--gc-sections k.cpp plain.o $RUNTIME; ./a.out"),
            "4+12 32+24 | 8+20 | 0+5 | 0+28 | none | 0+0 | broken");
}

TEST_P(ArrayListers, AreTakenFromWhicheverFileSeesThem) {
  const std::string row = "template <class T> struct Row { T* data; int size; };\n";
  write("main.cpp", "#include \"show.hpp\"\n" + row + "int main() { int x[4]; show(Row<int>{x, 3}, x); }");
  write("arrays.cpp", "#include <rhizome/arrays.hpp>\n" + row + R"(
    template <class T> struct rhizome::Arrays<Row<T>> {
      static auto of(const Row<T>& row) { return std::span(row.data, row.size); }
    };
    int sizeOf(Row<int> row) { return row.size; }
    struct Unused { char* data; int undefined() const; };
    template <> struct rhizome::Arrays<Unused> {
      static auto of(const Unused& unused) { return std::span(unused.data, unused.undefined()); }
    };)");
  outputOf(compiler() + "-fPIC -c main.cpp arrays.cpp");
  for (const char* objects : {"main.o arrays.o", "arrays.o main.o"})
    EXPECT_EQ(outputOf(compiler() + objects + " $RUNTIME; ./a.out"), "0+12 | ");
  EXPECT_EQ(outputOf(compiler() + "-shared main.o arrays.o $RUNTIME -o all.so; g++ ./all.so; ./a.out"), "0+12 | ");
}

TEST_P(ArrayListers, RefuseAWrongSpecialization) {
  for (const auto& [member, message] : {
           std::pair{"auto of(const Text& text) { return std::span(text.data, 1); }", "needs a public static function"},
           std::pair{"static auto of(Text text) { return std::span(text.data, 1); }", "must take a 'const T&'"},
           std::pair{"static auto of(const Text& text) { return text.data; }", "must return a std::span"},
           std::pair{"static auto of(const Text& text) { return std::span(text.data, length); }",
                     "cannot reach the host's 'length'"},
       }) {
    write("k.cpp", std::string("#include <rhizome/arrays.hpp>\nstruct Text { char* data; };\n") +
                       "static thread_local int length = 1;\ntemplate <> struct rhizome::Arrays<Text> {" + member +
                       "};");
    const std::string output = failureOf(compiler() + "-c k.cpp");
    EXPECT_THAT(output, ::testing::HasSubstr(message));
    EXPECT_EQ(output.find("error:"), output.rfind("error:")) << output;
  }
}

}  // namespace
}  // namespace rhizome::translator
