// What the before-and-after tests of the passes share.
#pragma once

#include <gmock/gmock.h>

#include <optional>

#include "tests/support/ir.hpp"
#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// Debug information in which !10 is a function of kernel.cpp, and !11 is line 7, column 3 of it.
inline constexpr const char* lineSevenOfKernelCpp = R"(
  !llvm.dbg.cu = !{!12}
  !llvm.module.flags = !{!14}
  !10 = distinct !DISubprogram(name: "user", file: !13, line: 5, spFlags: DISPFlagDefinition, unit: !12)
  !11 = !DILocation(line: 7, column: 3, scope: !10)
  !12 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !13, emissionKind: LineTablesOnly)
  !13 = !DIFile(filename: "kernel.cpp", directory: "")
  !14 = !{i32 2, !"Debug Info Version", i32 3})";

MATCHER_P(HasPartsInOrder, parts, "has in this order " + ::testing::PrintToString(parts)) {
  std::size_t position = 0;
  return llvm::all_of(parts, [&](const std::string& part) {
    position = arg.find(part, position);
    return position++ != std::string::npos;
  });
}

inline ::testing::Matcher<std::string> HasInOrder(const std::vector<std::string>& parts) {
  return HasPartsInOrder(parts);
}

class PassFixture : public ::testing::Test {
 protected:
  void parse(const std::string& text) { ir_.emplace(text); }
  llvm::Module& module() { return ir_->module(); }
  llvm::Function& function(llvm::StringRef name) { return ir_->function(name); }
  /// Verifies the module, and prints one function of it.
  std::string text(llvm::StringRef name) { return ir_->print(name); }

  static std::string textOf(const llvm::Function& function) {
    std::string text;
    llvm::raw_string_ostream(text) << function;
    return text;
  }

  format::Catalog catalog;
  FaultSites faults{catalog};

 private:
  std::optional<testing::Ir> ir_;
};

}  // namespace rhizome::translator
