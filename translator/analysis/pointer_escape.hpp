// Escape analysis for one pointer member. It follows each value that is read from the member through calls, locals and
// other members, to prove that it is only ever dereferenced. Any use that it does not recognise ends the proof.
#pragma once

#include "translator/analysis/field_marks.hpp"

namespace rhizome::translator {

/// Whether the pointer or reference `member` provably reaches no more than the `pointeeSize` bytes that it points to.
/// Expects IR with its field marks, and with the arithmetic as Clang wrote it.
bool staysOnPointee(const FieldMarks& marks, llvm::StringRef member, bool isReference, std::uint64_t pointeeSize);

}  // namespace rhizome::translator
