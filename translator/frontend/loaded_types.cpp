// A template's code may not compile for the arguments that it has, so it is instantiated only if the file uses it too.
#include "translator/frontend/loaded_types.hpp"

#include "translator/frontend/declarations.hpp"
#include "translator/frontend/transients.hpp"

namespace rhizome::translator {
namespace {

const clang::TemplateArgumentList& argumentsOf(const clang::CXXRecordDecl& instance) {
  return llvm::cast<clang::ClassTemplateSpecializationDecl>(instance).getTemplateArgs();
}

const clang::CXXRecordDecl* definitionOf(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record && record->hasDefinition() && !record->isInvalidDecl() ? record->getDefinition() : nullptr;
}

bool isKnownToValueInitialize(clang::QualType type) {
  const clang::CXXRecordDecl* record = definitionOf(type);
  if (!record) return true;
  const auto constructor =
      llvm::find_if(record->ctors(), std::mem_fn(&clang::CXXConstructorDecl::isDefaultConstructor));
  if (constructor != record->ctor_end() && constructor->isUsed()) return true;
  if (record->hasUserProvidedDefaultConstructor())
    return !record->getTemplateInstantiationPattern() || !libraryNameOf(*record).empty();
  return llvm::all_of(record->bases(), [](const auto& base) { return isKnownToValueInitialize(base.getType()); }) &&
         llvm::all_of(record->fields(), [](const clang::FieldDecl* member) {
           return member->hasInClassInitializer() ? member->getInClassInitializer() != nullptr
                                                  : isKnownToValueInitialize(member->getType());
         });
}

/// Of a member of a template.
bool isInitializerKnownToCompile(const clang::FieldDecl& member) {
  const clang::CXXRecordDecl* pattern =
      llvm::cast<clang::CXXRecordDecl>(member.getParent())->getTemplateInstantiationPattern();
  const auto* written = lookUp<clang::FieldDecl>(pattern, member.getName());
  const clang::Expr* initializer = written ? written->getInClassInitializer() : nullptr;
  if (!initializer) return false;
  return member.getType()->isArithmeticType() ||
         (!written->getType()->isDependentType() && !initializer->isInstantiationDependent());
}

/// Whether the file calls the method, in `record` or in a library class that it is made of.
bool callsMethod(const clang::CXXRecordDecl& record, llvm::ArrayRef<llvm::StringRef> names) {
  const auto isCalled = [&](const clang::CXXMethodDecl* method) {
    return method->isUsed() && method->getIdentifier() && llvm::is_contained(names, method->getName());
  };
  const auto callsIn = [&](clang::QualType type) {
    const clang::CXXRecordDecl* inner = definitionOf(type);
    return inner && !libraryNameOf(*inner).empty() && callsMethod(*inner, names);
  };
  return llvm::any_of(record.methods(), isCalled) ||
         llvm::any_of(record.bases(), [&](const auto& base) { return callsIn(base.getType()); }) ||
         llvm::any_of(record.fields(), [&](const clang::FieldDecl* member) { return callsIn(member->getType()); });
}

/// Whether the comparator or the hash of a map or a set is known to compile.
bool canExamineKeys(const clang::CXXRecordDecl& container) {
  const clang::TemplateArgumentList& arguments = argumentsOf(container);
  const clang::CXXRecordDecl* comparator = arguments[arguments.size() - 2].getAsType()->getAsCXXRecordDecl();
  if (arguments[0].getAsType()->isEnumeralType() && comparator &&
      llvm::is_contained({"std::less", "std::greater"}, libraryNameOf(*comparator)))
    return true;
  return callsMethod(container, {"find", "count", "equal_range", "_M_lower_bound", "_M_get_insert_unique_pos",
                                 "_M_get_insert_equal_pos", "_M_hash_code"});
}

class LoadedTypes {
 public:
  LoadedTypes(clang::Sema& sema, const std::vector<const clang::CXXRecordDecl*>& classes)
      : sema_(sema), ast_(sema.getASTContext()), classes_(classes) {}

  void reach(clang::QualType type) {
    while (!type->getPointeeType().isNull() || type->isArrayType())
      type = type->isArrayType() ? ast_.getBaseElementType(type) : type->getPointeeType();
    complete(type);
    if (const clang::CXXRecordDecl* record = definitionOf(type)) reached_.insert(record);
  }

  std::vector<HostFunction> instantiate() && {
    for (std::size_t next = 0; next < reached_.size();) {
      const clang::CXXRecordDecl& record = *reached_[next++];
      const std::string libraryName = libraryNameOf(record);
      libraryName.empty() ? visitUsersClass(record) : visitLibraryClass(record, libraryName);
    }
    do sema_.PerformPendingInstantiations();
    while (sema_.DefineUsedVTables());
    return std::move(functions_);
  }

 private:
  /// A file that never touches the elements of a container has not instantiated their class. If that fails, the class
  /// counts as incomplete, as it did.
  void complete(clang::QualType type) {
    clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (!record || record->hasDefinition()) return;
    clang::DiagnosticsEngine& diagnostics = sema_.getDiagnostics();
    const clang::DiagnosticErrorTrap trap(diagnostics);
    diagnostics.setSuppressAllDiagnostics(true);
    sema_.isCompleteType(record->getLocation(), type);
    diagnostics.setSuppressAllDiagnostics(false);
    if (trap.hasErrorOccurred()) type->getAsCXXRecordDecl()->setInvalidDecl();
  }

  void visitUsersClass(const clang::CXXRecordDecl& record) {
    for (const clang::CXXBaseSpecifier& base : record.bases()) reach(base.getType());
    for (clang::FieldDecl* member : record.fields())
      if (!isTransient(*member)) visitMember(*member);
    const clang::QualType type = ast_.getRecordType(&record);
    if (ownsIncompleteClass(type)) return;
    if (hasUsersDestructor(record) || hasVirtualDestructor(record))
      add("destroyObject", type, &format::Type::destructor);
    if (!record.isDynamicClass()) return;
    if (!record.isAbstract() && !ast_.getCurrentKeyFunction(&record))
      sema_.MarkVTableUsed(record.getLocation(), const_cast<clang::CXXRecordDecl*>(&record),
                           /*DefinitionRequired=*/true);
    for (const clang::CXXRecordDecl* derived : subclassesOf(record)) reached_.insert(derived);
  }

  void visitMember(clang::FieldDecl& member) {
    reach(member.getType());
    // The initializer of a template's member is instantiated only when a constructor needs it.
    if (member.hasInClassInitializer() && !member.getInClassInitializer() && isInitializerKnownToCompile(member))
      sema_.BuildCXXDefaultInitExpr(member.getLocation(), &member);
    addConstructor(member.getType());
  }

  /// The runtime can make an empty container by itself.
  void addConstructor(clang::QualType type) {
    const clang::CXXRecordDecl* record = definitionOf(type);
    if (!record || record->hasTrivialDefaultConstructor() ||
        (!libraryNameOf(*record).empty() && !record->hasTrivialDestructor()))
      return;
    if (record->hasDefaultConstructor() && isKnownToValueInitialize(type) && !ownsIncompleteClass(type))
      add("manageLifetime", ast_.getRecordType(record), &format::Type::lifetime);
  }

  void visitLibraryClass(const clang::CXXRecordDecl& record, llvm::StringRef name) {
    const clang::QualType type = ast_.getRecordType(&record);
    if (hasUsersDestructor(record)) add("destroyObject", type, &format::Type::destructor);
    if (!llvm::isa<clang::ClassTemplateSpecializationDecl>(record)) return;
    for (const clang::TemplateArgument& argument : argumentsOf(record).asArray())
      for (const clang::TemplateArgument& one :
           argument.getKind() == clang::TemplateArgument::Pack ? argument.getPackAsArray() : llvm::ArrayRef(argument)) {
        if (one.getKind() != clang::TemplateArgument::Type) continue;
        reach(one.getAsType());
        if (llvm::is_contained({"std::array", "std::pair", "std::tuple", "std::variant"}, name))
          addConstructor(one.getAsType());
      }
    if (name == "std::shared_ptr" || name == "std::weak_ptr") addControlBlocks(argumentsOf(record)[0].getAsType());
    const bool isKeyed =
        name.starts_with("std::") && (name.ends_with("map") || name.ends_with("set")) && name != "std::bitset";
    if (name == "std::priority_queue" && callsMethod(record, {"push", "emplace", "pop"}))
      add("restoreHeap", type, &format::Type::keys);
    if (isKeyed && canExamineKeys(record)) add("examineKeys", type, &format::Type::keys);
  }

  void addControlBlocks(clang::QualType shared) {
    const clang::QualType object = ast_.getBaseElementType(shared);
    if (object->isRecordType() && !definitionOf(object)) return;
    if (object->isIncompleteType() || ownsIncompleteClass(object) || !object->isObjectType()) return;
    add("shareObject", shared, nullptr);
    const clang::CXXRecordDecl* record = definitionOf(object);
    if (!record || !record->isDynamicClass() || hasVirtualDestructor(*record)) return;
    for (const clang::CXXRecordDecl* derived : subclassesOf(*record))
      if (const clang::QualType type = ast_.getRecordType(derived); !ownsIncompleteClass(type))
        add("shareObject", type, nullptr);
  }

  std::vector<const clang::CXXRecordDecl*> subclassesOf(const clang::CXXRecordDecl& base) const {
    std::vector<const clang::CXXRecordDecl*> found;
    llvm::copy_if(classes_, std::back_inserter(found), [&](const clang::CXXRecordDecl* record) {
      return !record->isInvalidDecl() && record->isDynamicClass() && record->isDerivedFrom(&base);
    });
    return found;
  }

  void add(llvm::StringRef name, clang::QualType type, format::SymbolId format::Type::* symbol) {
    const auto* library = lookUp<clang::NamespaceDecl>(ast_.getTranslationUnitDecl(), "rhizome");
    auto* pattern = lookUp<clang::FunctionTemplateDecl>(lookUp<clang::NamespaceDecl>(library, "detail"), name);
    type = ast_.getUnqualifiedArrayType(type.getCanonicalType()).getCanonicalType();
    if (!added_.insert({pattern, type}).second) return;
    if (const clang::FunctionDecl* function = instantiateFor(type, *pattern, pattern->getLocation(), sema_))
      functions_.push_back({type, function, symbol, /*isOptional=*/true});
  }

  clang::Sema& sema_;
  clang::ASTContext& ast_;
  const std::vector<const clang::CXXRecordDecl*>& classes_;
  llvm::SetVector<const clang::CXXRecordDecl*> reached_;
  llvm::DenseSet<std::pair<const clang::Decl*, clang::QualType>> added_;
  std::vector<HostFunction> functions_;
};

}  // namespace

std::vector<HostFunction> instantiateForLoading(clang::Sema& sema, llvm::ArrayRef<FoundRoot> roots,
                                                const std::vector<const clang::CXXRecordDecl*>& classes) {
  LoadedTypes types(sema, classes);
  for (const FoundRoot& root : roots)
    if (const clang::CXXRecordDecl* tag = root.type->getAsCXXRecordDecl();
        tag && libraryNameOf(*tag) == format::loadedTag)
      types.reach(root.type);
  return std::move(types).instantiate();
}

}  // namespace rhizome::translator
