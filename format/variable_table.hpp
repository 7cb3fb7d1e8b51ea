// The table of variables that the translator writes into each executable and shared library that it links.
//
// It is a 64-bit count, followed by that many `VariableExtent`s, which are sorted and do not overlap. An ELF note leads
// to it, so the runtime finds it through the program headers, even in a stripped library that has no kernel.
#pragma once

#include <cstdint>
#include <string_view>

namespace rhizome::format {

struct VariableExtent {
  std::uint64_t start = 0;  ///< As linked: the file's load bias is to be added.
  std::uint64_t size : 63 = 0;
  std::uint64_t isPadded : 1 = 0;  ///< Nothing else starts where it ends.
};

/// The note's name, with its terminator. Its descriptor is the 64-bit distance from the note's start to the table.
inline constexpr std::string_view variableNoteName{"Rhizome\0", 8};
/// Readers of notes tend to take 1 to 5 for GNU's own types, whatever the name.
inline constexpr std::uint32_t variableNoteType = 0x100000;

}  // namespace rhizome::format
