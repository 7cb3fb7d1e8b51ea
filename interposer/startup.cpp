// Offers this module's table to the runtime, but only if the table sees every free in the process.
#include "format/allocator_symbols.hpp"
#include "interposer/notes.hpp"
#include "interposer/sanitizers.hpp"
#include "interposer/symbols.hpp"

namespace rhizome::interposer {
namespace {

/// False in a library that `dlopen` loaded, or that comes after the allocator or hides its symbols.
bool isInterposed() {
  // Not RTLD_DEFAULT, which may search this module first.
  void* const process = dlopen(nullptr, RTLD_LAZY);
  if (findNextMalloc) return definesFirst(process, format::mallocSymbols);
  table.lacksNeighbours = true;
  return operatorsNoteBlocks && operatorsNoteBlocks() && definesFirst(process, format::newSymbols) &&
         definesFirst(process, format::deleteSymbols);
}

/// Before the glue, and so before any constructor of the program's.
[[gnu::constructor(100)]] void start() {
  tableInUse = rhizomeOfferHeapTable(nullptr);
  if (!tableInUse && (isInterposed() || hookSanitizer()))
    tableInUse = rhizomeOfferHeapTable(&table);
  else
    table.isAbandoned = true;
}

}  // namespace
}  // namespace rhizome::interposer
