// Indexes the marks by their label, "KEY:INDEX", and resolves labels in the type tables.
#include "translator/analysis/field_marks.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {

FieldMarks::FieldMarks(llvm::Module& module, const format::Catalog& catalog) : module_(module), catalog_(catalog) {
  for (llvm::CallBase* mark : callsOf(module.getFunction(fieldMarkFunction)))
    if (const llvm::StringRef label = labelOf(*mark); !label.empty()) accesses_[label].push_back(mark);
  for (const auto& [id, type] : llvm::enumerate(catalog.types)) typeIds_[type.key] = id;
}

llvm::StringRef FieldMarks::labelOf(const llvm::Value& address) {
  const auto* mark = llvm::dyn_cast<llvm::CallBase>(&address);
  if (!mark || calleeName(*mark) != fieldMarkFunction) return "";
  llvm::StringRef label;
  llvm::getConstantStringInfo(mark->getArgOperand(1), label);
  return label.consume_front(fieldMarkPrefix) ? label : "";
}

llvm::Value* FieldMarks::unmarked(llvm::Value* address) {
  return labelOf(*address).empty() ? address : llvm::cast<llvm::CallBase>(address)->getArgOperand(0);
}

llvm::ArrayRef<llvm::CallBase*> FieldMarks::accesses(llvm::StringRef label) const {
  const auto found = accesses_.find(label);
  return found == accesses_.end() ? llvm::ArrayRef<llvm::CallBase*>() : found->second;
}

bool FieldMarks::isPointerMember(llvm::StringRef label) const {
  const std::optional<format::FieldId> id = field(label);
  return id && catalog_.types[catalog_.types[id->type].fields[id->index].type].kind == format::Kind::Pointer;
}

std::optional<format::FieldId> FieldMarks::field(llvm::StringRef label) const {
  const auto [key, number] = label.rsplit(':');
  const auto type = typeIds_.find(key);
  std::uint32_t index = 0;
  if (type == typeIds_.end() || !llvm::to_integer(number, index)) return std::nullopt;
  if (index >= catalog_.types[type->second].fields.size()) return std::nullopt;  // Described only as incomplete.
  return format::FieldId{type->second, index};
}

format::TypeId FieldMarks::typeOf(llvm::StringRef key) const {
  const auto type = typeIds_.find(key);
  return type == typeIds_.end() ? format::none : type->second;
}

std::vector<format::FieldId> FieldMarks::usedFields() const {
  std::set<format::FieldId> used;
  const auto use = [&](llvm::StringRef label) {
    const std::optional<format::FieldId> id = field(label);
    if (id && catalog_.types[id->type].libraryName.empty()) used.insert(*id);
  };
  llvm::for_each(accesses_.keys(), use);
  for (const llvm::Function& function : module_) llvm::for_each(metadataStrings(function, usedFieldsMetadata), use);
  return {used.begin(), used.end()};
}

std::vector<format::TypeId> FieldMarks::downcastTypes() const {
  std::set<format::TypeId> types;
  for (const llvm::Function& function : module_)
    for (const llvm::StringRef key : metadataStrings(function, downcastsMetadata))
      if (const auto type = typeIds_.find(key); type != typeIds_.end()) types.insert(type->second);
  return {types.begin(), types.end()};
}

void eraseFieldMarks(llvm::Module& module) {
  for (llvm::CallBase* mark : callsOf(module.getFunction(fieldMarkFunction))) {
    mark->replaceAllUsesWith(mark->getArgOperand(0));
    mark->eraseFromParent();
  }
}

}  // namespace rhizome::translator
