// What the functions of one OpenCL program share while they are being written.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringSet.h>

#include <set>
#include <string>
#include <vector>

#include "translator/emit/field_constants.hpp"
#include "translator/emit/namer.hpp"
#include "translator/emit/prelude.hpp"

namespace llvm {
class Function;
class GlobalValue;
class GlobalVariable;
}  // namespace llvm

namespace rhizome::translator {

/// The parameters that a function gets before its own, because it or one of its callees needs them.
struct ImplicitParameters {
  bool heap = false;
  bool readOnly = false;
  bool item = false;
  std::set<std::size_t> arguments;  ///< Indices into `ProgramScope::arguments`.

  void include(const ImplicitParameters& other) {
    heap |= other.heap;
    readOnly |= other.readOnly;
    item |= other.item;
    arguments.insert(other.arguments.begin(), other.arguments.end());
  }
};

struct ProgramScope {
  Prelude prelude;
  Namer namer;
  FieldConstants fields;
  llvm::DenseMap<const llvm::GlobalValue*, std::string> names;
  std::vector<const llvm::Function*> arguments;        ///< The `arg.NAME` declarations in use.
  std::vector<const llvm::Function*> switches;         ///< Those of them that are constants, and not parameters.
  std::vector<const llvm::GlobalVariable*> itemState;  ///< The members of `Item`.
  std::vector<const llvm::GlobalVariable*> groupArrays;
  llvm::DenseMap<const llvm::Function*, ImplicitParameters> implicitParameters;  ///< Of the functions written so far.
  llvm::StringSet<> userFiles;
};

}  // namespace rhizome::translator
