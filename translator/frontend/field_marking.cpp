// Gives each tracked member an `annotate` attribute, for which Clang emits `llvm.ptr.annotation` at every access.
#include "translator/frontend/field_marking.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

#include "translator/frontend/declarations.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {

bool isTracked(const clang::FieldDecl& member) {
  if (!libraryNameOf(*member.getParent()).empty()) return member.getType()->isPointerType();
  const clang::Type* element = member.getType()->getBaseElementTypeUnsafe();
  const bool isNumber = element->isIntegralOrEnumerationType() || element->isRealFloatingType();
  if (!isNumber || member.isBitField()) return !isNumber;
  constexpr std::uint64_t widestNumber = 64;
  return member.getASTContext().getTypeSize(element) > widestNumber;
}

FieldMarker::FieldMarker(llvm::ArrayRef<const clang::CXXRecordDecl*> records) {
  for (const clang::CXXRecordDecl* record : records) {
    for (clang::FieldDecl* member : record->fields()) {
      if (!isTracked(*member)) continue;
      const std::string text = fieldMarkPrefix.str() + std::to_string(members_.size());
      member->addAttr(clang::AnnotateAttr::CreateImplicit(record->getASTContext(), text, nullptr, 0));
      members_.push_back(member);
    }
  }
}

void FieldMarker::label(llvm::Module& module, const TypeTable& types) const {
  llvm::Function* annotate = module.getFunction(fieldMarkFunction);
  if (!annotate) return;
  llvm::IRBuilder<> constants(module.getContext());
  llvm::DenseMap<llvm::GlobalVariable*, llvm::Constant*> labels;
  for (llvm::User* mark : annotate->users()) {
    auto* numbered = llvm::cast<llvm::GlobalVariable>(mark->getOperand(1));
    llvm::StringRef text;
    std::size_t index = 0;
    llvm::getConstantStringInfo(numbered, text);
    if (!text.consume_front(fieldMarkPrefix) || text.getAsInteger(10, index)) continue;  // The user's own.
    llvm::Constant*& label = labels[numbered];
    if (!label)
      label = constants.CreateGlobalString(fieldMarkPrefix.str() + types.labelOf(*members_[index]), "mark", 0, &module);
    mark->setOperand(1, label);
  }
  for (const auto& [numbered, label] : labels)
    if (numbered->use_empty()) numbered->eraseFromParent();
}

}  // namespace rhizome::translator
