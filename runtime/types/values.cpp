#include "runtime/types/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>

#include "runtime/types/numbers.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime {

std::string quoted(const Memory& memory, const Contents& text) {
  constexpr std::uint64_t shownLetters = 200;
  if (text.count() == 0) return "\"\"";
  const Region& letters = text.regions().front();
  const std::uint64_t length = letters.count - 1;
  const std::uint64_t width = letters.plan->size;
  std::string result = "\"";
  for (std::uint64_t index = 0; index < std::min(length, shownLetters); ++index) {
    std::uint64_t letter = 0;
    std::memcpy(&letter, memory.at(letters.address + index * width, width), width);
    if (letter == '"' || letter == '\\') result += '\\';
    const bool isPrintable = letter >= ' ' && (width == 1 || letter <= '~');
    result += isPrintable ? std::string(1, static_cast<char>(letter)) : fmt::format("\\x{{{:x}}}", letter);
  }
  return result + (length > shownLetters ? fmt::format("\"... ({} letters)", length) : "\"");
}

std::string literalOf(const Plan& plan, const Memory& memory, Address at) {
  if (isNumber(plan)) return Number(plan, memory.at(at, plan.size)).text();
  if (plan.rule && plan.rule->shape() == Rule::Shape::Text) return quoted(memory, Contents(*plan.rule, memory, at));
  return {};
}

std::string functionName(const Module& module, Word::Kind kind, Address value) {
  if (value == 0) return "null";
  if (isVirtualCall(kind, value)) return fmt::format("virtual function {}", value / sizeof(Address));
  const format::SymbolId symbol = module.symbols().symbolOf(kind, value);
  if (symbol == format::none) return fmt::format("the function at {:#x}", value);
  const std::string& name = module.catalog().symbols[symbol];
  return boost::core::demangle(name.substr(0, name.find('.')).c_str());
}

}  // namespace rhizome::runtime
