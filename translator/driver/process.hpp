// Runs the host's tools, and keeps the files that pass between them.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace rhizome::translator {

/// A program and its arguments.
using Words = std::vector<std::string>;

struct Outcome {
  int status = 0;
  std::string output;  ///< Standard output and standard error.
};

/// Removed with everything in it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string file(llvm::StringRef name) const;

 private:
  std::string path_;
};

/// Returns the exit status. The program shares our streams. Throws `UserError` if it cannot start, or is killed.
int runProgram(const Words& words);
Outcome runQuietly(const Words& words);

/// "-" is standard output. Both throw `UserError`.
void writeFile(const std::string& path, llvm::StringRef bytes);
std::string readFile(const std::string& path);

/// The running executable.
std::string translatorPath();

}  // namespace rhizome::translator
