// What the front end says about types.
#include "tests/driver/workspace.hpp"
#include "translator/host_abi/host_compiler.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

class TypeTables : public Workspace {
 protected:
  /// Describes `Subject`.
  const format::Type& describe(const std::string& source) {
    write("t.cpp", rootsHeader + source + "\nauto* root = &rhizome::detail::typeRoot<Subject>;");
    const CompilerCommand command = parseCommand({}, {"g++", "-std=c++20", "-I" SOURCE_FOLDER "/runtime/include"});
    parsed_ = parseSource({path("t.cpp"), command.languageFlags, identifyCompiler(command), ".unique"}, context_);
    return type(parsed_.unit.roots.at(0).type);
  }

  const format::Type& type(format::TypeId id) const { return parsed_.unit.types.at(id); }

  llvm::LLVMContext context_;
  ParsedSource parsed_;
};

TEST_F(TypeTables, ListBasesAndPrivateMembers) {
  const format::Type& subject = describe(R"(
    struct Base { short id; };
    class Subject : Base { const double weight = 1; unsigned low : 3, high : 9; float grid[2][3]; const Subject* next; };)");
  EXPECT_EQ(subject.size, 56U);
  ASSERT_EQ(subject.fields.size(), 6U);
  EXPECT_EQ(subject.fields[0].role, format::Field::Role::Base);
  EXPECT_EQ(subject.fields[1].name, "weight");
  EXPECT_EQ(subject.fields[1].offset, 8U);
  EXPECT_TRUE(subject.fields[1].isConst);
  EXPECT_EQ(subject.fields[3].bitOffset, 3);
  EXPECT_EQ(subject.fields[3].bitWidth, 9);
  EXPECT_EQ(type(subject.fields[4].type).count, 2U);
  EXPECT_EQ(&type(type(subject.fields[5].type).element), &subject);
  EXPECT_TRUE(type(subject.fields[5].type).elementIsConst);
}

TEST_F(TypeTables, NameLibraryClassesWithTheirArguments) {
  const format::Type& subject = describe("using Subject = std::span<const int, 7>;");
  EXPECT_EQ(subject.libraryName, "std::span");
  ASSERT_EQ(subject.arguments.size(), 2U);
  EXPECT_EQ(type(subject.arguments[0].type).kind, format::Kind::Signed);
  EXPECT_TRUE(subject.arguments[0].isConst);
  EXPECT_EQ(subject.arguments[1].value, 7U);
}

TEST_F(TypeTables, KeepInternalTypesApart) {
  const format::Type& subject = describe("struct Shared {}; namespace { struct Subject { Shared shared; }; }");
  EXPECT_THAT(subject.key, ::testing::EndsWith(".unique"));
  EXPECT_EQ(type(subject.fields.at(0).type).key, "6Shared");
}

}  // namespace
}  // namespace rhizome::translator
