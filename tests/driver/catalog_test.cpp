// What the catalog says about a program: its types, and what each kernel does with them.
#include "tests/driver/workspace.hpp"
#include "translator/driver/compile.hpp"
#include "translator/host_abi/host_compiler.hpp"
#include "translator/link/allocation_sizes.hpp"
#include "translator/link/program.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

class Catalog : public Workspace {
 protected:
  void translate(const std::string& source) {
    write("t.cpp", rootsHeader + source);
    const CompilerCommand command = parseCommand({}, {"g++", "-std=c++20", "-I" SOURCE_FOLDER "/runtime/include"});
    llvm::LLVMContext context;
    const Source parsed{path("t.cpp"), command.languageFlags, identifyCompiler(command), ".unique", true};
    const Unit unit = packUnit(parseSource(parsed, context), {});
    LoweringReport report{llvm::errs()};
    catalog = translateProgram({&unit, 1}, report);
  }

  const format::Program& kernel() const { return catalog.programs.at(0); }

  /// The names of those members that are the user's.
  Words namesOf(const std::vector<format::FieldId>& fields) const {
    Words names;
    for (const auto [type, index] : fields)
      if (catalog.types.at(type).libraryName.empty()) names.push_back(catalog.types[type].fields.at(index).name);
    return names;
  }

  /// "SYMBOL SIZE" for each type with a vtable.
  Words vtables() const {
    Words found;
    for (const format::Type& type : catalog.types)
      if (type.vtable != format::none)
        found.push_back(catalog.symbols[type.vtable] + " " + std::to_string(type.vtableSize));
    return found;
  }

  /// The host symbols of the kernel's variables, or of its constants.
  Words statics(bool travelling) const {
    Words found;
    for (const std::uint32_t index : kernel().statics)
      if (const format::Static& entry = catalog.statics[index]; entry.symbol != format::none)
        if ((entry.type != format::none) == travelling) found.push_back(catalog.symbols[entry.symbol]);
    return found;
  }

  format::Catalog catalog;
};

TEST_F(Catalog, HasTheDynamicClassesThatARootMayReach) {
  translate(R"(#include <memory>
    struct Shape { virtual int sides(); };
    struct Square : Shape { virtual void turn(); };
    struct Tile : Square {};
    struct Unrelated { virtual void f(); };
    std::shared_ptr<Shape> made = std::make_shared<Tile>(), adopted(new Square);
    auto* root = &rhizome::detail::typeRoot<std::shared_ptr<Shape>>;)");
  EXPECT_THAT(vtables(), IsSupersetOf({"_ZTV5Shape 24", "_ZTV6Square 32", "_ZTV4Tile 32",
                                       "_ZTVSt15_Sp_counted_ptrIP6SquareLN9__gnu_cxx12_Lock_policyE2EE 56",
                                       "_ZTVSt23_Sp_counted_ptr_inplaceI4TileSaIvELN9__gnu_cxx12_Lock_policyE2EE 56"}));
  EXPECT_THAT(vtables(), Not(Contains("_ZTV9Unrelated 24")));
}

TEST_F(Catalog, ListsFunctionsThatAPointerMayHold) {
  translate(R"(
    int taken(int x) { return x; }
    int called(int x) { return x; }
    struct Shape { virtual int sides() { return 0; } } shape;
    inline auto lambda() { return +[](int x) { return called(x); }; }
    int (*functions[])(int) = {taken, lambda()};
    auto* root = &rhizome::detail::typeRoot<int>;)");
  Words symbols;
  for (const format::Function& function : catalog.functions) symbols.push_back(catalog.symbols[function.symbol]);
  EXPECT_THAT(symbols, UnorderedElementsAre("_Z5takeni", "_ZZ6lambdavENUliE_4_FUNEi"));
}

TEST_F(Catalog, HasVtablesAmongTheStaticsOfAKernelThatReadsThem) {
  const std::string classes = R"(
    struct Body { int mass; };
    struct Moving : virtual Body { int speed; };
    struct Ion : Moving { int charge; } ion;
    struct RHIZOME_KERNEL K { Moving* moving; void gpuMethod() { )";
  translate(classes + "++moving->speed; } };");
  EXPECT_FALSE(kernel().readsVtables);
  EXPECT_THAT(kernel().statics, IsEmpty());
  translate(classes + "++moving->mass; } };");
  EXPECT_TRUE(kernel().readsVtables);
  EXPECT_THAT(statics(false), Contains("_ZTV3Ion"));
}

TEST_F(Catalog, SendsGuardsAndTemporariesAsVariables) {
  translate(R"(
    int seed = 1;
    int&& kept = 2;
    int next() { static int counter = seed; return ++counter; }
    struct RHIZOME_KERNEL K { void gpuMethod() { kept += next(); } };)");
  EXPECT_THAT(statics(true), UnorderedElementsAre("seed", "_ZGR4kept_", "_ZZ4nextvE7counter", "_ZGVZ4nextvE7counter"));
}

TEST_F(Catalog, RefusesATemporaryThatCannotBeFoundOnTheHost) {
  EXPECT_THROW(translate(R"(
    struct Two { int &&first, &&second; };
    constexpr Two two{1, 2};
    struct RHIZOME_KERNEL K { void gpuMethod() { ++two.second; } };)"),
               UserError);
}

TEST_F(Catalog, ListsTheMembersThatAKernelNames) {
  translate(R"(
    struct Base { int* inherited; };
    struct Pair { int *left, *right; };
    struct RHIZOME_KERNEL K : virtual Base {
      int plain, : 3, *direct, *unused, *hostOnly, *captured, &reference, &unusedReference;
      struct { int *inner, *unusedInner; };
      Pair pair;
      void gpuMethod() {
        auto& [left, right] = pair;
        plain = *direct + reference + *inner + *inherited + *left + [&] { return *captured; }();
        if (!rhizome::onDevice()) ++*hostOnly;
      }
    };)");
  EXPECT_THAT(namesOf(kernel().usedFields),
              UnorderedElementsAre("direct", "captured", "reference", "", "inner", "inherited", "pair", "left"));
}

TEST_F(Catalog, ListsMembersThatAreUsedWithoutBeingNamed) {
  translate(R"(#include <algorithm>
    #include <vector>
    struct Inner { int* nested; };
    struct Assigned { int* a; Inner inner[2]; };
    struct Copied { int* b; };
    struct Mixed { int *c, *d; struct Part { void operator=(const Part&) {} } part; };
    struct Chosen { int* e; float* other; };
    struct Global { int* f; } global;
    struct Passed { int* unused; int n; };
    constexpr int*& folded = global.f;
    struct RHIZOME_KERNEL K {
      std::vector<Assigned> assigned; std::vector<Copied> copied; std::vector<Mixed> mixed; std::vector<Passed> passed;
      Chosen chosen; int* Chosen::*which;
      void gpuMethod() {
        assigned[0] = assigned[1];
        std::copy(copied.begin() + 1, copied.end(), copied.begin());
        mixed[0] = mixed[1];
        for (Passed& each : passed) each.n = *(chosen.*which) + *folded;
      }
    };)");
  EXPECT_THAT(namesOf(kernel().usedFields),
              UnorderedElementsAre("assigned", "copied", "mixed", "passed", "chosen", "which", "a", "inner", "nested",
                                   "b", "c", "d", "part", "e", "f"));
}

TEST_F(Catalog, ListsThePointersThatAreIndexed) {
  translate(R"(#include <algorithm>
    #include <cstring>
    #include <numeric>
    struct First { long id; };
    struct Second { int value; };
    struct Both : First, Second {};
    int at(int* const& numbers, int i) { return numbers[i]; }
    struct RHIZOME_KERNEL K {
      int *direct, *passed, *viewed, *summed, *captured, *stored, *copied, *single, *copiedOnce, *scratch, n;
      Both *many, *converted;
      void gpuMethod() {
        scratch = stored;
        std::memcpy(copied, copiedOnce, sizeof(int));
        std::memset(copied, 0, 2 * sizeof(int));
        *single = direct[n] + at(passed, n) + std::span(viewed, 3)[n] + std::accumulate(summed, summed + n, 0) +
                  [p = captured] { return p[1]; }() + scratch[n] + many[n].value + converted->value;
      }
    };)");
  EXPECT_THAT(namesOf(kernel().pointers.indexedFields),
              UnorderedElementsAre("direct", "passed", "viewed", "summed", "captured", "stored", "scratch", "copied",
                                   "many", "converted"));
}

TEST_F(Catalog, ListsAPointerWhoseTraceIsLostIfItsTypeIsIndexed) {
  translate(R"(#include <algorithm>
    #include <vector>
    struct Node { int value; };
    struct RHIZOME_KERNEL K {
      int *stored, *compared, *read, &least; Node* neverIndexed; int* chosen[1]; Node* chosenNode[1]; int* row;
      void gpuMethod() {
        chosen[0] = stored;
        chosenNode[0] = neverIndexed;
        row[1] = compared == nullptr || compared == row ? *read : std::min(least, 3);
      }
    };)");
  EXPECT_THAT(namesOf(kernel().pointers.indexedFields), UnorderedElementsAre("stored", "compared", "row"));
}

TEST_F(Catalog, ListsTheViewsThatRawPointersAreTakenFrom) {
  translate(R"(#include <numeric>
    #include <vector>
    struct Point { long x, y; };
    struct RHIZOME_KERNEL K {
      std::span<int> walked; std::span<float> data; std::span<double> element; std::span<Point> member;
      std::vector<int> own;
      void gpuMethod() {
        own.data()[1] = std::accumulate(walked.begin(), walked.end(), walked[1]) + data.data()[5] + (&element[0])[5] +
                        (&member[0].x)[5];
      }
    };)");
  Words exposed;
  for (const format::TypeId type : kernel().pointers.exposedTypes) exposed.push_back(catalog.types[type].name);
  EXPECT_THAT(exposed, UnorderedElementsAre("float", "double", "Point"));
}

TEST_F(Catalog, HasGuardsAndAllocationSizesOnlyForIndexedPointers) {
  const std::string start = R"(#include <vector>
    struct RHIZOME_KERNEL K { std::vector<int> all; std::span<int> some; int *one, *unused; void gpuMethod() { )";
  translate(start + "all[*one] = some[2]; } };");
  EXPECT_FALSE(kernel().guarded || needsAllocationSizes(catalog));
  translate(start + "all[one[1]] = some[2]; } };");
  EXPECT_TRUE(kernel().guarded && needsAllocationSizes(catalog));
}

TEST_F(Catalog, SaysWhetherConstMayBeWritten) {
  const std::string start = R"(
    struct RHIZOME_KERNEL K { const int* in; mutable int count; int out; void gpuMethod() { )";
  for (const auto& [code, writes] :
       {std::pair("out = *in;", false), {"++count;", true}, {"*(int*)in = 1;", true}, {"*(int*)(long)in = 1;", true}}) {
    translate(start + code + "} };");
    EXPECT_EQ(kernel().pointers.writesConst, writes) << code;
  }
}

TEST_F(Catalog, ListsBasesWithoutAVtableThatAreCastDown) {
  translate(R"(#include <list>
    struct Plain { int tag; };
    struct Larger : Plain { int extra; };
    struct Dynamic { virtual void f(); };
    struct Derived : Dynamic { int extra; };
    struct RHIZOME_KERNEL K {
      Plain* plain; Dynamic* dynamic; std::list<int> list;
      void gpuMethod() { list.front() = static_cast<Larger*>(plain)->extra + static_cast<Derived&>(*dynamic).extra; }
    };)");
  ASSERT_EQ(kernel().pointers.downcastTypes.size(), 1U);
  EXPECT_EQ(catalog.types[kernel().pointers.downcastTypes[0]].name, "Plain");
}

}  // namespace
}  // namespace rhizome::translator
