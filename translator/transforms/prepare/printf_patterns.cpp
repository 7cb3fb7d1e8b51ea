// Follows each pattern back through the parameters of its callers, to literals.
#include "translator/transforms/prepare/printf_patterns.hpp"

#include <bitset>

#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral patternNoteName = "rhizome.notePattern";
constexpr llvm::StringLiteral patternQueryName = "rhizome.patternCharacters";

class PatternCharacters {
 public:
  void add(llvm::Value& pattern) {
    if (!seen_.insert(&pattern).second) return;
    auto* parameter = llvm::dyn_cast<llvm::Argument>(&pattern);
    if (llvm::StringRef text; llvm::getConstantStringInfo(&pattern, text)) {
      addConversions(text);
    } else if (parameter && !parameter->getParent()->hasAddressTaken()) {
      for (llvm::CallBase* call : callsOf(parameter->getParent())) add(*call->getArgOperand(parameter->getArgNo()));
    } else if (auto* merge = llvm::dyn_cast<llvm::PHINode>(&pattern)) {
      for (llvm::Value* incoming : merge->incoming_values()) add(*incoming);
    } else {
      characters_.set();
    }
  }

  std::uint64_t word(std::uint64_t index) const {
    return (characters_ >> 64 * index & std::bitset<256>(~std::uint64_t{0})).to_ullong();
  }

 private:
  void addConversions(llvm::StringRef text) {
    while (!(text = text.split('%').second).empty()) {
      const llvm::StringRef conversion = text.take_front(text.find_first_not_of("-+ #'0123456789*.hlLjzt") + 1);
      if (conversion.empty()) return static_cast<void>(characters_.set());  // It has no letter.
      for (const unsigned char character : conversion) characters_.set(character);
      text = text.drop_front(conversion.size());
    }
  }

  llvm::SmallPtrSet<llvm::Value*, 8> seen_;
  std::bitset<256> characters_;
};

}  // namespace

void foldPatternCharacters(llvm::Module& module) {
  PatternCharacters characters;
  for (llvm::CallBase* note : callsOf(module.getFunction(patternNoteName))) {
    characters.add(*note->getArgOperand(0));
    note->eraseFromParent();
  }
  for (llvm::CallBase* query : callsOf(module.getFunction(patternQueryName))) {
    const std::uint64_t index = llvm::cast<llvm::ConstantInt>(query->getArgOperand(0))->getZExtValue();
    query->replaceAllUsesWith(llvm::ConstantInt::get(query->getType(), characters.word(index)));
    query->eraseFromParent();
  }
}

}  // namespace rhizome::translator
