// Gives each web of coalesced values one variable, and picks its signedness by a vote among its uses.
#include "translator/emit/variables.hpp"

#include "translator/emit/coalescing.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// Positive if `value` is an operation on signed numbers, negative if on unsigned ones, and otherwise 0.
int signVote(const llvm::Value& value) {
  const auto* operation = llvm::dyn_cast<llvm::Instruction>(&value);
  if (!operation) return 0;
  if (const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(operation))
    return int{comparison->isSigned()} - int{comparison->isUnsigned()};
  switch (operation->getOpcode()) {
    case llvm::Instruction::Add:
    case llvm::Instruction::Sub:
    case llvm::Instruction::Mul:
      if (!operation->hasNoSignedWrap()) return -1;
      return operation->getType()->isIntegerTy(64) && operation->hasNoUnsignedWrap() ? 0 : 1;
    case llvm::Instruction::ZExt:
    case llvm::Instruction::UIToFP: return operation->hasNonNeg() ? 0 : -1;
    case llvm::Instruction::SExt:
    case llvm::Instruction::SIToFP:
    case llvm::Instruction::SDiv:
    case llvm::Instruction::SRem:
    case llvm::Instruction::AShr: return 1;
    case llvm::Instruction::UDiv:
    case llvm::Instruction::URem:
    case llvm::Instruction::LShr: return -1;
    default: return 0;
  }
}

/// The value with the best name: the user's own, or else a phi's, or else any.
const llvm::Instruction& bestNamed(const Web& web) {
  return **std::ranges::max_element(web, {}, [](const llvm::Instruction* value) {
    const bool isInvented = value->getName().empty() || value->getName().starts_with(".");
    return std::tuple(isSourceVariable(*value), !isInvented, llvm::isa<llvm::PHINode>(value));
  });
}

/// Without the number that LLVM appends to keep names apart.
llvm::StringRef nameHint(const llvm::Instruction& value) {
  if (value.getName().contains('.')) return value.getName();
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&value);
  return (load && !value.hasName() ? *load->getPointerOperand() : value).getName().rtrim("0123456789");
}

}  // namespace

Sign preferredSign(llvm::ArrayRef<const llvm::Value*> values) {
  const llvm::Type* type = values.front()->getType();
  int votes = 0;
  if (type->isIntegerTy() && !type->isIntegerTy(1)) {
    for (const llvm::Value* value : values) {
      votes += signVote(*value);
      for (const llvm::User* user : value->users()) votes += signVote(*user);
    }
  }
  if (votes == 0) return usualSign(type);
  return votes > 0 ? Sign::Signed : Sign::Unsigned;
}

Variables::Variables(const llvm::Function& function, Namer& namer, Prelude& prelude)
    : namer_(namer), folded_(chooseFolded(function)) {
  for (const llvm::Argument& parameter : function.args())
    holders_[&parameter] = named(namer.unique(parameter.getName()), preferredSign({&parameter}));
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    if (llvm::isa<llvm::AllocaInst>(instruction)) holders_[&instruction] = named(namer.unique(instruction.getName()));

  // The user's own variables get the first pick of names.
  const std::vector<Web> webs = coalesce(function, folded_);
  for (const bool fromSource : {true, false}) {
    for (const Web& web : webs) {
      if (isSourceVariable(bestNamed(web)) != fromSource) continue;
      const Sign sign = preferredSign(llvm::SmallVector<const llvm::Value*>(web.begin(), web.end()));
      const Expression variable = add(nameHint(bestNamed(web)), prelude.typeName(web[0]->getType(), sign), sign);
      for (const llvm::Instruction* value : web) holders_[value] = variable;
    }
  }
}

const Expression* Variables::find(const llvm::Value& value) const {
  const auto holder = holders_.find(&value);
  return holder == holders_.end() ? nullptr : &holder->second;
}

Expression Variables::addSuccessor(const Expression& variable) {
  return add("next_" + variable.text, types_.at(variable.text), variable.sign);
}

Expression Variables::add(llvm::StringRef hint, std::string type, Sign sign) {
  std::string name = namer_.unique(hint);
  types_[name] = std::move(type);
  return {Expression::Form::Variable, std::move(name), {}, sign};
}

}  // namespace rhizome::translator
