// Recovers the C++ types behind the pointers of an optimised kernel, so that its loads and stores can be named after
// fields. Types flow from the kernel's object through the type tables. Where that trail ends, Clang's alias metadata
// may still name the class. Only names depend on this.
#pragma once

#include "translator/analysis/field_paths.hpp"

namespace rhizome::translator {

class PointerTypes {
 public:
  /// `effects` says where the kernel's inputs come from.
  PointerTypes(llvm::Module& module, const format::Catalog& catalog, format::TypeId kernelType,
               const format::Effects& effects);

  /// The field that a load or store accesses as a whole, if that is known.
  std::optional<FieldPath> fieldOf(const llvm::Instruction& access) const;

 private:
  struct Estimate {
    TypedPointer pointer;        ///< Its type is `none` if the sources disagree, or are unknown.
    bool indexesMember = false;  ///< A variable index was added, which must be into an array within the object.

    bool operator==(const Estimate&) const = default;
  };

  /// Nothing while none of the value's sources has an estimate.
  std::optional<Estimate> estimate(const llvm::Value& value) const;
  std::optional<Estimate> estimateStep(const llvm::GetElementPtrInst& step) const;
  std::optional<Estimate> estimateCall(const llvm::CallBase& call) const;
  std::optional<Estimate> merge(llvm::ArrayRef<const llvm::Value*> sources) const;
  std::optional<FieldPath> fieldFromMetadata(const llvm::Instruction& access) const;

  const format::Catalog& catalog_;
  format::TypeId kernelType_;
  const format::Effects& effects_;
  llvm::DenseMap<const llvm::Value*, Estimate> estimates_;
  mutable llvm::StringMap<format::TypeId> classes_;  ///< By mangled name, as far as they have been looked up.
};

}  // namespace rhizome::translator
