// Constants, aggregates and calls.
#include "translator/emit/values.hpp"

#include <llvm/Analysis/ConstantFolding.h>

#include "translator/emit/literals.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

InternalError notLegalised(const llvm::Value& value) {
  return InternalError(llvm::formatv("OpenCL C cannot say: {0}", value));
}

bool startsWith(llvm::ArrayRef<unsigned> path, llvm::ArrayRef<unsigned> start) {
  return path.take_front(start.size()) == start;
}

AccessMode accessModeOf(const llvm::LoadInst& load) {
  if (load.isVolatile()) return AccessMode::Volatile;
  const bool isReadOnly =
      load.hasMetadata(llvm::LLVMContext::MD_invariant_load) && load.getPointerAddressSpace() == heapSpace;
  return isReadOnly ? AccessMode::ReadOnly : AccessMode::Usual;
}

}  // namespace

ValueWriter::ValueWriter(const llvm::Function& function, ProgramScope& program, const Variables& variables)
    : layout_(function.getDataLayout()), program_(program), variables_(variables) {}

Expression ValueWriter::use(const llvm::Value& value, Sign hint) {
  if (const Expression* holder = variables_.find(value)) return *holder;
  if (const auto* known = llvm::dyn_cast<llvm::Constant>(&value)) return constant(*known, hint);
  return compute(llvm::cast<llvm::Operator>(value), hint);
}

Expression ValueWriter::useAs(const llvm::Value& value, Sign sign) {
  return withSign(use(value, sign), value.getType(), sign);
}

Expression ValueWriter::withSign(Expression expression, llvm::Type* type, Sign sign) {
  if (!isIntegral(type) || expression.sign == sign) return expression;
  if (type->isIntegerTy(1)) return prefix("-", castTo("int", std::move(expression), sign), sign);
  return castTo(program_.prelude.typeName(type, sign), std::move(expression), sign);
}

Expression ValueWriter::compute(const llvm::Operator& operation, Sign hint) {
  llvm::Type* type = operation.getType();
  const unsigned opcode = operation.getOpcode();
  if (opcode == llvm::Instruction::FNeg || (llvm::Instruction::isBinaryOp(opcode) && type->isFloatingPointTy()))
    return floatArithmetic(operation);
  if (llvm::Instruction::isBinaryOp(opcode))
    return type->isIntegerTy(1) ? logic(operation) : integerArithmetic(operation, hint);
  if (llvm::Instruction::isCast(opcode)) return convert(operation, hint);
  switch (opcode) {
    case llvm::Instruction::ICmp: return compareIntegers(llvm::cast<llvm::ICmpInst>(operation));
    case llvm::Instruction::FCmp: return compareFloats(llvm::cast<llvm::FCmpInst>(operation));
    case llvm::Instruction::Select: return choose(llvm::cast<llvm::SelectInst>(operation), hint);
    case llvm::Instruction::Freeze: return use(*operation.getOperand(0), hint);
    case llvm::Instruction::GetElementPtr: return address(llvm::cast<llvm::GEPOperator>(operation));
    case llvm::Instruction::Call: return call(llvm::cast<llvm::CallInst>(operation));
    case llvm::Instruction::InsertValue: return assemble(operation, {});
    case llvm::Instruction::ExtractValue:
      return member(*operation.getOperand(0), llvm::cast<llvm::ExtractValueInst>(operation).getIndices());
    case llvm::Instruction::Load:
      return place(*operation.getOperand(0), type, hint == Sign::None ? preferredSign({&operation}) : hint,
                   accessModeOf(llvm::cast<llvm::LoadInst>(operation)), &llvm::cast<llvm::LoadInst>(operation));
    default: throw notLegalised(operation);
  }
}

Expression ValueWriter::constant(const llvm::Constant& value, Sign sign) {
  llvm::Type* type = value.getType();
  if (sign == Sign::None || !type->isIntegerTy() || type->isIntegerTy(1)) sign = usualSign(type);
  if (type->isAggregateType()) return assemble(value, {});
  if (llvm::isa<llvm::UndefValue>(value)) return constant(*llvm::Constant::getNullValue(type), sign);
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&value)) return integerLiteral(integer->getValue(), sign);
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&value)) {
    program_.prelude.needs.doubles |= type->isDoubleTy();
    return floatLiteral(real->getValue());
  }
  if (llvm::isa<llvm::ConstantPointerNull>(value)) {
    const Expression zero = integerLiteral(llvm::APInt::getZero(64), Sign::Unsigned);
    return isIntegral(type) ? zero : castTo(program_.prelude.typeName(type), withoutSuffix(zero), Sign::None);
  }
  if (const auto* array = llvm::dyn_cast<llvm::GlobalVariable>(&value); array && array->getAddressSpace() == groupSpace)
    return named(program_.names.at(array));
  if (!llvm::isa<llvm::ConstantExpr>(value)) throw notLegalised(value);
  const llvm::Constant* folded = llvm::ConstantFoldConstant(&value, layout_);
  if (const auto* operation = llvm::dyn_cast<llvm::Operator>(folded)) return compute(*operation, sign);
  return constant(*folded, sign);
}

/// Looks through folded insertions for the part of `aggregate` at `path`.
Expression ValueWriter::member(const llvm::Value& aggregate, llvm::ArrayRef<unsigned> path) {
  if (path.empty()) return use(aggregate);
  if (const auto* whole = llvm::dyn_cast<llvm::Constant>(&aggregate))
    return member(*whole->getAggregateElement(path[0]), path.drop_front());
  if (llvm::isa<llvm::InsertValueInst>(aggregate) && variables_.isFolded(aggregate)) return assemble(aggregate, path);
  Expression part = use(aggregate);
  for (const unsigned index : path) part = {Expression::Form::Member, ".m" + std::to_string(index), {part}};
  part.sign = usualSign(llvm::ExtractValueInst::getIndexedType(aggregate.getType(), path));
  return part;
}

/// The part at `path` of a constant aggregate or of the result of an insertion.
Expression ValueWriter::assemble(const llvm::Value& aggregate, llvm::ArrayRef<unsigned> path) {
  const auto* insertion = llvm::dyn_cast<llvm::InsertValueInst>(&aggregate);
  if (insertion && startsWith(path, insertion->getIndices()))
    return member(*insertion->getInsertedValueOperand(), path.drop_front(insertion->getNumIndices()));
  if (insertion && !startsWith(insertion->getIndices(), path)) return member(*insertion->getAggregateOperand(), path);

  llvm::Type* type = llvm::ExtractValueInst::getIndexedType(aggregate.getType(), path);
  Expression braces{Expression::Form::Braces, program_.prelude.typeName(type)};
  llvm::SmallVector<unsigned> inner(path);
  for (inner.push_back(0); llvm::ExtractValueInst::getIndexedType(type, inner.back()); ++inner.back())
    braces.operands.push_back(withoutSuffix(insertion ? assemble(aggregate, inner) : member(aggregate, inner)));
  if (braces.operands.empty()) braces.operands.push_back(named("0"));
  return braces;
}

Expression ValueWriter::kernelArgument(const llvm::Function& declaration) {
  if (!switchIndex(declaration))
    implicitParameters_.arguments.insert(llvm::find(program_.arguments, &declaration) - program_.arguments.begin());
  return named(program_.names.at(&declaration), usualSign(declaration.getReturnType()));
}

Expression ValueWriter::call(const llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (!callee) throw notLegalised(call);
  if (isKernelArgument(call)) return kernelArgument(*callee);
  if (callee->getName().starts_with(builtinPrefix)) return builtinCall(call);
  if (!program_.implicitParameters.contains(callee)) throw notLegalised(call);

  const ImplicitParameters& needed = program_.implicitParameters.at(callee);
  implicitParameters_.include(needed);
  std::vector<Expression> arguments;
  if (needed.heap) arguments.push_back(named("heap"));
  if (needed.readOnly) arguments.push_back(named("readOnly"));
  if (needed.item) arguments.push_back(named("item"));
  for (const std::size_t index : needed.arguments) arguments.push_back(kernelArgument(*program_.arguments[index]));
  for (const llvm::Value* argument : call.args()) arguments.push_back(withoutSuffix(use(*argument)));
  return callOf(program_.names.at(callee), std::move(arguments), usualSign(call.getType()));
}

/// Built-ins are overloaded, so each argument gets its exact type. Integers are unsigned unless the overload starts
/// with "signed". A pointer points to the type of the result.
Expression ValueWriter::builtinCall(const llvm::CallInst& call) {
  const auto [name, overload] = call.getCalledFunction()->getName().drop_front(builtinPrefix.size()).split('.');
  const Sign sign = overload.starts_with("signed") ? Sign::Signed : Sign::Unsigned;
  program_.prelude.needs.floats |= call.getType()->isFloatTy();
  program_.prelude.needs.doubles |= call.getType()->isDoubleTy();
  program_.prelude.needs.longAtomics |= name.starts_with("atom_");
  program_.prelude.needs.deviceFence |= name == "deviceFence";
  program_.prelude.needs.floatDivision |= name == "sqrt" && call.getType()->isFloatTy();
  program_.prelude.asksForFence |= name == "hasDeviceFence";
  implicitParameters_.heap |= name.starts_with("atom_");  // A device that lacks these has its locks there.

  std::vector<Expression> arguments;
  if (name == "atom_fadd") arguments.push_back(named("heap"));
  for (const llvm::Value* argument : call.args()) {
    llvm::Type* type = argument->getType();
    if (type->isPointerTy()) {
      Expression target = place(*argument, call.getType(), sign, AccessMode::Usual);
      const bool isDereference = target.form == Expression::Form::Prefix;
      arguments.push_back(isDereference ? std::move(target.operands[0]) : prefix("&", std::move(target), Sign::None));
    } else if (type->isIntegerTy() && bitsOf(type) < 32) {
      arguments.push_back(castTo(program_.prelude.typeName(type, sign), use(*argument, sign), sign));
    } else {
      arguments.push_back(useAs(*argument, sign));
      if (name.starts_with("get_")) arguments.back() = withoutSuffix(std::move(arguments.back()));
    }
  }
  if (name == "barrier" || name == "mem_fence") arguments = {named("CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE")};
  if (name.ends_with("_fadd"))
    return callOf(
        program_.prelude.atomicSum(call.getType(), call.getArgOperand(0)->getType()->getPointerAddressSpace()),
        std::move(arguments));
  // These return `size_t`, which has 32 bits on some devices.
  if (name.starts_with("get_")) return castTo("ulong", callOf(name.str(), std::move(arguments)), Sign::Unsigned);
  const bool isUnsigned = name == "abs" || call.getType()->isIntegerTy(1);
  return callOf(name.str(), std::move(arguments),
                !isIntegral(call.getType()) ? Sign::None : (isUnsigned ? Sign::Unsigned : sign));
}

}  // namespace rhizome::translator
