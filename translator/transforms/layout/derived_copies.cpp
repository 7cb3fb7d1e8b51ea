// Plans each array in turn, and numbers the inputs and switches of its columns.
#include "translator/transforms/layout/derived_copies.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/layout/column_accesses.hpp"

namespace rhizome::translator {
namespace {

using SourceKind = format::ColumnSource::Kind;

/// OpenCL promises only 1,024 bytes of arguments, and the launch has some of its own.
constexpr std::size_t mostArguments = 104;
/// The rest are for checks.
constexpr std::size_t mostColumnSwitches = 48;

/// What a column takes, beside the one switch that all fields of an array share.
struct ColumnCost {
  std::size_t arguments;
  std::size_t switches;
};

ColumnCost costOf(SourceKind kind) {
  switch (kind) {
    case SourceKind::Field: return {1, 0};
    case SourceKind::Pointer: return {3, 3};
    case SourceKind::Length: return {2, 3};
    case SourceKind::Rows: return {2, 1};
    case SourceKind::Range: break;
  }
  return {0, 0};
}

/// A GPU takes a dozen instructions to divide by the size of an element, and each work-item would do so.
void useCount(llvm::Function& kernel, const InputArray& array, std::uint32_t count) {
  namespace match = llvm::PatternMatch;
  for (llvm::BinaryOperator* size : instructionsIn<llvm::BinaryOperator>(kernel)) {
    llvm::Value* end = nullptr;
    llvm::Value* begin = nullptr;
    const auto bytes = match::m_Sub(match::m_PtrToInt(match::m_Value(end)), match::m_PtrToInt(match::m_Value(begin)));
    if (!match::match(size, match::m_SDiv(bytes, match::m_SpecificInt(array.stride))) ||
        inputReadBy(end) != array.end || inputReadBy(begin) != array.pointer)
      continue;
    llvm::IRBuilder<> builder(size);
    size->replaceAllUsesWith(readInput(builder, count, camelCase(array.name, "size")));
  }
}

void describePlan(const InputArray& array, const LayoutPlan& plan, std::vector<LayoutNote>& notes) {
  const auto note = [&](const std::string& text, std::uint32_t neededInput = format::none) {
    notes.push_back({array.name + ": " + text, neededInput});
  };
  std::vector<std::string> fields;
  std::uint64_t pointeeBytes = 0;
  for (const auto& [column, name, uses] : plan.columns) {
    const format::ColumnSource& source = column.source;
    if (source.kind == SourceKind::Field && source.path.size() == 1) fields.push_back(name);
    if (source.kind == SourceKind::Field && source.path.size() > 1) pointeeBytes += source.size;
    if (source.kind == SourceKind::Length) note("if rows are equal, their headers are not read");
    if (source.kind == SourceKind::Rows) note("on a GPU, rows are interleaved");
    if (source.kind == SourceKind::Pointer && source.mayCopy && source.path.size() > 1)
      note("the targets of virtual calls are listed in an array");
    if (source.kind == SourceKind::Range)
      note("the range of " + name + " is found once, in place of checks", column.firstInput + format::Column::Least);
  }
  if (!fields.empty()) note(llvm::formatv("{0} split out of {1} bytes", llvm::join(fields, ", "), array.stride));
  if (pointeeBytes != 0) note(llvm::formatv("{0} bytes of each object are gathered into arrays", pointeeBytes));
  if (!plan.obstacle.empty()) note("not split, since " + plan.obstacle);
}

}  // namespace

format::DerivedVersion deriveCopies(llvm::Function& kernel, const format::Effects& effects,
                                    const format::Catalog& catalog, format::TypeId kernelType,
                                    std::vector<LayoutNote>& notes) {
  // A loop over an array within an element then names fields. Other loops stay as they are, which proofs need.
  runLlvmPasses(kernel, "loop(loop-unroll-full),instsimplify,simplifycfg,sroa<modify-cfg>,early-cse<memssa>");
  const std::vector<InputArray> arrays = findInputArrays(kernel, effects, catalog, kernelType);
  // Rewriting one array would hide where the indices of another come from, so all are planned first.
  std::vector<LayoutPlan> plans;
  plans.reserve(arrays.size());
  for (const InputArray& array : arrays) plans.push_back(planLayout(kernel, array, catalog));

  format::DerivedVersion version{.code = {}, .arrays = {}, .proof = {}};
  version.inputCount = effects.inputs.size();
  ColumnCost spent{effects.inputs.size(), 0};
  for (auto [array, plan] : llvm::zip(arrays, plans)) {
    const std::size_t fieldSwitch = spent.switches;
    const auto isField = [](const PlannedColumn& one) { return one.column.source.kind == SourceKind::Field; };
    ColumnCost total{spent.arguments + 1, spent.switches + llvm::any_of(plan.columns, isField)};
    format::DerivedArray derived{array.pointer, array.end, version.inputCount++, array.stride, array.isWritten, {}};
    for (PlannedColumn& planned : plan.columns) {
      format::Column& column = planned.column;
      column.firstInput = std::exchange(version.inputCount, version.inputCount + format::Column::InputCount);
      column.firstSwitch = isField(planned) ? fieldSwitch : total.switches;
      total.arguments += costOf(column.source.kind).arguments;
      total.switches += costOf(column.source.kind).switches;
      derived.columns.push_back(column);
    }
    if (!plan.columns.empty() && (total.arguments > mostArguments || total.switches > mostColumnSwitches))
      plan = {{}, "the kernel has too many arrays and fields"};
    describePlan(array, plan, notes);
    if (plan.columns.empty()) continue;
    spent = total;
    useColumns(plan.columns, derived);
    // An array with nothing but ranges may yet be dropped.
    if (derived.columns.front().source.kind != SourceKind::Range) useCount(kernel, array, derived.count);
    version.arrays.push_back(std::move(derived));
  }
  return version;
}

std::uint32_t firstFreeSwitch(const format::DerivedVersion& version) {
  std::size_t first = 0;
  for (const format::DerivedArray& array : version.arrays)
    for (const format::Column& column : array.columns) {
      const bool isField = column.source.kind == SourceKind::Field;
      first = std::max(first, column.firstSwitch + (isField ? 1 : costOf(column.source.kind).switches));
    }
  return first;
}

void dropUnusedRanges(format::DerivedVersion& version, std::vector<LayoutNote>& notes) {
  const auto isUnused = [&](std::uint32_t input) {
    return llvm::none_of(version.proof.bounds, [&](const format::Bound& bound) {
      return bound.kind == format::Bound::Kind::Input && bound.value == input;
    });
  };
  for (format::DerivedArray& array : version.arrays)
    std::erase_if(array.columns, [&](const format::Column& column) {
      return column.source.kind == SourceKind::Range && isUnused(column.firstInput + format::Column::Least);
    });
  std::erase_if(version.arrays, [](const format::DerivedArray& array) { return array.columns.empty(); });
  std::erase_if(notes,
                [&](const LayoutNote& note) { return note.neededInput != format::none && isUnused(note.neededInput); });
}

}  // namespace rhizome::translator
