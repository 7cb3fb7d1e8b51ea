// Builds a value's formula from those of its operands, and narrows it by the branch conditions that hold at its use.
#include "translator/analysis/bounds.hpp"

#include <llvm/Support/SaveAndRestore.h>

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

using BoundKind = format::Bound::Kind;
using llvm::ICmpInst;
using llvm::Instruction;

constexpr llvm::StringLiteral rangeMetadata = "rhizome.range";
constexpr unsigned deepestFormula = 48;
constexpr unsigned mostStepsForOneCheck = 2000;

bool isBoundable(const llvm::Type* type) {
  return type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

unsigned widthOf(const llvm::Value& value) {
  return value.getType()->isPointerTy() ? 64 : value.getType()->getIntegerBitWidth();
}

/// The formula for an opcode, and whether it reads its operands as signed.
std::optional<std::pair<BoundKind, bool>> operationOf(unsigned opcode) {
  switch (opcode) {
    case Instruction::Add: return {{BoundKind::Add, false}};
    case Instruction::Sub: return {{BoundKind::Subtract, false}};
    case Instruction::Mul: return {{BoundKind::Multiply, false}};
    case Instruction::SDiv:
    case Instruction::UDiv: return {{BoundKind::Divide, opcode == Instruction::SDiv}};
    case Instruction::SRem:
    case Instruction::URem: return {{BoundKind::Remainder, opcode == Instruction::SRem}};
    case Instruction::Shl: return {{BoundKind::ShiftLeft, false}};
    case Instruction::AShr:
    case Instruction::LShr: return {{BoundKind::ShiftRight, opcode == Instruction::AShr}};
    case Instruction::And: return {{BoundKind::And, false}};
    case Instruction::Or:
    case Instruction::Xor: return {{BoundKind::Or, false}};
    default: return std::nullopt;
  }
}

/// The dimension of `groupId(d)`, which adds the first group of the wave to the group's id within it.
std::optional<std::uint64_t> dimensionOfGroupId(const Instruction& sum) {
  if (sum.getOpcode() != Instruction::Add) return std::nullopt;
  for (unsigned side = 0; side < 2; ++side) {
    const auto* first = llvm::dyn_cast<llvm::CallBase>(sum.getOperand(side));
    const auto* id = llvm::dyn_cast<llvm::CallBase>(sum.getOperand(1 - side));
    if (!first || !id || calleeName(*id) != "cl.get_group_id") continue;
    const auto* dimension = llvm::dyn_cast<llvm::ConstantInt>(id->getArgOperand(0));
    if (dimension && dimension->getZExtValue() < 3 &&
        calleeName(*first) == std::string("arg.firstGroup") + "XYZ"[dimension->getZExtValue()])
      return dimension->getZExtValue();
  }
  return std::nullopt;
}

/// Guesses whether a loop's variable rises or falls. Returns how it would then compare with its first value.
ICmpInst::Predicate directionOf(const llvm::Value& next) {
  const auto* step = llvm::dyn_cast<llvm::BinaryOperator>(&next);
  if (!step) return ICmpInst::ICMP_SGE;
  const auto* amount = llvm::dyn_cast<llvm::ConstantInt>(step->getOperand(1));
  switch (step->getOpcode()) {
    case Instruction::Add:
      if (!amount || !amount->isNegative()) return ICmpInst::ICMP_SGE;
      [[fallthrough]];
    case Instruction::Sub: return step->hasNoSignedWrap() ? ICmpInst::ICMP_SLE : ICmpInst::ICMP_ULE;
    case Instruction::SDiv:
    case Instruction::AShr: return ICmpInst::ICMP_SLE;
    case Instruction::UDiv:
    case Instruction::LShr: return ICmpInst::ICMP_ULE;
    default: return ICmpInst::ICMP_SGE;
  }
}

}  // namespace

void markRange(llvm::Instruction& instruction, std::uint32_t least) {
  llvm::LLVMContext& context = instruction.getContext();
  llvm::Constant* number = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), least);
  instruction.setMetadata(rangeMetadata, llvm::MDNode::get(context, llvm::ConstantAsMetadata::get(number)));
}

Formula Bounds::of(llvm::Value& value, const PathCondition* known) {
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(&value))
    return formulas.leaf(BoundKind::Constant, widthOf(value), constant->getZExtValue());
  if (llvm::isa<llvm::ConstantPointerNull>(value)) return formulas.leaf(BoundKind::Constant, widthOf(value));
  if (const auto found = memory_.find({&value, known}); found != memory_.end()) return found->second;
  if (depth_ == 0) steps_ = 0;
  if (depth_ > deepestFormula || ++steps_ > mostStepsForOneCheck) return any(value);
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const Formula defined = define(value, known);
  Formula values = narrow(value, defined, known);
  if (const std::optional<Formula> stride = strideOf(value)) values = formulas.inStep(values, defined, *stride);
  return memory_[{&value, known}] = values;
}

Formula Bounds::any(const llvm::Value& value) { return formulas.leaf(BoundKind::Any, widthOf(value)); }

Formula Bounds::define(llvm::Value& value, const PathCondition* known) {
  if (auto* parameter = llvm::dyn_cast<llvm::Argument>(&value)) return defineParameter(*parameter);
  auto* instruction = llvm::dyn_cast<Instruction>(&value);
  if (!instruction) return any(value);
  if (const llvm::MDNode* mark = instruction->getMetadata(rangeMetadata)) return defineMarked(*instruction, *mark);
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(instruction)) return defineCall(*call);
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) return definePhi(*phi);
  const auto operand = [&](unsigned index) { return of(*instruction->getOperand(index), known); };
  if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(instruction)) {
    const Formula chosen = of(*choice->getTrueValue(), conditions.assume(known, *choice->getCondition(), true));
    return formulas.combine(BoundKind::Either, chosen,
                            of(*choice->getFalseValue(), conditions.assume(known, *choice->getCondition(), false)));
  }
  if (llvm::isa<llvm::CastInst>(instruction) && isBoundable(instruction->getOperand(0)->getType()))
    return formulas.convert(operand(0), widthOf(value), llvm::isa<llvm::SExtInst>(instruction));
  if (const std::optional<std::uint64_t> dimension = dimensionOfGroupId(*instruction))
    return formulas.leaf(BoundKind::GroupId, widthOf(value), *dimension);
  const auto operation = operationOf(instruction->getOpcode());
  if (!operation) return any(value);
  const Formula left = operand(0);
  return formulas.combine(operation->first, left, operand(1), operation->second);
}

Formula Bounds::defineMarked(const Instruction& instruction, const llvm::MDNode& mark) {
  const std::uint64_t least = llvm::mdconst::extract<llvm::ConstantInt>(mark.getOperand(0))->getZExtValue();
  const auto input = [&](std::uint64_t index) { return formulas.leaf(BoundKind::Input, widthOf(instruction), index); };
  const Formula above = formulas.where(any(instruction), ICmpInst::ICMP_UGE, input(least));
  return formulas.where(above, ICmpInst::ICMP_ULE, input(least + 1));
}

Formula Bounds::defineCall(llvm::CallBase& call) {
  static const llvm::StringMap<BoundKind> queries{
      {"cl.get_global_id", BoundKind::GlobalId}, {"cl.get_local_id", BoundKind::LocalId},
      {"cl.get_group_id", BoundKind::GroupId},   {"cl.get_local_size", BoundKind::GroupSize},
      {"arg.globalSize", BoundKind::GlobalSize}, {"arg.groupCount", BoundKind::GroupCount}};
  if (!call.getCalledFunction()) return any(call);
  if (const std::optional<std::uint32_t> input = inputIndex(*call.getCalledFunction()))
    return formulas.leaf(BoundKind::Input, widthOf(call), *input);
  const llvm::StringRef name = calleeName(call);
  const auto query = queries.find(name.rtrim("XYZ"));
  if (query == queries.end()) return any(call);
  if (call.arg_empty()) return formulas.leaf(query->second, widthOf(call), name.back() - 'X');
  const auto* dimension = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0));
  return dimension && dimension->getZExtValue() < 3
             ? formulas.leaf(query->second, widthOf(call), dimension->getZExtValue())
             : any(call);
}

Formula Bounds::defineParameter(llvm::Argument& parameter) {
  const llvm::Function& function = *parameter.getParent();
  const bool hasUnseenCallers = !function.hasLocalLinkage() || function.hasAddressTaken();
  if (hasUnseenCallers || parameter.getType()->isPointerTy()) return any(parameter);
  std::optional<Formula> all;
  for (llvm::CallBase* call : callsOf(parameter.getParent())) {
    const Formula given = of(*call->getArgOperand(parameter.getArgNo()), conditions.at(*call->getParent()));
    all = all ? formulas.combine(BoundKind::Either, *all, given) : given;
  }
  return all.value_or(any(parameter));
}

Formula Bounds::definePhi(llvm::PHINode& phi) {
  if (const auto guess = guesses_.find(&phi); guess != guesses_.end()) return guess->second;
  const llvm::DominatorTree& dominators = conditions.dominatorsOf(*phi.getFunction());
  for (unsigned edge = 0; edge < phi.getNumIncomingValues(); ++edge)
    if (dominators.dominates(phi.getParent(), phi.getIncomingBlock(edge)))
      return phi.getNumIncomingValues() == 2 ? defineCounter(phi, edge) : any(phi);
  std::optional<Formula> all;
  for (const auto [incoming, from] : llvm::zip(phi.incoming_values(), phi.blocks())) {
    const Formula given = of(*incoming, conditions.along(*from, *phi.getParent()));
    all = all ? formulas.combine(BoundKind::Either, *all, given) : given;
  }
  return all.value_or(any(phi));
}

/// Assumes that the counter stays on one side of its first value. The launch verifies by induction that an iteration
/// keeps it there.
Formula Bounds::defineCounter(llvm::PHINode& phi, unsigned backEdge) {
  const auto incoming = [&](unsigned edge) {
    return of(*phi.getIncomingValue(edge), conditions.along(*phi.getIncomingBlock(edge), *phi.getParent()));
  };
  const ICmpInst::Predicate direction = directionOf(*phi.getIncomingValue(backEdge));
  const Formula start = incoming(1 - backEdge);
  const Formula guess = guesses_[&phi] = formulas.where(any(phi), direction, start);
  // Formulas that depend on the guess must not be cached.
  const llvm::SaveAndRestore forgotten(memory_, {});
  const Formula next = incoming(backEdge);
  guesses_.erase(&phi);
  return formulas.induction(guess, start, next, ICmpInst::isSigned(direction));
}

std::optional<Formula> Bounds::strideOf(llvm::Value& value) {
  const auto* phi = llvm::dyn_cast<llvm::PHINode>(&value);
  llvm::BinaryOperator* next = nullptr;
  llvm::Value* start = nullptr;
  llvm::Value* step = nullptr;
  if (!phi || guesses_.contains(phi) || !llvm::matchSimpleRecurrence(phi, next, start, step)) return std::nullopt;
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(step);
  if (next->getOpcode() != Instruction::Add || step == phi || (constant && constant->getSExtValue() <= 1))
    return std::nullopt;
  const Formula stride = of(*step, nullptr);
  return stride.isFixed && of(*start, nullptr).isFixed ? std::optional(stride) : std::nullopt;
}

Formula Bounds::narrow(llvm::Value& value, Formula values, const PathCondition* known) {
  if (!known) return values;
  values = narrow(value, values, known->earlier);
  const auto* comparison = llvm::dyn_cast<ICmpInst>(known->condition);
  if (!comparison || !isBoundable(comparison->getOperand(0)->getType())) return values;
  ICmpInst::Predicate predicate = known->holds ? comparison->getPredicate() : comparison->getInversePredicate();
  for (unsigned side = 0; side < 2; ++side, predicate = ICmpInst::getSwappedPredicate(predicate)) {
    values = narrowThrough(*comparison->getOperand(side), value, values, [&](Formula compared) {
      const Formula limit = of(*comparison->getOperand(1 - side), known->earlier);
      return limit.hasLowerBound || limit.hasUpperBound ? formulas.where(compared, predicate, limit) : compared;
    });
  }
  return values;
}

/// A limit on `i + 1`, or on a wider copy of `i`, is a limit on `i`.
Formula Bounds::narrowThrough(llvm::Value& expression, llvm::Value& value, Formula values,
                              llvm::function_ref<Formula(Formula)> restrict) {
  namespace match = llvm::PatternMatch;
  if (&expression == &value) return restrict(values);
  llvm::Value* inner = nullptr;
  llvm::Value* amount = nullptr;
  if (match::match(&expression, match::m_ZExtOrSExt(match::m_Value(inner)))) {
    return narrowThrough(*inner, value, values, [&](Formula narrower) {
      const Formula wider =
          restrict(formulas.convert(narrower, widthOf(expression), llvm::isa<llvm::SExtInst>(expression)));
      return formulas.convert(wider, widthOf(*inner), true);
    });
  }
  const bool isSum = match::match(&expression, match::m_Add(match::m_Value(inner), match::m_Value(amount)));
  if (!isSum && !match::match(&expression, match::m_Sub(match::m_Value(inner), match::m_Value(amount)))) return values;
  return narrowThrough(*inner, value, values, [&](Formula before) {
    const Formula shift = of(*amount, nullptr);
    if (!shift.isFixed) return before;
    const Formula after = restrict(formulas.combine(isSum ? BoundKind::Add : BoundKind::Subtract, before, shift));
    return formulas.combine(isSum ? BoundKind::Subtract : BoundKind::Add, after, shift);
  });
}

std::optional<Formula> Bounds::witnesses(llvm::Value& condition, bool outcome, const PathCondition* known) {
  auto* comparison = llvm::dyn_cast<ICmpInst>(&condition);
  if (comparison && !isBoundable(comparison->getOperand(0)->getType())) return std::nullopt;
  llvm::Value* tested = comparison ? comparison->getOperand(0) : &condition;
  // A part of an object is null only if the object is.
  const bool isNullTest =
      comparison && comparison->isEquality() && llvm::isa<llvm::ConstantPointerNull>(comparison->getOperand(1));
  if (isNullTest) tested = tested->stripInBoundsOffsets();
  const Formula left = of(*tested, known);
  const Formula right = comparison ? of(*comparison->getOperand(1), known) : formulas.leaf(BoundKind::Constant, 1);
  const ICmpInst::Predicate predicate = comparison ? comparison->getPredicate() : ICmpInst::ICMP_NE;
  // Equality can be decided only between single values, since an interval may contain values that never occur.
  // Null is the exception: it is at the end of an interval of pointers, or not in it.
  const bool isSharp = ICmpInst::isEquality(predicate) && !isNullTest ? left.isFixed && right.isFixed
                                                                      : left.isTight() && right.isTight();
  if (!isSharp) return std::nullopt;
  return formulas.where(left, outcome ? predicate : ICmpInst::getInversePredicate(predicate), right);
}

std::optional<llvm::SmallVector<Formula>> Bounds::counterexamples(llvm::Value& condition, bool outcome,
                                                                  llvm::BasicBlock& block) {
  const PathCondition* known = conditions.at(block);
  llvm::SmallVector<Formula> found;
  // `condition` avoids `outcome` only if each of these holds, so a violation of any one is a counterexample.
  for (const PathCondition* needed = conditions.assume(nullptr, condition, !outcome); needed;
       needed = needed->earlier) {
    std::optional<Formula> values = witnesses(*needed->condition, !needed->holds, known);
    if (!values) return std::nullopt;
    for (const PathCondition* fact = known; fact; fact = fact->earlier)
      if (const std::optional<Formula> way = witnesses(*fact->condition, fact->holds, fact->earlier))
        values = formulas.combine(BoundKind::Given, *values, *way);
    found.push_back(*values);
  }
  return found;
}

}  // namespace rhizome::translator
