// Embeds the objects. It has a file of its own, so that a change in the interposer recompiles nothing else.
#include "translator/link/interposer_objects.hpp"

#include <map>

namespace rhizome::translator {

#define RHIZOME_EMBED(name)                                                                                 \
  asm(".pushsection .rodata\n" #name "Begin: .incbin \"" RHIZOME_INTERPOSER_FOLDER "/" #name ".o\"\n" #name \
      "End:\n.popsection");                                                                                 \
  extern "C" const char name##Begin[], name##End[];

RHIZOME_EMBED(notes)
RHIZOME_EMBED(startup)
RHIZOME_EMBED(sanitizers)
RHIZOME_EMBED(malloc)
RHIZOME_EMBED(jemalloc)
RHIZOME_EMBED(operators)
RHIZOME_EMBED(wrapped_operators)

std::string_view interposerObject(std::string_view name) {
  static const std::map<std::string_view, std::string_view> objects{
      {"notes", {notesBegin, notesEnd}},
      {"startup", {startupBegin, startupEnd}},
      {"sanitizers", {sanitizersBegin, sanitizersEnd}},
      {"malloc", {mallocBegin, mallocEnd}},
      {"jemalloc", {jemallocBegin, jemallocEnd}},
      {"operators", {operatorsBegin, operatorsEnd}},
      {"wrapped_operators", {wrapped_operatorsBegin, wrapped_operatorsEnd}}};
  return objects.at(name);
}

}  // namespace rhizome::translator
