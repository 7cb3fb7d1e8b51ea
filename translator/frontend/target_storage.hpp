// Makes a `std::function` keep its target where the host's does. A trait decides that, by whether the target is
// trivially copyable. For a closure, g++'s answer depends on what the file has done with the type before.
#pragma once

#include <map>

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

class TargetStorage {
 public:
  /// `answers` replace the trait's, by the number of its instance.
  explicit TargetStorage(const std::map<unsigned, bool>& answers) : answers_(answers) {}

  /// Must be called for each class as soon as it is complete.
  void add(const clang::CXXRecordDecl& record);

  /// The number of the trait's instance for `target`, or `format::none`.
  [[nodiscard]] unsigned numberOf(clang::QualType target) const;

 private:
  const std::map<unsigned, bool>& answers_;
  llvm::DenseMap<clang::QualType, unsigned> numbers_;
};

}  // namespace rhizome::translator
