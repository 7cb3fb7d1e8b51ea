// Makes Clang lay out classes as g++ does. A derived class may reuse the tail padding of a base that is not "POD for
// the purpose of layout", and the two compilers draw that line differently.
#pragma once

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

/// Must run as soon as `record` is complete, before anything has asked for its size.
void adoptGccLayout(const clang::CXXRecordDecl& record, int abiVersion);

}  // namespace rhizome::translator
