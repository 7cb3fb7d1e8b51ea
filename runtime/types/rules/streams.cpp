// A pointer or reference to a `std::ostream` or a `FILE`. It reaches nothing: a device has its own standard streams.
#include <algorithm>

#include "runtime/support/standard_streams.hpp"
#include "runtime/types/rules/rules.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime {

bool describeStreamPointer(PlanBuilder& builder) {
  if (builder.type().element == format::none) return false;
  const std::string& key = builder.types()[builder.type().element].key;
  if (key != format::ostreamKey && key != format::fileKey) return false;
  builder.addWord(0, Word::Kind::Stream);
  // A kernel only compares a `FILE*`, so it may hold any.
  if (key == format::fileKey || builder.plans().isOwnedOnly()) return true;

  const Symbols& symbols = builder.plans().module().symbols();
  builder.setRule({.shape = Shape::Reference}, [&symbols](const Memory& memory, Address at, Tracer&) {
    const Address value = memory.read(at);  // The host's or a device's.
    const Address host = symbols.toHost(Word::Kind::Stream, value).value_or(value);
    if (value != 0 && std::ranges::count(consoles, host, [](std::ostream* stream) { return addressOf(stream); }) == 0)
      throw CopyError(
          "it refers to a stream other than std::cout, std::cerr or std::clog, and only those can travel; let the "
          "kernel write to a std::ostringstream of its own, and keep the text in a std::string");
  });
  return true;
}

}  // namespace rhizome::runtime
