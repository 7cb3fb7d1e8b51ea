// Gives Clang the offsets as a debugger would, and then edits the closure's class, its lambda and its uses.
#include "translator/frontend/closure_layouts.hpp"

#include <llvm/Support/Path.h>

#include "translator/frontend/closure_editing.hpp"
#include "translator/frontend/statements.hpp"

namespace rhizome::translator {
namespace {

/// Whether each of Clang's members fits the place that the host has for it.
bool fits(llvm::ArrayRef<clang::FieldDecl*> fields, const ClosureLayout& layout, const clang::ASTContext& ast) {
  if (fields.size() != layout.clangCount || llvm::any_of(fields, std::mem_fn(&clang::FieldDecl::hasCapturedVLAType)))
    return false;
  return llvm::all_of(layout.captures, [&](const ClosureLayout::Capture& capture) {
    if (capture.field == format::none) return true;
    const clang::TypeInfoChars type = ast.getTypeInfoInChars(fields[capture.field]->getType());
    return std::cmp_equal(type.Width.getQuantity(), capture.size) && capture.offset % type.Align.getQuantity() == 0;
  });
}

void setExtentOf(const clang::CXXRecordDecl& closure, const ClosureLayout& layout) {
  const std::uint64_t end = layout.captures.empty() ? 0 : layout.captures.back().offset + layout.captures.back().size;
  setDataSize(closure, closure.isPOD() && end != 0 ? layout.size : end);
}

ClosureOrigin closureOriginOf(const clang::CXXRecordDecl& closure, ClosureId id) {
  const clang::SourceManager& sources = closure.getASTContext().getSourceManager();
  const clang::Stmt* body = closure.getLambdaCallOperator()->getBody();
  const clang::SourceLocation end = body ? body->getBeginLoc() : closure.getLambdaCallOperator()->getEndLoc();
  const auto placeOf = [&](clang::SourceLocation location) {
    return std::pair(sources.getPresumedLineNumber(location), sources.getPresumedColumnNumber(location));
  };
  const std::pair first = placeOf(closure.getLocation());
  return {id, llvm::sys::path::filename(sources.getPresumedLoc(closure.getLocation()).getFilename()).str(), first,
          std::max(first, placeOf(sources.getExpansionRange(end).getEnd()))};
}

/// Only implicit captures can differ, and only a deduced type lets a closure out of its function.
bool mayBeSharedByFiles(const clang::CXXRecordDecl& closure) {
  if (!closure.isLambda() || closure.getLambdaCaptureDefault() == clang::LCD_None) return false;
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(closure.getDeclContext());
  return closure.isExternallyVisible() && (!function || function->getDeclaredReturnType()->getContainedDeducedType());
}

}  // namespace

void ClosureAdapter::add(const clang::CXXRecordDecl& closure) {
  const std::uint64_t location = closure.getLocation().getRawEncoding();
  const ClosureId id = ids_[&closure] = {location, instanceCounts_[location]++};
  const auto layout = layouts_.find(id);
  if (layout == layouts_.end()) return;
  Adapted adapted{&layout->second, {closure.field_begin(), closure.field_end()}};
  if (!fits(adapted.fields, layout->second, closure.getASTContext())) return refuse(closure);
  adapted_[&closure] = std::move(adapted);
  setLayoutTraits(closure, layout->second.captures.empty(), closure.isPOD() && layout->second.extrasArePod);
  setExtentOf(closure, layout->second);
}

bool ClosureAdapter::layoutRecordType(const clang::RecordDecl* record, std::uint64_t& size, std::uint64_t& alignment,
                                      llvm::DenseMap<const clang::FieldDecl*, std::uint64_t>& offsets,
                                      llvm::DenseMap<const clang::CXXRecordDecl*, clang::CharUnits>& /*bases*/,
                                      llvm::DenseMap<const clang::CXXRecordDecl*, clang::CharUnits>& /*virtualBases*/) {
  const auto found = adapted_.find(llvm::dyn_cast<clang::CXXRecordDecl>(record));
  if (found == adapted_.end()) return false;
  const auto& [layout, fields] = found->second;
  size = layout->size * CHAR_BIT;
  alignment = layout->extraAlignment * CHAR_BIT;
  for (const clang::FieldDecl* field : fields) offsets[field] = 0;  // Stays so for those that will be removed.
  for (const ClosureLayout::Capture& capture : layout->captures) {
    if (capture.field == format::none) continue;
    offsets[fields[capture.field]] = capture.offset * CHAR_BIT;
    alignment =
        std::max<std::uint64_t>(alignment, record->getASTContext().getTypeAlign(fields[capture.field]->getType()));
  }
  return true;
}

const clang::CXXRecordDecl* ClosureAdapter::adaptedWithin(clang::QualType type) const {
  const clang::CXXRecordDecl* record = type.getNonReferenceType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return nullptr;
  if (adapted_.contains(record)) return record;
  for (const clang::CXXBaseSpecifier& base : record->bases())
    if (const clang::CXXRecordDecl* found = adaptedWithin(base.getType())) return found;
  for (const clang::FieldDecl* member : record->fields())
    if (!member->getType()->isReferenceType())
      if (const clang::CXXRecordDecl* found = adaptedWithin(member->getType())) return found;
  return nullptr;
}

void ClosureAdapter::rearrange(llvm::ArrayRef<clang::Decl*> declarations) {
  // Constants that have been evaluated list their members in the old order. A variable's can be evaluated again.
  llvm::DenseMap<const clang::CXXRecordDecl*, llvm::SmallSetVector<const clang::LambdaExpr*, 1>> lambdas;
  const auto visit = [&](const clang::Stmt& node) {
    if (const auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(&node)) lambdas[lambda->getLambdaClass()].insert(lambda);
    if (const auto* constant = llvm::dyn_cast<clang::ConstantExpr>(&node))
      if (const clang::CXXRecordDecl* closure = adaptedWithin(constant->getType())) refuse(*closure);
  };
  for (const clang::Decl* declaration : declarations) {
    if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration))
      if (function->doesThisDeclarationHaveABody()) forEachStatement(*function, visit);
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (!variable || !variable->getInit()) continue;
    forEachStatement(*variable->getInit(), visit);
    if (variable->getEvaluatedStmt() && adaptedWithin(variable->getType())) forgetValue(*variable);
  }

  for (const auto& [closure, adapted] : adapted_) {
    std::vector<unsigned> kept;
    for (const ClosureLayout::Capture& capture : adapted.layout->captures)
      if (capture.field != format::none) kept.push_back(capture.field);
    if (lambdas[closure].size() == 1 && keepCaptures(*lambdas[closure].front(), kept))
      setExtentOf(*closure, *adapted.layout);
    else
      refuse(*closure);
  }
}

void ClosureAdapter::finishTable(llvm::ArrayRef<clang::QualType> described, ParsedSource& result) const {
  std::vector<format::Type>& types = result.unit.types;
  for (const auto& [id, type] : llvm::enumerate(described)) {
    const clang::CXXRecordDecl* closure = type->getAsCXXRecordDecl();
    if (!ids_.contains(closure)) continue;
    result.origins[id].closure = closureOriginOf(*closure, ids_.lookup(closure));
    if (!adapted_.contains(closure)) continue;
    for (const ClosureLayout::Capture& capture : adapted_.lookup(closure).layout->captures) {
      if (capture.field != format::none) continue;
      format::Field& field = types[id].fields.emplace_back();
      field.name = capture.name;
      field.type = types.size();
      field.offset = capture.offset;
      format::Type extra;
      extra.key = types[id].key + "." + std::to_string(capture.offset);
      extra.name = "capture that only the host compiler makes";
      extra.size = capture.size;
      types.push_back(std::move(extra));
      result.origins.push_back({"", result.origins[id].position});
    }
  }
}

std::vector<const clang::CXXRecordDecl*> sharedClosures(llvm::ArrayRef<const clang::CXXRecordDecl*> classes,
                                                        clang::CodeGenerator& generator) {
  llvm::DenseSet<const clang::DeclContext*> withCode;  // Functions, and the classes that they are members of.
  for (const llvm::Function& function : *generator.GetModule()) {
    const auto* written =
        llvm::dyn_cast_or_null<clang::FunctionDecl>(generator.GetDeclForMangledName(function.getName()));
    if (!written || function.empty()) continue;
    withCode.insert(written->getDefinition());
    withCode.insert(written->getParent());
  }
  std::vector<const clang::CXXRecordDecl*> shared;
  llvm::copy_if(classes, std::back_inserter(shared), [&](const clang::CXXRecordDecl* record) {
    return mayBeSharedByFiles(*record) && (withCode.contains(record) || withCode.contains(record->getDeclContext()));
  });
  return shared;
}

}  // namespace rhizome::translator
