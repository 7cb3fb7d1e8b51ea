// Gives each step, phi and select of pointers a twin that computes with indices.
#include "translator/transforms/layout/element_indices.hpp"

namespace rhizome::translator {
namespace {

/// The pointers from which `pointer` is made directly.
llvm::SmallVector<llvm::Value*> sourcesOf(const llvm::Value& pointer) {
  if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&pointer)) return {step->getOperand(0)};
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&pointer)) return {phi->op_begin(), phi->op_end()};
  if (const auto* choice = llvm::dyn_cast<llvm::SelectInst>(&pointer))
    return {choice->op_begin() + 1, choice->op_end()};
  return {};
}

/// `pointer`, and all that it is made from.
llvm::SmallSetVector<const llvm::Value*, 8> ancestorsOf(const llvm::Value& pointer) {
  llvm::SmallSetVector<const llvm::Value*, 8> found;
  found.insert(&pointer);
  for (std::size_t next = 0; next < found.size(); ++next)
    for (const llvm::Value* source : sourcesOf(*found[next])) found.insert(source);
  return found;
}

/// What a step adds: a constant, and a multiple of each term.
struct StepBytes {
  llvm::MapVector<llvm::Value*, llvm::APInt> terms;
  llvm::APInt constant{64, 0};
};

/// Nothing unless each term moves by whole elements.
std::optional<StepBytes> bytesOfStep(const llvm::GetElementPtrInst& step, std::int64_t stride) {
  StepBytes bytes;
  if (!step.getType()->isPointerTy() || !step.collectOffset(step.getDataLayout(), 64, bytes.terms, bytes.constant))
    return std::nullopt;
  const auto isWhole = [&](const auto& term) { return term.second.srem(stride) == 0; };
  return llvm::all_of(bytes.terms, isWhole) ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace

llvm::SmallVector<const llvm::Value*> rootsOf(const llvm::Value& pointer) {
  llvm::SmallVector<const llvm::Value*> roots;
  llvm::copy_if(ancestorsOf(pointer), std::back_inserter(roots),
                [](const llvm::Value* value) { return sourcesOf(*value).empty(); });
  return roots;
}

std::optional<ElementIndex> ElementIndices::of(llvm::Value& pointer) {
  if (const auto found = known_.find(&pointer); found != known_.end()) return found->second;
  std::optional<ElementIndex> place;
  if (sourcesOf(pointer).empty())
    place = {llvm::ConstantInt::get(llvm::Type::getInt64Ty(pointer.getContext()), 0), 0};
  else if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&pointer))
    place = ofStep(*step);
  else if (movesByElements(pointer))
    place = ofChoice(llvm::cast<llvm::Instruction>(pointer));
  return known_[&pointer] = place;
}

std::optional<ElementIndex> ElementIndices::ofStep(llvm::GetElementPtrInst& step) {
  const std::optional<StepBytes> bytes = bytesOfStep(step, stride_);
  const std::optional<ElementIndex> before = bytes ? of(*step.getPointerOperand()) : std::nullopt;
  if (!before) return std::nullopt;
  // A cycle of phis may have led back here.
  if (const auto found = known_.find(&step); found != known_.end()) return found->second;

  llvm::IRBuilder<> builder(&step);
  llvm::Value* index = before->index;
  const auto add = [&](llvm::Value* term) {
    namespace match = llvm::PatternMatch;
    if (match::match(term, match::m_Zero())) return;
    index = match::match(index, match::m_Zero()) ? term : builder.CreateAdd(index, term, "", false, step.isInBounds());
  };
  for (const auto& [term, factor] : bytes->terms) {
    llvm::Value* wide = builder.CreateSExtOrTrunc(term, builder.getInt64Ty());
    add(factor == stride_ ? wide : builder.CreateMul(wide, builder.getInt(factor.sdiv(stride_))));
  }
  const std::int64_t constant = static_cast<std::int64_t>(before->offset) + bytes->constant.getSExtValue();
  const std::int64_t elements = llvm::divideFloorSigned(constant, stride_);
  add(builder.getInt64(elements));
  return ElementIndex{index, static_cast<std::uint64_t>(constant - elements * stride_)};
}

ElementIndex ElementIndices::ofChoice(llvm::Instruction& choice) {
  llvm::IRBuilder<> builder(&choice);
  const auto indexOf = [&](llvm::Value* pointer) -> llvm::Value* { return of(*pointer).value().index; };
  if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&choice)) {
    llvm::Value* chosen = indexOf(select->getTrueValue());
    return {builder.CreateSelect(select->getCondition(), chosen, indexOf(select->getFalseValue())), 0};
  }
  auto& phi = llvm::cast<llvm::PHINode>(choice);
  llvm::PHINode* twin = builder.CreatePHI(builder.getInt64Ty(), phi.getNumIncomingValues());
  known_[&phi] = {twin, 0};
  for (const auto [incoming, from] : llvm::zip(phi.incoming_values(), phi.blocks()))
    twin->addIncoming(indexOf(incoming), from);
  return {twin, 0};
}

bool ElementIndices::movesByElements(llvm::Value& pointer) const {
  return llvm::all_of(ancestorsOf(pointer), [&](const llvm::Value* value) {
    const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(value);
    const std::optional<StepBytes> bytes = step ? bytesOfStep(*step, stride_) : StepBytes();
    return bytes && bytes->constant.srem(stride_) == 0;
  });
}

}  // namespace rhizome::translator
