// Parses the whole file first, then adjusts the syntax tree, generates IR, and attaches the metadata for the passes.
#include "translator/frontend/frontend.hpp"

#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>

#include "translator/frontend/array_listers.hpp"
#include "translator/frontend/clang.hpp"
#include "translator/frontend/closure_layouts.hpp"
#include "translator/frontend/declarations.hpp"
#include "translator/frontend/deferred_consumer.hpp"
#include "translator/frontend/field_marking.hpp"
#include "translator/frontend/gcc_extensions.hpp"
#include "translator/frontend/gcc_layout.hpp"
#include "translator/frontend/gcc_names.hpp"
#include "translator/frontend/header_overlay.hpp"
#include "translator/frontend/invocation.hpp"
#include "translator/frontend/loaded_types.hpp"
#include "translator/frontend/metadata.hpp"
#include "translator/frontend/optional_types.hpp"
#include "translator/frontend/roots.hpp"
#include "translator/frontend/shared_variables.hpp"
#include "translator/frontend/storage_casts.hpp"
#include "translator/frontend/target_storage.hpp"
#include "translator/frontend/transients.hpp"
#include "translator/frontend/type_table.hpp"
#include "translator/support/errors.hpp"

namespace rhizome::translator {
namespace {

/// Does the front end's work once the whole file is parsed.
class SourceConsumer : public DeferredConsumer, clang::ASTMutationListener {
 public:
  SourceConsumer(clang::CompilerInstance& compiler, const Source& source, llvm::LLVMContext& context,
                 ClosureAdapter& closures, ParsedSource& result)
      : compiler_(compiler),
        source_(source),
        closures_(closures),
        result_(result),
        generator_(clang::CreateLLVMCodeGen(compiler.getDiagnostics(), source.path, &compiler.getVirtualFileSystem(),
                                            compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(),
                                            compiler.getCodeGenOpts(), context)) {}

  void Initialize(clang::ASTContext& ast) override {
    if (!source_.closures.empty()) ast.setExternalSource(&closures_);
  }

  clang::ASTMutationListener* GetASTMutationListener() override { return this; }

  /// Comes sooner than `HandleTagDeclDefinition`, by which time a class with `alignas` has been laid out.
  void CompletedTagDefinition(const clang::TagDecl* tag) override {
    const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(tag);
    if (!record || record->isDependentContext() || record->isInvalidDecl()) return;
    if (!source_.host.isClang) adoptGccLayout(*record, source_.host.abiVersion);
    if (record->isLambda()) {
      addClosure(record->getDefinition());
      closures_.add(*record);
    }
    targetStorage_.add(*record);
    classes_.push_back(record);
  }

  void HandleTranslationUnit(clang::ASTContext& ast) override {
    if (failed()) return;
    const std::vector<FoundRoot> roots =
        findRoots(compiler_.getSema(), source_.allKernels ? allDeclarations() : std::vector<clang::Decl*>());
    if (failed()) return;
    std::vector<HostFunction> hostFunctions = instantiateArrayListers(compiler_.getSema(), classes_);
    llvm::append_range(hostFunctions, instantiateLifetimeManagers(compiler_.getSema(), classes_));
    llvm::append_range(hostFunctions, instantiateForLoading(compiler_.getSema(), roots, classes_));
    if (failed()) return;
    std::erase_if(classes_, std::mem_fn(&clang::Decl::isInvalidDecl));
    if (!source_.closures.empty()) closures_.rearrange(allDeclarations());
    if (!closures_.refused().empty()) return;
    const FieldMarker marks(classes_);
    const std::vector<clang::Decl*> declarations = allDeclarations();
    wrapStorageCasts(ast, declarations);
    generate(ast, declarations, roots, hostFunctions);
    if (!failed()) markSharedVariables(*generator_);
    if (failed()) return;

    const LastingNames names(ast, classes_);
    TypeTable types(ast, *generator_, names, source_.uniqueSuffix, result_);
    marks.label(*generator_->GetModule(), types);
    markStorageCasts(*generator_->GetModule());
    addMetadata(*generator_, ast, declarations, source_.host, types);
    for (const FoundRoot& root : roots) result_.unit.roots.push_back(describeRoot(root, types));
    for (const clang::CXXRecordDecl* record : classes_) types.describeIfDynamic(*record);
    for (const clang::Decl* declaration : declarations)
      if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration)) types.describeIfCategory(*variable);
    for (const HostFunction& host : hostFunctions) describeHostFunction(host, types);
    // Files that share a closure's code must agree on its layout, which the link checks for the described types.
    for (const clang::CXXRecordDecl* closure : sharedClosures(classes_, *generator_))
      types.describe(ast.getRecordType(closure));
    describeOptionalTypes(*generator_, classes_, source_.uniqueSuffix, types, result_.unit);
    for (const UnitTarget& target : result_.unit.targets) {
      const bool isOfFunction = result_.unit.types[target.holder].libraryName == "std::function";
      result_.traitNumbers.push_back(isOfFunction ? targetStorage_.numberOf(types.described()[target.type])
                                                  : format::none);
    }
    closures_.finishTable(types.described(), result_);
    result_.module.reset(generator_->ReleaseModule());
    result_.module->setModuleInlineAsm("");
  }

 private:
  bool failed() const { return compiler_.getDiagnostics().hasErrorOccurred(); }

  void generate(clang::ASTContext& ast, llvm::ArrayRef<clang::Decl*> declarations, const std::vector<FoundRoot>& roots,
                const std::vector<HostFunction>& hostFunctions) {
    generator_->Initialize(ast);
    if (!source_.host.isClang) adoptGccNames(declarations, source_.host.abiVersion, *generator_);
    replay(*generator_);
    for (const FoundRoot& root : roots)
      if (root.entry) generator_->GetAddrOfGlobal(root.entry, /*isForDefinition=*/false);
    for (const HostFunction& host : hostFunctions)
      generator_->GetAddrOfGlobal(host.function, /*isForDefinition=*/false);
    generator_->HandleTranslationUnit(ast);
    if (!source_.host.isClang && !failed()) markLocalTypeNames(*generator_->GetModule());
  }

  UnitRoot describeRoot(const FoundRoot& root, TypeTable& types) const {
    UnitRoot described;
    described.type = types.describe(root.type);
    if (root.variable) described.symbol = generator_->GetMangledName(root.variable);
    // Those headers name their roots only in dead code, for which there is no IR.
    described.isOptional = source_.stdpar && root.variable && !generator_->GetModule()->getNamedValue(described.symbol);
    if (root.entry) {
      described.kernelName = kernelNameOf(root.kernel, compiler_.getASTContext());
      described.entry = exportEntry(*generator_->GetModule()->getFunction(generator_->GetMangledName(root.entry)));
    }
    return described;
  }

  void describeHostFunction(const HostFunction& host, TypeTable& types) const {
    if (!host.symbol) return;
    const format::TypeId type = types.describe(host.type);
    if (result_.unit.types[type].*host.symbol != format::none) return;
    llvm::Function& function = *generator_->GetModule()->getFunction(generator_->GetMangledName(host.function));
    result_.unit.types[type].*host.symbol = result_.unit.symbols.size();
    result_.unit.symbols.push_back(exportEntry(function));
    if (host.isOptional) result_.optionalHostFunctions.insert(result_.unit.symbols.back());
  }

  /// Linking would drop an entry that nothing calls, and rename an internal one.
  std::string exportEntry(llvm::Function& entry) const {
    if (entry.hasLocalLinkage()) entry.setName(entry.getName() + source_.uniqueSuffix);
    entry.setLinkage(llvm::GlobalValue::WeakODRLinkage);
    return entry.getName().str();
  }

  clang::CompilerInstance& compiler_;
  const Source& source_;
  ClosureAdapter& closures_;
  ParsedSource& result_;
  std::unique_ptr<clang::CodeGenerator> generator_;
  std::vector<const clang::CXXRecordDecl*> classes_;
  TargetStorage targetStorage_{source_.inlineTargets};
};

class SourceAction : public clang::ASTFrontendAction {
 public:
  SourceAction(const Source& source, llvm::LLVMContext& context, ClosureAdapter& closures, ParsedSource& result)
      : source_(source), context_(context), closures_(closures), result_(result) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
    return std::make_unique<SourceConsumer>(compiler, source_, context_, closures_, result_);
  }

 private:
  const Source& source_;
  llvm::LLVMContext& context_;
  ClosureAdapter& closures_;
  ParsedSource& result_;
};

/// Also notes which of g++'s extensions the errors call for.
class ErrorPrinter : public clang::TextDiagnosticPrinter {
 public:
  ErrorPrinter(llvm::raw_ostream& stream, clang::DiagnosticOptions* options, GccExtensions& needed)
      : TextDiagnosticPrinter(stream, options), needed_(needed) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
    needed_.learnFrom(diagnostic);
  }

 private:
  GccExtensions& needed_;
};

/// Parses with `used`, and adds to `needed`.
ParsedSource parseWith(const Source& source, llvm::LLVMContext& context, const GccExtensions& used,
                       GccExtensions& needed) {
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  const auto options = llvm::makeIntrusiveRefCnt<clang::DiagnosticOptions>();
  options->ShowPresumedLoc = true;  // As `#line` says.
  ErrorPrinter printer(stream, options.get(), needed);
  const auto flagDiagnostics = clang::CompilerInstance::createDiagnostics(options.get(), &printer, false);
  flagDiagnostics->setIgnoreAllWarnings(true);

  ParsedSource result;
  const auto closures = llvm::makeIntrusiveRefCnt<ClosureAdapter>(source.closures);
  if (std::shared_ptr<clang::CompilerInvocation> invocation = createInvocation(source, *flagDiagnostics)) {
    const auto files = std::make_shared<clang::DependencyCollector>();
    clang::CompilerInstance compiler;
    compiler.setInvocation(std::move(invocation));
    compiler.createDiagnostics(&printer, /*ShouldOwnClient=*/false);
    compiler.createFileManager(clang::createVFSFromCompilerInvocation(compiler.getInvocation(),
                                                                      compiler.getDiagnostics(), filesWithOverlay()));
    used.applyTo(compiler);
    compiler.setVerboseOutputStream(llvm::nulls());
    compiler.addDependencyCollector(files);
    SourceAction action(source, context, *closures, result);
    compiler.ExecuteAction(action);
    result.userFiles = files->getDependencies();
  }
  if (!closures->refused().empty()) {
    // These keep Clang's layout, which the layout check reports if it matters.
    Source rest = source;
    for (const ClosureId id : closures->refused()) rest.closures.erase(id);
    return parseWith(rest, context, used, needed);
  }
  if (printer.getNumErrors() > 0 || !result.module) throw UserError(llvm::StringRef(messages).rtrim().str());
  return result;
}

}  // namespace

ParsedSource parseSource(const Source& source, llvm::LLVMContext& context) {
  // One error may hide another, so this goes on while it learns more.
  for (GccExtensions needed;;) {
    const GccExtensions used = needed;
    try {
      return parseWith(source, context, used, needed);
    } catch (const UserError&) {
      if (source.host.isClang || needed == used) throw;
    }
  }
}

}  // namespace rhizome::translator
