// Overrides the flag in which Clang records whether a class is POD.
#include "translator/frontend/gcc_layout.hpp"

namespace rhizome::translator {

void setLayoutPod(const clang::CXXRecordDecl& record, bool isPod);

/// Clang has no setter for the bit that its layout reads. An explicit instantiation may name a private member.
template <auto definitionData>
struct LayoutPodSetter {
  friend void setLayoutPod(const clang::CXXRecordDecl& record, bool isPod) {
    (record.*definitionData)().PlainOldData = isPod;
  }
};
template struct LayoutPodSetter<&clang::CXXRecordDecl::data>;

namespace {

bool keepsGccPod(const clang::FieldDecl& member, int abiVersion) {
  constexpr int initializersCountFrom = 17;
  const bool isPublic = member.getAccess() == clang::AS_public || member.getParent()->isLambda();
  if (!isPublic || member.getType()->isReferenceType()) return false;
  if (member.hasAttr<clang::NoUniqueAddressAttr>()) return false;
  if (member.hasInClassInitializer() && abiVersion >= initializersCountFrom) return false;
  const clang::CXXRecordDecl* inner = member.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return !inner || !inner->hasDefinition() || inner->isPOD();
}

/// Unlike Clang, g++ does not mind a move assignment, and does mind a constructor that is defaulted or deleted. It
/// takes a closure for a struct of its captures.
bool isGccPod(const clang::CXXRecordDecl& record, int abiVersion) {
  const auto isUsersCopyOrDestructor = [](const clang::CXXMethodDecl* method) {
    return !method->isImplicit() && method->isUserProvided() &&
           (method->isCopyAssignmentOperator() || llvm::isa<clang::CXXDestructorDecl>(method));
  };
  return (record.isAggregate() || record.isLambda()) && record.getNumBases() == 0 &&
         llvm::none_of(record.methods(), isUsersCopyOrDestructor) &&
         llvm::all_of(record.fields(), [&](const auto* member) { return keepsGccPod(*member, abiVersion); });
}

}  // namespace

void adoptGccLayout(const clang::CXXRecordDecl& record, int abiVersion) {
  setLayoutPod(record, isGccPod(record, abiVersion));
}

}  // namespace rhizome::translator
