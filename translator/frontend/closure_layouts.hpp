// Makes Clang lay out closures as the host compiler did. The language leaves the order of captures open, and even which
// variables are captured: one compiler may fold a constant for which the other keeps a member.
#pragma once

#include "translator/frontend/clang.hpp"
#include "translator/frontend/frontend.hpp"

namespace rhizome::translator {

/// While the file is parsed, a closure keeps Clang's members and only takes the host's size and offsets, so that
/// `sizeof` and the classes that hold it come out right. Its members are rearranged afterwards.
class ClosureAdapter : public clang::ExternalASTSource {
 public:
  explicit ClosureAdapter(const ClosureLayouts& layouts) : layouts_(layouts) {}

  /// Must be called for each closure as soon as it is complete.
  void add(const clang::CXXRecordDecl& closure);

  /// Must run after the last instantiation, and before any code is generated. `declarations` are all of the file's.
  void rearrange(llvm::ArrayRef<clang::Decl*> declarations);

  /// The closures that cannot have the layout that was asked for. If there are any, the syntax tree is of no use.
  const std::vector<ClosureId>& refused() const { return refused_; }

  /// Completes the descriptions of the closures in `result`, whose types are `described`. A capture that only the host
  /// has becomes a last member that cannot be copied, so that it is left alone or refused, but never lost.
  void finishTable(llvm::ArrayRef<clang::QualType> described, ParsedSource& result) const;

  bool layoutRecordType(const clang::RecordDecl* record, std::uint64_t& size, std::uint64_t& alignment,
                        llvm::DenseMap<const clang::FieldDecl*, std::uint64_t>& offsets,
                        llvm::DenseMap<const clang::CXXRecordDecl*, clang::CharUnits>& bases,
                        llvm::DenseMap<const clang::CXXRecordDecl*, clang::CharUnits>& virtualBases) override;

 private:
  struct Adapted {
    const ClosureLayout* layout = nullptr;
    std::vector<clang::FieldDecl*> fields;  ///< In Clang's order.
  };

  void refuse(const clang::CXXRecordDecl& closure) { refused_.push_back(ids_.lookup(&closure)); }
  const clang::CXXRecordDecl* adaptedWithin(clang::QualType type) const;

  const ClosureLayouts& layouts_;
  llvm::DenseMap<const clang::CXXRecordDecl*, ClosureId> ids_;
  llvm::DenseMap<std::uint64_t, unsigned> instanceCounts_;  ///< By location.
  llvm::MapVector<const clang::CXXRecordDecl*, Adapted> adapted_;
  std::vector<ClosureId> refused_;
};

/// The closures among `classes` that this file has code for, and that another may have code for without launching them.
std::vector<const clang::CXXRecordDecl*> sharedClosures(llvm::ArrayRef<const clang::CXXRecordDecl*> classes,
                                                        clang::CodeGenerator& generator);

}  // namespace rhizome::translator
