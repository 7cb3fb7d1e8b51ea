// Runs the host's tools, and keeps the files that pass between them.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace rhizome::translator {

/// A command line: a program and its arguments.
using Words = std::vector<std::string>;

inline Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Outcome {
  int status = 0;
  std::string output;  ///< Standard output and standard error.
};

/// A new folder, which the destructor removes with all its contents.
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
