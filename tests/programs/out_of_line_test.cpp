// Lists the functions that the standard's headers declare and leave to libstdc++ or glibc. Each must be in the device
// library, or in the table of docs/kernels.md. A newer libstdc++ or glibc that adds one fails here.
#include <clang-c/Index.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <gmock/gmock.h>

#include <fstream>
#include <iterator>
#include <map>
#include <memory>
#include <ranges>
#include <set>
#include <sstream>
#include <string>

namespace rhizome::testing {
namespace {

using Names = std::set<std::string>;

/// All of C++20's but those for input, output, locales and the file system.
constexpr const char* standardHeaders = R"(
  algorithm any array atomic barrier bit bitset cassert cctype cerrno cfenv charconv chrono cinttypes cmath compare complex
  condition_variable coroutine csetjmp csignal cstdlib cstring ctime cuchar cwchar cwctype deque exception forward_list
  functional future iterator latch list map memory memory_resource mutex new numeric optional queue random ranges regex
  scoped_allocator semaphore set shared_mutex source_location span stack stdexcept stop_token string string_view
  system_error thread tuple typeindex typeinfo unordered_map unordered_set utility valarray variant vector)";

/// Those include some of these headers for input, output and locales.
constexpr const char* otherFiles[] = {"*locale*", "*messages_members.h", "*ios_base.h", "*stream*", "*codecvt.h",
                                      "*/cstdio", "*basic_ios.*"};

/// The translator expands these where they are called.
const Names expandedInPlace{"memcpy", "memmove", "memset", "std::__glibcxx_assert_fail"};

std::string take(CXString text) {
  std::string result = clang_getCString(text) ? clang_getCString(text) : "";
  clang_disposeString(text);
  return result;
}

bool matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

std::string fileOf(CXCursor cursor) {
  CXFile file = nullptr;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, nullptr, nullptr, nullptr);
  return take(clang_getFileName(file));
}

std::string qualifiedName(CXCursor cursor) {
  const CXCursor scope = clang_getCursorSemanticParent(cursor);
  if (!clang_isDeclaration(clang_getCursorKind(scope))) return take(clang_getCursorSpelling(cursor));
  std::string outer = qualifiedName(scope);
  if (clang_Cursor_isInlineNamespace(cursor) || clang_getCursorKind(cursor) == CXCursor_LinkageSpec) return outer;
  return (outer.empty() ? "" : outer + "::") + take(clang_getCursorSpelling(cursor));
}

struct Declarations {
  std::multimap<std::string, std::string> symbolsByName;
  Names inStd;  ///< The functions of C that C++ takes over.

  void visit(CXCursor cursor) {
    const CXCursorKind kind = clang_getCursorKind(cursor);
    const std::string file = fileOf(cursor);
    if (std::ranges::any_of(otherFiles, [&](const char* pattern) { return matches(pattern, file); })) return;
    if (kind == CXCursor_UsingDeclaration) inStd.insert(take(clang_getCursorSpelling(cursor)));
    const bool isFunction = kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod ||
                            kind == CXCursor_Constructor || kind == CXCursor_Destructor;
    if (!isFunction || !clang_Cursor_isNull(clang_getCursorDefinition(cursor))) return;
    // glibc repeats <math.h> for `_Float32` and its kin. Those are other names for the same functions.
    if (take(clang_getTypeSpelling(clang_getCursorType(cursor))).find("_Float") != std::string::npos) return;
    const std::string symbol = take(clang_Cursor_getMangling(cursor));
    const std::string name = qualifiedName(cursor);
    if (file.find("/mathcalls") != std::string::npos) inStd.insert(name);
    if (dlsym(RTLD_DEFAULT, symbol.c_str())) symbolsByName.emplace(name, symbol);
  }

  bool isStandard(const std::string& name) const {
    return name.starts_with("std::") || name.starts_with("operator") || inStd.contains(name);
  }
};

Declarations outOfLineFunctions() {
  std::string source;
  std::istringstream headers(standardHeaders);
  for (const std::string& header : std::views::istream<std::string>(headers)) source += "#include <" + header + ">\n";
  CXUnsavedFile file{"all.cpp", source.c_str(), source.size()};
  const char* const flags[] = {"-std=c++20", "-O2", "-D_GLIBCXX_ASSERTIONS", "-fsized-deallocation"};
  const std::unique_ptr<void, decltype(&clang_disposeIndex)> index(clang_createIndex(0, 1), &clang_disposeIndex);
  CXTranslationUnit unit = clang_parseTranslationUnit(index.get(), file.Filename, flags, std::size(flags), &file, 1, 0);
  EXPECT_EQ(clang_getNumDiagnostics(unit), 0U);

  Declarations found;
  const auto visit = [](CXCursor cursor, CXCursor, CXClientData data) {
    static_cast<Declarations*>(data)->visit(cursor);
    constexpr CXCursorKind scopes[] = {CXCursor_Namespace, CXCursor_LinkageSpec, CXCursor_ClassDecl,
                                       CXCursor_StructDecl};
    return std::ranges::count(scopes, clang_getCursorKind(cursor)) != 0 ? CXChildVisit_Recurse : CXChildVisit_Continue;
  };
  clang_visitChildren(clang_getTranslationUnitCursor(unit), visit, &found);
  clang_disposeTranslationUnit(unit);
  return found;
}

/// What stands between backticks in the last column of the table.
Names documentedPatterns() {
  std::ifstream page(LIBRARY_PAGE);
  Names patterns;
  std::string line;
  while (std::getline(page, line) && !line.starts_with("| Missing |")) continue;
  std::getline(page, line);
  while (std::getline(page, line) && !line.empty()) {
    std::istringstream cell(line.substr(line.rfind(" | ")));
    for (std::string pattern; std::getline(cell, pattern, '`') && std::getline(cell, pattern, '`');)
      patterns.insert(pattern);
  }
  return patterns;
}

TEST(OutOfLineFunctions, AreInTheDeviceLibraryOrDocumentedAsMissing) {
  std::ifstream list(DEVICE_SYMBOLS);
  const Names defined{std::istream_iterator<std::string>(list), {}};
  const Declarations declared = outOfLineFunctions();
  ASSERT_TRUE(declared.symbolsByName.contains("std::_Rb_tree_increment") && declared.isStandard("j0"));

  const Names patterns = documentedPatterns();
  Names unusedPatterns = patterns;
  Names undocumented;
  for (const auto& [name, symbol] : declared.symbolsByName) {
    if (!declared.isStandard(name) || defined.contains(symbol) || expandedInPlace.contains(name)) continue;
    const auto pattern = std::ranges::find_if(patterns, [&](const std::string& one) { return matches(one, name); });
    if (pattern == patterns.end())
      undocumented.insert(name + " (" + symbol + ")");
    else
      unusedPatterns.erase(*pattern);
  }
  for (const std::string& name : undocumented) ADD_FAILURE() << name << " is neither supported nor documented";
  EXPECT_THAT(unusedPatterns, ::testing::IsEmpty()) << "These are supported, yet documented as missing.";
}

}  // namespace
}  // namespace rhizome::testing
