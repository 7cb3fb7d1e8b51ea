// Reads `fieldOffsetsMetadata`. Each constant is an enumerator, so a driver sees the same number as with a literal.
#include "translator/emit/field_constants.hpp"

#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

/// The names and indices that the metadata of `access` offers, outermost class first.
std::vector<std::pair<std::string, std::int64_t>> offeredConstants(const llvm::Instruction& access) {
  std::vector<std::pair<std::string, std::int64_t>> offered;
  const llvm::MDNode* list = access.getMetadata(fieldOffsetsMetadata);
  if (!list) return offered;
  const std::uint64_t size =
      access.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(const_cast<llvm::Instruction*>(&access)));
  for (unsigned next = 0; next < list->getNumOperands(); next += 2) {
    const std::uint64_t offset = llvm::mdconst::extract<llvm::ConstantInt>(list->getOperand(next + 1))->getZExtValue();
    if (offset % size == 0 && offset <= INT32_MAX)  // An enumerator is an `int`.
      offered.emplace_back(llvm::cast<llvm::MDString>(list->getOperand(next))->getString(), offset / size);
  }
  return offered;
}

}  // namespace

void FieldConstants::reserveNames(const llvm::Function& function, Namer& namer) {
  for (const llvm::Instruction& access : llvm::instructions(function))
    for (const auto& offered : offeredConstants(access))
      if (!names_.contains(offered)) names_[offered] = namer.unique(offered.first);
}

std::optional<FieldConstants::Constant> FieldConstants::use(const llvm::Instruction& access, std::int64_t index) {
  const std::vector<std::pair<std::string, std::int64_t>> offered = offeredConstants(access);
  if (offered.empty()) return std::nullopt;
  const auto exact = llvm::find_if(offered, [&](const auto& one) { return one.second == index; });
  const auto& chosen = exact == offered.end() ? offered.front() : *exact;
  const std::string& name = names_.at(chosen);
  used_[name] = chosen.second;
  return Constant{name, chosen.second};
}

std::string FieldConstants::text() const {
  if (used_.empty()) return "";
  std::string text = "\n// The position of each field in its class, in units of the field's own size.\nenum {\n";
  for (const auto& [name, index] : used_) text += llvm::formatv("  {0} = {1},\n", name, index);
  return text + "};\n";
}

}  // namespace rhizome::translator
