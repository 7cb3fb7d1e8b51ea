// Maps the name of each `arg.NAME` declaration to a `format::Argument`.
#include "translator/transforms/finalize/arguments.hpp"

#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"

namespace rhizome::translator {

format::Argument describeArgument(const llvm::Function& reader) {
  using Kind = format::Argument::Kind;
  if (const std::optional<std::uint32_t> input = inputIndex(reader))
    return {Kind::Input, *input,
            static_cast<std::uint32_t>(reader.getDataLayout().getTypeStoreSize(reader.getReturnType()))};
  static const llvm::StringMap<Kind> kinds{{"self", Kind::Self},
                                           {"globalSize", Kind::GlobalSize},
                                           {"groupCount", Kind::GroupCount},
                                           {"firstGroup", Kind::FirstGroup},
                                           {"arena", Kind::Arena},
                                           {"itemHeaps", Kind::ItemHeaps},
                                           {"itemHeapBytes", Kind::ItemHeapBytes},
                                           {"itemHeapLanes", Kind::ItemHeapLanes},
                                           {"itemArena", Kind::ItemArena},
                                           {"output", Kind::Output},
                                           {"outputBytes", Kind::OutputBytes},
                                           {"printedBytes", Kind::PrintedBytes},
                                           {"hostStreams", Kind::HostStreams},
                                           {"markedStart", Kind::MarkedStart},
                                           {"markedBytes", Kind::MarkedBytes},
                                           {"marks", Kind::Marks},
                                           {"step", Kind::Step},
                                           {"shadow", Kind::Shadow},
                                           {"workingMemory", Kind::WorkingMemory},
                                           {"returned", Kind::Returned},
                                           {"environment", Kind::Environment},
                                           {"stopFlag", Kind::StopFlag},
                                           {"mostTurns", Kind::MostTurns},
                                           {"groupBlocks", Kind::GroupBlocks},
                                           {"stacks", Kind::Stacks},
                                           {"lanes", Kind::Lanes},
                                           {"stackLanes", Kind::Lanes},
                                           {"stackBytes", Kind::StackBytes}};
  const llvm::StringRef name = reader.getName().drop_front(argumentPrefix.size());
  const llvm::StringRef stem = name.rtrim("XYZ0123456789");
  const auto kind = kinds.find(stem);
  if (kind == kinds.end()) throw InternalError("no launch passes the argument " + name.str());
  const char first = llvm::isDigit(name.back()) ? '0' : 'X';
  return {.kind = kind->second, .index = stem == name ? 0 : static_cast<std::uint64_t>(name.back() - first)};
}

}  // namespace rhizome::translator
