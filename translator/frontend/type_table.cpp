// A worklist: describing a type gives ids to the types that it mentions, which are described next.
#include "translator/frontend/type_table.hpp"

#include "translator/frontend/declarations.hpp"
#include "translator/frontend/initializers.hpp"
#include "translator/frontend/named_values.hpp"
#include "translator/frontend/transients.hpp"
#include "translator/support/libstdcxx.hpp"

namespace rhizome::translator {
namespace {

format::Kind scalarKindOf(clang::QualType type, std::uint64_t size) {
  if (type->isMemberFunctionPointerType()) return format::Kind::MemberFunctionPointer;
  if (size > sizeof(__int128)) return format::Kind::Unsupported;
  if (type->isBooleanType()) return format::Kind::Bool;
  if (type->isSignedIntegerOrEnumerationType() || type->isMemberDataPointerType()) return format::Kind::Signed;
  if (type->isUnsignedIntegerOrEnumerationType() || type->isNullPtrType()) return format::Kind::Unsigned;
  const bool isIeee = type->isRealFloatingType() && size <= sizeof(double) && !type->isBFloat16Type();
  return isIeee ? format::Kind::Float : format::Kind::Unsupported;
}

/// Null unless `type` is a fixed number of elements.
clang::QualType elementTypeOf(clang::QualType type, const clang::ASTContext& ast) {
  if (const auto* array = ast.getAsConstantArrayType(type)) return array->getElementType();
  if (const auto* vector = type->getAs<clang::VectorType>()) return vector->getElementType();
  if (const auto* complex = type->getAs<clang::ComplexType>()) return complex->getElementType();
  return {};
}

/// The parameters, or init-captures, that have the name of `variable`. They need not be captured in this order.
std::vector<const clang::ValueDecl*> packOf(const clang::ValueDecl& variable) {
  std::vector<const clang::ValueDecl*> pack;
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(variable.getDeclContext());
  if (function && variable.isInitCapture()) {
    for (const clang::LambdaCapture& capture : llvm::cast<clang::CXXMethodDecl>(function)->getParent()->captures())
      if (capture.capturesVariable()) pack.push_back(capture.getCapturedVar());
  } else if (function && llvm::isa<clang::ParmVarDecl>(variable)) {
    llvm::append_range(pack, function->parameters());
  }
  std::erase_if(pack, [&](const clang::ValueDecl* other) { return other->getDeclName() != variable.getDeclName(); });
  return pack;
}

/// A lambda's members are named after what they capture.
std::string memberName(const clang::FieldDecl& field, const clang::CXXRecordDecl& record) {
  if (!record.isLambda()) return field.getName().str();
  const clang::LambdaCapture* capture = record.getCapture(field.getFieldIndex());
  if (!capture->capturesVariable()) return capture->capturesThis() ? "this" : "length of an array";
  const clang::ValueDecl* variable = capture->getCapturedVar();
  const std::vector<const clang::ValueDecl*> pack = packOf(*variable);
  if (pack.size() < 2) return variable->getName().str();
  return llvm::formatv("{0}{1}[{2}]", variable->getName(), packElementMark, llvm::find(pack, variable) - pack.begin());
}

/// The class of the nodes that an iterator leads to, where its own member points only to their base. Otherwise null.
clang::QualType nodeTypeOf(const clang::CXXRecordDecl& iterator, llvm::StringRef libraryName) {
  const llvm::StringRef name = libstdcxx::nodeAliasOf(libraryName);
  const auto* alias = name.empty() ? nullptr : lookUp<clang::TypedefNameDecl>(&iterator, name);
  if (!alias) return {};
  const clang::QualType type = alias->getUnderlyingType();
  return type->isPointerType() ? type->getPointeeType() : type;
}

TypeOrigin originOf(clang::QualType type, const clang::ASTContext& ast) {
  const clang::TagDecl* tag = type->getAsTagDecl();
  return {tag ? tag->getName().str() : "", positionOf(tag ? tag->getLocation() : clang::SourceLocation(), ast)};
}

}  // namespace

TypeTable::TypeTable(clang::ASTContext& ast, clang::CodeGenerator& generator, const LastingNames& names,
                     std::string uniqueSuffix, ParsedSource& result)
    : ast_(ast), generator_(generator), names_(names), uniqueSuffix_(std::move(uniqueSuffix)), result_(result) {}

format::TypeId TypeTable::describe(clang::QualType type) {
  const format::TypeId id = idOf(type);
  while (result_.unit.types.size() < types_.size()) {
    const clang::QualType next = types_[result_.unit.types.size()];
    result_.unit.types.push_back(descriptionOf(next));
    result_.origins.push_back(originOf(next, ast_));
  }
  return id;
}

void TypeTable::describeIfDynamic(const clang::CXXRecordDecl& record) {
  if (!record.isDynamicClass()) return;
  if (libraryNameOf(record).empty() || generator_.GetModule()->getNamedGlobal(vtableSymbolOf(record)))
    describe(ast_.getRecordType(&record));
}

void TypeTable::describeIfCategory(const clang::VarDecl& variable) {
  if (!definesErrorCategory(variable)) return;
  const format::TypeId type = describe(variable.getType());
  const format::SymbolId symbol = result_.unit.symbols.size();
  result_.unit.types[type].namedValues.push_back({names_.ofDeclaration(variable), 0, symbol});
  result_.unit.symbols.push_back(generator_.GetMangledName(&variable).str());
}

std::string TypeTable::keyOf(clang::QualType type) const {
  std::string& known = keys_[bare(type)];
  if (!known.empty()) return known;
  // A parameter cannot be an array, a function or void, but it can point to one.
  const std::string key = mangledType(ast_.getPointerType(bare(type).getNonReferenceType()), ast_, generator_);
  return known = (type->isReferenceType() ? (type->isLValueReferenceType() ? "R" : "O") : "") + key.substr(1) +
                 (clang::isExternallyVisible(type->getLinkage()) ? "" : uniqueSuffix_);
}

std::string TypeTable::labelOf(const clang::FieldDecl& member) const {
  std::string& label = labels_[&member];
  if (!label.empty()) return label;
  const auto& record = *llvm::cast<clang::CXXRecordDecl>(member.getParent());
  std::size_t index = record.getNumVBases();
  for (const clang::CXXBaseSpecifier& base : record.bases()) index += !base.isVirtual();
  for (const clang::FieldDecl* other : record.fields())
    index += !other->isUnnamedBitField() && other->getFieldIndex() < member.getFieldIndex();
  return label = keyOf(ast_.getRecordType(&record)) + ":" + std::to_string(index);
}

std::string TypeTable::vtableSymbolOf(const clang::CXXRecordDecl& record) const {
  return "_ZTV" + mangledType(ast_.getRecordType(&record), ast_, generator_);
}

clang::QualType TypeTable::bare(clang::QualType type) const {
  return ast_.getUnqualifiedArrayType(type.getCanonicalType().getAtomicUnqualifiedType()).getCanonicalType();
}

format::TypeId TypeTable::idOf(clang::QualType type) {
  const auto [entry, isNew] = ids_.try_emplace(bare(type), types_.size());
  if (isNew) types_.push_back(entry->first);
  return entry->second;
}

format::Type TypeTable::descriptionOf(clang::QualType type) {
  format::Type described;
  described.key = keyOf(type);
  described.name = displayName(type, ast_);
  described.lastingName = described.name.find(" at ") == std::string::npos ? described.name : names_.of(type);
  const clang::TagDecl* tag = type->getBaseElementTypeUnsafe()->getAsTagDecl();
  if ((tag && tag->isInvalidDecl()) || type->isIncompleteType() || type->isFunctionType() ||
      type->isVariablyModifiedType())
    return described;
  described.size = ast_.getTypeSizeInChars(type).getQuantity();
  described.alignment = ast_.getTypeAlignInChars(type).getQuantity();
  described.hasTrivialDestructor = type.isDestructedType() == clang::QualType::DK_none;
  described.isEnum = type->isEnumeralType();
  described.isDataMemberPointer = type->isMemberDataPointerType();
  described.namedValues = namedValuesOf(type, ast_, names_);

  if (type->isReferenceType()) described.size = described.alignment = sizeof(void*);
  if (const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl()) {
    describeRecord(*record, described);
  } else if (type->isFunctionPointerType() || type->isFunctionReferenceType()) {
    described.kind = format::Kind::FunctionPointer;
    described.signature = names_.signatureOf(type->getPointeeType());
  } else if (type->isPointerType() || type->isReferenceType()) {
    described.kind = type->isPointerType() ? format::Kind::Pointer : format::Kind::Reference;
    describeElement(type->getPointeeType(), described);
  } else if (const clang::QualType element = elementTypeOf(type, ast_); !element.isNull()) {
    described.kind = format::Kind::Array;
    described.count = described.size == 0 ? 0 : described.size / ast_.getTypeSizeInChars(element).getQuantity();
    describeElement(element, described);
  } else {
    described.kind = scalarKindOf(type, described.size);
  }
  return described;
}

void TypeTable::describeElement(clang::QualType element, format::Type& described) {
  described.elementIsConst = element.isConstant(ast_);
  if (!element->isVoidType()) described.element = idOf(element);
}

void TypeTable::describeRecord(const clang::CXXRecordDecl& record, format::Type& described) {
  described.kind = record.isUnion() ? format::Kind::Union : format::Kind::Record;
  described.hasVtablePointer = record.isDynamicClass();
  described.libraryName = libraryNameOf(record);
  described.hasOwnConstructor = !record.hasDefaultConstructor() || record.hasUserProvidedDefaultConstructor();
  described.hasUsersDestructor = hasUsersDestructor(record);
  described.hasVirtualDestructor = hasVirtualDestructor(record);
  if (record.isDynamicClass()) addVtable(record, described);
  addBases(record, described);
  addMembers(record, described);
  const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&record);
  if (instance && !described.libraryName.empty()) addArguments(instance->getTemplateArgs().asArray(), described);
  if (const clang::QualType node = nodeTypeOf(record, described.libraryName); !node.isNull())
    described.arguments.push_back({.type = idOf(node)});
}

void TypeTable::addVtable(const clang::CXXRecordDecl& record, format::Type& described) {
  auto& vtables = *llvm::cast<clang::ItaniumVTableContext>(ast_.getVTableContext());
  const clang::VTableLayout& layout = vtables.getVTableLayout(&record);
  described.vtableSize = layout.vtable_components().size() * sizeof(void*);
  std::map<std::uint64_t, std::uint64_t> pointers;
  for (const auto& [base, point] : layout.getAddressPoints())
    pointers[base.getBaseOffset().getQuantity()] = layout.getVTableOffset(point.VTableIndex) + point.AddressPointIndex;
  if (!record.isAbstract())
    for (const auto& [offset, index] : pointers) described.vtablePointers.push_back({offset, index * sizeof(void*)});
  described.vtable = result_.unit.symbols.size();
  result_.unit.symbols.push_back(vtableSymbolOf(record));
}

void TypeTable::addBases(const clang::CXXRecordDecl& record, format::Type& described) {
  const clang::ASTRecordLayout& layout = ast_.getASTRecordLayout(&record);
  const auto add = [&](const clang::CXXBaseSpecifier& base, format::Field::Role role, clang::CharUnits offset) {
    format::Field& field = described.fields.emplace_back();
    field.type = idOf(base.getType());
    field.role = role;
    field.offset = offset.getQuantity();
  };
  for (const clang::CXXBaseSpecifier& base : record.bases())
    if (!base.isVirtual())
      add(base, format::Field::Role::Base, layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()));
  for (const clang::CXXBaseSpecifier& base : record.vbases())
    add(base, format::Field::Role::VirtualBase, layout.getVBaseClassOffset(base.getType()->getAsCXXRecordDecl()));
}

void TypeTable::addMembers(const clang::CXXRecordDecl& record, format::Type& described) {
  for (const clang::FieldDecl* member : record.fields()) {
    if (member->isUnnamedBitField()) continue;
    const std::uint64_t bits = ast_.getFieldOffset(member);
    format::Field& field = described.fields.emplace_back();
    field.name = memberName(*member, record);
    field.type = idOf(member->getType());
    field.offset = bits / CHAR_BIT;
    field.bitOffset = bits % CHAR_BIT;
    field.isConst = member->getType().isConstant(ast_);
    field.isTransient = isTransient(*member);
    field.initializer = initializerOf(*member, names_);
    if (member->isBitField())
      field.bitWidth = std::min<std::uint64_t>(member->getBitWidthValue(ast_), ast_.getTypeSize(member->getType()));
  }
}

void TypeTable::addArguments(llvm::ArrayRef<clang::TemplateArgument> arguments, format::Type& described) {
  for (const clang::TemplateArgument& argument : arguments) {
    if (argument.getKind() == clang::TemplateArgument::Pack) {
      addArguments(argument.getPackAsArray(), described);
      continue;
    }
    format::TemplateArgument& added = described.arguments.emplace_back();
    if (argument.getKind() == clang::TemplateArgument::Type) {
      added.type = idOf(argument.getAsType());
      added.isConst = argument.getAsType().isConstant(ast_);
    } else if (argument.getKind() == clang::TemplateArgument::Integral) {
      added.value = argument.getAsIntegral().extOrTrunc(64).getZExtValue();
    }
  }
}

}  // namespace rhizome::translator
