// LLVM keeps names unique by appending digits and dotted suffixes, so each test looks at the start of a name.
#include "translator/support/clang_names.hpp"

#include <llvm/IR/MDBuilder.h>

namespace rhizome::translator::clang_names {
namespace {

llvm::StringRef withoutNumber(llvm::StringRef name) { return name.rtrim("0123456789"); }

/// A TBAA tag is {base type, access type, offset}, and the first operand of a type is its name.
llvm::StringRef aliasTypeName(const llvm::Instruction& access, unsigned operand) {
  const llvm::MDNode* tag = access.getMetadata(llvm::LLVMContext::MD_tbaa);
  if (!tag) return "";
  const auto* name = llvm::dyn_cast<llvm::MDString>(llvm::cast<llvm::MDNode>(tag->getOperand(operand))->getOperand(0));
  return name ? name->getString() : "";
}

}  // namespace

bool isVtableLoad(const llvm::Value& value) {
  return llvm::isa<llvm::LoadInst>(value) && withoutNumber(value.getName()) == "vtable";
}

bool mayBeVtableLoad(const llvm::Value& value) {
  return llvm::isa<llvm::LoadInst>(value) && withoutNumber(value.getName().split('.').first) == "vtable";
}

bool isMemberFunctionChoice(const llvm::Value& value) {
  const auto* choice = llvm::dyn_cast<llvm::PHINode>(&value);
  return choice && choice->getParent()->getName().starts_with("memptr.end");
}

bool isPointerSubtraction(const llvm::Value& value) { return value.getName().starts_with("sub.ptr.sub"); }

bool isStringLiteral(const llvm::GlobalVariable& variable) {
  return variable.hasPrivateLinkage() && variable.getName().starts_with(".str");
}

llvm::StringRef variableName(const llvm::AllocaInst& local) {
  const llvm::StringRef name = local.getName().split(".addr").first;  // A parameter is kept in "NAME.addr".
  const bool isTemporary = name.contains('.') || name.starts_with("__") || name.starts_with("retval") ||
                           name.starts_with("tmp") || name.starts_with("coerce") || name == "this";
  return isTemporary ? "" : name;
}

llvm::StringRef memberName(const llvm::Value& address) {
  const auto* member = llvm::dyn_cast<llvm::GetElementPtrInst>(&address);
  return member && member->getSourceElementType()->isStructTy() ? withoutNumber(member->getName()) : "";
}

bool isTemporaryName(llvm::StringRef name) {
  static const llvm::StringSet<> stems = [] {
    constexpr llvm::StringLiteral list =
        // Clang's
        "__begin __end __range add agg and arraydecay arraydestroy arrayctor arrayidx arrayinit atomic-temp bf call "
        "cast "
        "cleanup cmp cmpxchg coerce cond conv dec div exn fneg frombool idx idxprom inc incdec isnull lnot loadedv "
        "memptr mul neg not or ref rem retval sh_prom shl shr storedv sub tmp tobool vaarg vbase vfn xor "
        // LLVM's
        "brmerge common diff epil exitcond factor gep indvar indvars invariant lcmp lftr mux narrow niter op prol "
        "reass "
        "scevgep sext smax smin spec storemerge switch trunc umax umin unroll_iter wide xtraiter";
    llvm::StringSet<> set;
    for (const llvm::StringRef stem : llvm::split(list, ' ')) set.insert(stem);
    return set;
  }();
  const llvm::StringRef stem = withoutNumber(name.split('.').first);
  return stem.empty() || stems.contains(stem);
}

AccessedType accessedType(const llvm::Instruction& access) {
  const llvm::StringRef type = aliasTypeName(access, 1);
  if (type == "any pointer") return AccessedType::Pointer;
  const bool mayBeAnything = type.empty() || type == "omnipotent char" || type.ends_with("pointer");
  return mayBeAnything ? AccessedType::Unknown : AccessedType::Number;
}

llvm::MDNode* asPointerTag(llvm::MDNode& tag) {
  auto* type = llvm::cast<llvm::MDNode>(tag.getOperand(1));
  if (!type->getOperand(0).equalsStr("omnipotent char")) return &tag;
  llvm::MDBuilder builder(tag.getContext());
  llvm::MDNode* pointer = builder.createTBAAScalarTypeNode("any pointer", type);
  return builder.createTBAAStructTagNode(pointer, pointer, 0);
}

std::optional<AccessedMember> accessedMember(const llvm::Instruction& access) {
  llvm::StringRef owner = aliasTypeName(access, 0);
  if (!owner.consume_front("_ZTS")) return std::nullopt;
  const llvm::MDNode& tag = *access.getMetadata(llvm::LLVMContext::MD_tbaa);
  return AccessedMember{owner, llvm::mdconst::extract<llvm::ConstantInt>(tag.getOperand(2))->getZExtValue()};
}

}  // namespace rhizome::translator::clang_names
