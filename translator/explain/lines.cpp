// Collects lines by file, and prints them in order.
#include "translator/explain/lines.hpp"

#include "translator/support/conventions.hpp"

namespace rhizome::translator {

bool SourceLines::add(const llvm::Instruction& instruction, const llvm::StringSet<>& userFiles) {
  const llvm::DILocation* location = innermostIn(userFiles, instruction.getDebugLoc());
  if (!location || location->getLine() == 0) return false;
  add(location->getFilename().str(), location->getLine());
  return true;
}

std::string SourceLines::text() const {
  std::string text = lines_.empty() ? "" : " at";
  for (const auto& [file, lines] : lines_)
    text += llvm::formatv(" {0}:{1:$[,]}", file, llvm::make_range(lines.begin(), lines.end()));
  return text;
}

}  // namespace rhizome::translator
