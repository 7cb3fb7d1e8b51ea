// Wraps LLVM's process and file functions, and turns their failures into `UserError`s.
#include "translator/support/process.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include "translator/support/command_error.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

int execute(const Words& words, llvm::ArrayRef<std::optional<llvm::StringRef>> redirects) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(words.front());
  std::string problem = program.getError().message();
  const llvm::SmallVector<llvm::StringRef> arguments(words.begin(), words.end());
  const int status = program ? llvm::sys::ExecuteAndWait(*program, arguments, {}, redirects, 0, 0, &problem) : -1;
  if (status < 0) throw commandError("cannot run '" + words.front() + "': " + problem);
  return status;
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("rhizome", path))
    throw commandError("cannot make a temporary folder: " + error.message());
  path_ = path.str();
}

TemporaryFolder::~TemporaryFolder() { std::ignore = llvm::sys::fs::remove_directories(path_); }

std::string TemporaryFolder::file(llvm::StringRef name) const { return path_ + "/" + name.str(); }

int runProgram(const Words& words) { return execute(words, {}); }

Outcome runQuietly(const Words& words) {
  const TemporaryFolder folder;
  const std::string log = folder.file("output");
  const int status = execute(words, {"", log, log});
  return {status, readFile(log)};
}

void writeFile(const std::string& path, llvm::StringRef bytes) {
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream& stream) {
    stream << bytes;
    return llvm::Error::success();
  });
  if (error) throw commandError("cannot write " + llvm::toString(std::move(error)));
}

std::string readFile(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) throw commandError("cannot read '" + path + "': " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

std::string translatorPath() { return llvm::sys::fs::getMainExecutable("rhizome-translate", nullptr); }

}  // namespace rhizome::translator
