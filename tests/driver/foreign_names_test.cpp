// Checks what the translator assumes of Clang's names and of libstdc++'s internals against the installed versions.
#include "tests/driver/workspace.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/host_abi/host_compiler.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/libstdcxx.hpp"

namespace rhizome::translator {
namespace {

class ForeignNames : public Workspace {
 protected:
  void parse(const std::string& source) {
    write("t.cpp", rootsHeader + source);
    const CompilerCommand command = parseCommand({}, {"g++", "-std=c++20", "-I" SOURCE_FOLDER "/runtime/include"});
    parsed = parseSource({path("t.cpp"), command.languageFlags, identifyCompiler(command), ".unique"}, context);
  }

  /// What `describe` says of each instruction of the `extern "C"` function `name`, leaving out the empty answers.
  std::set<std::string> describeEach(llvm::StringRef name,
                                     llvm::function_ref<std::string(llvm::Instruction&)> describe) const {
    std::set<std::string> found;
    for (llvm::Instruction& instruction : llvm::instructions(*parsed.module->getFunction(name)))
      found.insert(describe(instruction));
    found.erase("");
    return found;
  }

  std::ptrdiff_t countIn(llvm::StringRef name, bool (*matches)(const llvm::Value&)) const {
    return llvm::count_if(llvm::instructions(*parsed.module->getFunction(name)), matches);
  }

  /// The symbols of the functions that `name` reaches.
  std::vector<llvm::StringRef> reachedFrom(llvm::StringRef name) const {
    std::vector<llvm::StringRef> symbols;
    for (const llvm::GlobalValue* global : reachableFrom({parsed.module->getFunction(name)}))
      if (llvm::isa<llvm::Function>(global)) symbols.push_back(global->getName());
    return symbols;
  }

  std::set<libstdcxx::Assertion> assertionsReachedFrom(llvm::StringRef name) const {
    std::set<libstdcxx::Assertion> kinds;
    for (const llvm::StringRef symbol : reachedFrom(name)) {
      for (const llvm::CallBase* call : instructionsIn<llvm::CallBase>(*parsed.module->getFunction(symbol))) {
        if (!libstdcxx::isAssertionHandler(calleeName(*call))) continue;
        llvm::StringRef function;
        llvm::StringRef condition;
        llvm::getConstantStringInfo(call->getArgOperand(libstdcxx::assertionFunctionArgument), function);
        llvm::getConstantStringInfo(call->getArgOperand(libstdcxx::assertionConditionArgument), condition);
        kinds.insert(libstdcxx::classifyAssertion(function, condition));
      }
    }
    return kinds;
  }

  llvm::LLVMContext context;
  ParsedSource parsed;
};

TEST_F(ForeignNames, OfClangsValuesAndHelpers) {
  using namespace clang_names;
  using ::testing::Contains;
  using ::testing::ElementsAre;
  parse(R"(
      struct Base { int count; };
      struct Shape : virtual Base { virtual int area(); int side(); };
      struct Pair { float weight; int* target; char letter; };
      void mayThrow();
      extern "C" {
      int callVirtual(Shape& shape) { return shape.area(); }
      int readVirtualBase(Shape& shape) { return shape.count; }
      int callMember(Shape& shape, int (Shape::*method)()) { return (shape.*method)(); }
      long distance(int* first, int* last) { return last - first; }
      long integerDistance(int* first, int* last) { return (long)last - (long)first; }
      const char* literal() { return "text"; }
      int variables(int given) { int local = given; const int& bound = local + 1; if (bound) return 1; return 2; }
      void members(Pair& pair) { pair.weight = 1; pair.target = nullptr; pair.letter = 'a'; }
      float arithmetic(int number) { return (number + 1) * 2.0f; }
      void forbidThrow() noexcept { mayThrow(); }
      int check(int* pointer, int index) { int array[4] = {}; return array[index] / *pointer; }
      })");

  EXPECT_EQ(countIn("callVirtual", isVtableLoad), 1);
  EXPECT_GE(countIn("readVirtualBase", isVtableLoad), 1);
  EXPECT_EQ(countIn("members", isVtableLoad), 0);
  EXPECT_EQ(countIn("callMember", isMemberFunctionChoice), 1);
  EXPECT_EQ(countIn("distance", isPointerSubtraction), 1);
  EXPECT_EQ(countIn("integerDistance", isPointerSubtraction), 0);
  EXPECT_TRUE(
      isStringLiteral(*llvm::cast<llvm::GlobalVariable>(reachableFrom({parsed.module->getFunction("literal")})[1])));

  EXPECT_THAT(describeEach("variables",
                           [](llvm::Instruction& one) {
                             return llvm::isa<llvm::AllocaInst>(one)
                                        ? variableName(llvm::cast<llvm::AllocaInst>(one)).str()
                                        : "";
                           }),
              ElementsAre("bound", "given", "local"));
  EXPECT_THAT(describeEach("members", [](llvm::Instruction& one) { return memberName(one).str(); }),
              ElementsAre("letter", "target", "weight"));
  EXPECT_THAT(
      describeEach("arithmetic",
                   [](llvm::Instruction& one) { return isTemporaryName(one.getName()) ? "" : one.getName().str(); }),
      ElementsAre("number.addr"));
  EXPECT_THAT(describeEach("members",
                           [](llvm::Instruction& one) -> std::string {
                             const std::optional<AccessedMember> member = accessedMember(one);
                             if (!member) return "";
                             constexpr std::array kinds{"unknown", "number", "pointer"};
                             return llvm::formatv("{0}+{1} {2}", member->mangledClass, member->offset,
                                                  kinds.at(static_cast<std::size_t>(accessedType(one))));
                           }),
              ElementsAre("4Pair+0 number", "4Pair+16 unknown", "4Pair+8 pointer"));

  EXPECT_THAT(reachedFrom("forbidThrow"), Contains(terminateCall));
  for (const llvm::StringRef handler : {indexHandler, divisionHandler, nullHandler}) {
    EXPECT_THAT(reachedFrom("check"), Contains(handler));
    EXPECT_TRUE(handler.starts_with(checkHandlerPrefix));
  }
}

TEST_F(ForeignNames, OfLibstdcxxsAssertionsAndSymbols) {
  using namespace libstdcxx;
  using ::testing::Contains;
  using ::testing::ElementsAre;
  using ::testing::Truly;
  parse(R"(
      #include <algorithm>
      #include <any>
      #include <bitset>
      #include <charconv>
      #include <functional>
      #include <memory>
      #include <optional>
      #include <string>
      #include <vector>
      extern "C" {
      int subscript(std::vector<int>& values) { return values[1]; }
      int firstOf(std::vector<int>& values) { return values.front(); }
      int owned(std::unique_ptr<int>& owner) { return *owner; }
      int shared(std::shared_ptr<int>& owner) { return *owner; }
      int optional(std::optional<int>& value) { return *value; }
      int clamped(int value) { return std::clamp(value, 1, 2); }
      bool bitOfSet(std::bitset<70>& bits) { return bits[1]; }
      bool bitOfVector(const std::vector<bool>& bits) { return bits[1]; }
      int checked(std::vector<int>& values) { return values.at(1); }
      void reserve(std::vector<int>& values) { values.reserve(9); }
      void wrap(std::function<void()>& function) { function = [] {}; }
      void store(std::any& any) { any = 1; }
      void print(std::string& text, double value) { text = std::to_string(value); }
      void shortest(char* text, double value) { std::to_chars(text, text + 9, value); }
      })");

  EXPECT_THAT(assertionsReachedFrom("subscript"), ElementsAre(Assertion::BadIndex));
  EXPECT_THAT(assertionsReachedFrom("firstOf"), ElementsAre(Assertion::EmptyContainer));
  EXPECT_THAT(assertionsReachedFrom("owned"), ElementsAre(Assertion::NullPointer));
  EXPECT_THAT(assertionsReachedFrom("shared"), ElementsAre(Assertion::NullPointer));
  EXPECT_THAT(assertionsReachedFrom("optional"), ElementsAre(Assertion::EmptyOptional));
  EXPECT_THAT(assertionsReachedFrom("clamped"), ElementsAre(Assertion::Other));

  EXPECT_THAT(reachedFrom("bitOfSet"), Contains(::testing::ResultOf(bitsetSubscriptSize, 70U)));
  EXPECT_THAT(reachedFrom("bitOfVector"), Contains(Truly(isBitVectorSubscript)));
  EXPECT_THAT(reachedFrom("subscript"), ::testing::Not(Contains(Truly(isBitVectorSubscript))));
  EXPECT_THAT(reachedFrom("print"), Contains(Truly(isStringMethod)));
  EXPECT_THAT(reachedFrom("subscript"), ::testing::Not(Contains(Truly(isStringMethod))));

  const auto throws = [](const char* type, bool isFormatted) {
    return Contains(Truly([=](llvm::StringRef symbol) {
      const std::optional<ThrowHelper> helper = parseThrowHelper(symbol);
      return helper && helper->exceptionType == type && helper->takesMessage && helper->isFormatted == isFormatted;
    }));
  };
  EXPECT_THAT(reachedFrom("checked"), throws("std::out_of_range", true));
  EXPECT_THAT(reachedFrom("reserve"), throws("std::length_error", false));

  EXPECT_THAT(reachedFrom("wrap"), Contains(Truly(isTypeErasureHelper)));
  EXPECT_THAT(reachedFrom("store"), Contains(Truly(isTypeErasureHelper)));
  EXPECT_THAT(reachedFrom("wrap"), Contains(Truly(isFunctionManager)));
  EXPECT_THAT(reachedFrom("store"), Contains(Truly(isManager)));
  EXPECT_THAT(reachedFrom("print"), Contains(::testing::Eq(toStringSymbol('d'))));
  EXPECT_THAT(reachedFrom("shortest"), Contains(::testing::Eq(toCharsSymbol('d'))));

  const auto ignoresAddressesIn = [&](llvm::StringRef symbol) {
    return ignoresAddresses(sourceName(*parsed.module->getFunction(symbol)));
  };
  EXPECT_THAT(reachedFrom("reserve"), Contains(Truly(ignoresAddressesIn)));
  EXPECT_THAT(reachedFrom("clamped"), ::testing::Not(Contains(Truly(ignoresAddressesIn))));
}

TEST_F(ForeignNames, OfLibstdcxxsClassesAndMembers) {
  parse(R"(
      #include <set>
      #include <string>
      #include <unordered_set>
      #include <vector>
      struct Order { bool operator()(int, int) const; };
      struct Hash { std::size_t operator()(int) const; };
      struct Subject {
        std::set<int, Order> tree; std::unordered_set<int, Hash> table; std::vector<int> values; std::string text;
      };
      auto* root = &rhizome::detail::typeRoot<Subject>;
      bool has(Subject& subject) { return subject.tree.contains(1) && subject.table.contains(1); })");

  std::set<std::string> searches;
  for (const llvm::Function& function : *parsed.module)
    searches.insert(metadataString(function, keySearchMetadata).str());
  EXPECT_THAT(searches, ::testing::ElementsAre("", "i 4Hash", "i 5Order"));

  std::set<std::string> functors;
  std::set<std::string> members;
  for (const format::Type& type : parsed.unit.types) {
    if (const std::optional<unsigned> index = libstdcxx::keyFunctorArgument(type.libraryName))
      functors.insert(parsed.unit.types.at(type.arguments.at(*index).type).name);
    for (const format::Field& field : type.fields) members.insert(libstdcxx::readableMemberName(field.name).str());
  }
  EXPECT_THAT(functors, ::testing::ElementsAre("Hash", "Order"));
  EXPECT_THAT(members, ::testing::IsSupersetOf({"begin", "end", "capacityEnd", "data", "size", "next"}));
}

TEST_F(ForeignNames, OfStreams) {
  parse(R"(#include <iostream>
      void use() {
        std::cin.tie(&std::cout); std::cin.exceptions({}); std::cerr._M_setstate({}); std::clog.flush();
      })");
  for (const llvm::StringRef symbol : libstdcxx::consoleSymbols) EXPECT_TRUE(parsed.module->getNamedGlobal(symbol));
  for (const llvm::StringRef symbol : libstdcxx::inputSetupSymbols) EXPECT_TRUE(parsed.module->getFunction(symbol));
  EXPECT_TRUE(parsed.module->getNamedGlobal(libstdcxx::inputSymbol));
  EXPECT_TRUE(parsed.module->getFunction(libstdcxx::streamHandlerSymbol));
}

}  // namespace
}  // namespace rhizome::translator
