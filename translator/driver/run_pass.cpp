// Parses and verifies the IR, since passes assume that it is well-formed.
#include "translator/driver/run_pass.hpp"

#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include "translator/pipeline/run_named.hpp"
#include "translator/pipeline/runner.hpp"
#include "translator/support/command_error.hpp"

namespace rhizome::translator {

std::string passList() { return llvm::StringRef(listPasses()).rtrim().str(); }

void checkPrintAfterName() {
  if (!printAfterName().empty()) requirePass(printAfterName());
}

std::string runPassesOnFile(const std::string& path, const std::string& passes, const std::string& kernel) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(path, error, context);
  if (!module)
    throw UserError(
        llvm::formatv("{0}:{1}:{2}: error: {3}", path, error.getLineNo(), error.getColumnNo() + 1, error.getMessage()));
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(*module, &stream)) throw commandError(path + " is malformed: " + problems);
  try {
    return runNamedPasses(*module, passes, kernel);
  } catch (const InternalError& unexpected) {
    throw commandError(std::string(unexpected.what()) +
                       "\nA pass may need earlier ones to have run. --list-passes shows their order.");
  }
}

}  // namespace rhizome::translator
