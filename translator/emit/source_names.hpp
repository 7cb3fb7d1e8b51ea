// Carries the names of the user's variables and fields through optimisation, for the sake of the OpenCL C's reader.
#pragma once

namespace llvm {
class Module;
class Value;
}  // namespace llvm

namespace rhizome::translator {

/// Expects unoptimised IR. Names each value after the variable that it is stored in or the field it is loaded from.
void nameValuesAfterSource(llvm::Module& module);

/// Whether the user's source held `value` in a variable of its own.
bool isSourceVariable(const llvm::Value& value);

}  // namespace rhizome::translator
