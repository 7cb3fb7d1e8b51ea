// The patterns and tables that describe libstdc++.
#include "translator/support/libstdcxx.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Regex.h>

#include <random>

namespace rhizome::translator::libstdcxx {

bool isAssertionHandler(llvm::StringRef symbol) { return symbol.starts_with("_ZSt21__glibcxx_assert_fail"); }

Assertion classifyAssertion(llvm::StringRef function, llvm::StringRef condition) {
  if (function.contains("operator[]") && condition.contains("<")) return Assertion::BadIndex;
  if (condition.contains("!= nullptr") || condition.contains("!= pointer()")) return Assertion::NullPointer;
  if (condition.contains("empty()")) return Assertion::EmptyContainer;
  return condition.contains("_M_is_engaged") ? Assertion::EmptyOptional : Assertion::Other;
}

std::optional<std::uint64_t> bitsetSubscriptSize(llvm::StringRef symbol) {
  std::uint64_t size = 0;
  if (!symbol.consume_front("_ZNSt6bitsetILm") && !symbol.consume_front("_ZNKSt6bitsetILm")) return std::nullopt;
  return !symbol.consumeInteger(10, size) && symbol == "EEixEm" ? std::optional(size) : std::nullopt;
}

bool isBitVectorSubscript(llvm::StringRef symbol) {
  return (symbol.starts_with("_ZNSt6vectorIb") || symbol.starts_with("_ZNKSt6vectorIb")) && symbol.ends_with("EixEm");
}

static bool dereferences(llvm::StringRef symbol, llvm::StringRef iterator, llvm::StringRef constIterator) {
  return symbol.consume_front("_ZNKSt") && (symbol.starts_with(iterator) || symbol.starts_with(constIterator)) &&
         (symbol.ends_with("EdeEv") || symbol.ends_with("EptEv"));
}

bool dereferencesTreeIterator(llvm::StringRef symbol) {
  return dereferences(symbol, "17_Rb_tree_iteratorI", "23_Rb_tree_const_iteratorI");
}

bool dereferencesListIterator(llvm::StringRef symbol) {
  return dereferences(symbol, "14_List_iteratorI", "20_List_const_iteratorI");
}

bool isStringMethod(llvm::StringRef symbol) {
  return symbol.starts_with("_ZNSt7__cxx1112basic_stringI") || symbol.starts_with("_ZNKSt7__cxx1112basic_stringI");
}

std::optional<ThrowHelper> parseThrowHelper(llvm::StringRef symbol) {
  static const llvm::Regex pattern("^_ZSt[0-9]+__throw_([a-z_]+)(v|PKc|PKcz)$");
  llvm::SmallVector<llvm::StringRef> parts;
  if (!symbol.contains("__throw_") || !pattern.match(symbol, &parts)) return std::nullopt;
  const bool isFormatted = parts[1].consume_back("_fmt");
  return ThrowHelper{"std::" + parts[1].str(), parts[2] != "v", isFormatted};
}

bool isTypeErasureHelper(llvm::StringRef symbol) {
  return symbol.contains("St17_Function_handler") || symbol.contains("St3any17_Manager");
}

Handler handlerNamed(llvm::StringRef identifier) {
  return llvm::StringSwitch<Handler>(identifier)
      .Case("_Function_handler", Handler::Function)
      .Case("_Manager_internal", Handler::InlineAny)
      .Case("_Manager_external", Handler::HeapAny)
      .Default(Handler::None);
}

bool isManager(llvm::StringRef symbol) {
  return isFunctionManager(symbol) || (symbol.starts_with("_ZNSt3any17_Manager_") && symbol.contains("E9_S_manageE"));
}

bool isFunctionManager(llvm::StringRef symbol) {
  return symbol.starts_with("_ZNSt17_Function_handlerI") && symbol.contains("E10_M_managerE");
}

std::string invokerAmong(const std::set<std::string>& symbols, llvm::StringRef manager) {
  if (!isFunctionManager(manager)) return "";
  const std::string prefix = (manager.rsplit("E10_M_managerE").first + "E9_M_invoke").str();
  const auto next = symbols.lower_bound(prefix);
  return next != symbols.end() && next->starts_with(prefix) ? *next : "";
}

bool mayMoveTarget(llvm::StringRef symbol) { return symbol.starts_with("_ZNSt8functionI"); }

bool isBindResult(llvm::StringRef libraryName) {
  return libraryName == "std::_Bind" || libraryName == "std::_Bind_result";
}

bool isControlBlock(llvm::StringRef libraryName) { return libraryName.starts_with("std::_Sp_counted_"); }

bool isControlBlockWithDeleter(llvm::StringRef libraryName) { return libraryName == "std::_Sp_counted_deleter"; }

std::string toStringSymbol(char type) { return ("_ZNSt7__cxx119to_stringE" + llvm::Twine(type)).str(); }

std::string toCharsSymbol(char type) { return std::string("_ZSt8to_charsPcS_") + type; }

bool ignoresAddresses(llvm::StringRef name) {
  constexpr llvm::StringLiteral prefixes[] = {
      "operator new",     "operator delete", "__gnu_cxx::",   "std::__cxx11::basic_string<", "std::char_traits<",
      "std::_Hash_bytes", "std::__throw_",   "std::vector<",  "std::basic_string_view<",     "std::deque<",
      "std::allocator<",  "std::sort<",      "std::reverse<", "std::stable_sort<",           "std::copy<",
      "std::from_chars"};
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

bool searchesKeys(llvm::StringRef name) { return name == "_Rb_tree" || name == "_Hash_code_base"; }

std::optional<unsigned> keyFunctorArgument(llvm::StringRef libraryName) {
  if (libraryName == "std::_Rb_tree") return 3;
  if (libraryName == "std::_Hashtable") return 5;
  return std::nullopt;
}

std::string Twister::drawSymbol() const { return (prefix + "clEv").str(); }

bool Twister::seedsOrDraws(llvm::StringRef symbol) const {
  return symbol.consume_front(prefix) &&
         (symbol == "clEv" || symbol == "11_M_gen_randEv" || symbol.starts_with("4seed"));
}

llvm::ArrayRef<Twister> twisters() {
  static constexpr Twister all[] = {
      {"_ZNSt23mersenne_twister_engineImLm32ELm624ELm397ELm31ELm2567483615ELm11ELm4294967295ELm7ELm2636928640ELm15E"
       "Lm4022730752ELm18ELm1812433253EE",
       32, sizeof(std::mt19937)},
      {"_ZNSt23mersenne_twister_engineImLm64ELm312ELm156ELm31ELm13043109905998158313ELm29ELm6148914691236517205ELm17E"
       "Lm8202884508482404352ELm37ELm18444473444759240704ELm43ELm6364136223846793005EE",
       64, sizeof(std::mt19937_64)}};
  return all;
}

bool isStreamVtable(llvm::StringRef symbol) {
  static const llvm::Regex pattern(
      "^_ZTV(S[iod]$|N?St8ios_base|St9basic_ios|.*(streambuf|stringbuf|stringstream|Console))");
  return pattern.match(symbol);
}

llvm::StringRef nodeAliasOf(llvm::StringRef libraryName) {
  return llvm::StringSwitch<llvm::StringRef>(libraryName)
      .Cases("std::_List_iterator", "std::_List_const_iterator", "_Node")
      .Cases("std::_Fwd_list_iterator", "std::_Fwd_list_const_iterator", "_Node")
      .Cases("std::_Rb_tree_iterator", "std::_Rb_tree_const_iterator", "_Link_type")
      .Default("");
}

std::optional<unsigned> allocatorArgument(llvm::StringRef libraryName) {
  return llvm::StringSwitch<std::optional<unsigned>>(libraryName)
      .Cases("std::vector", "std::deque", "std::list", "std::forward_list", "std::_Sp_counted_ptr_inplace", 1)
      .Cases("std::basic_string", "std::set", "std::multiset", "std::_Sp_counted_deleter", 2)
      .Cases("std::map", "std::multimap", "std::unordered_set", "std::unordered_multiset", 3)
      .Cases("std::unordered_map", "std::unordered_multimap", 4)
      .Default(std::nullopt);
}

llvm::StringRef readableMemberName(llvm::StringRef member) {
  member.consume_front("_M_");
  return llvm::StringSwitch<llvm::StringRef>(member)
      .Case("start", "begin")
      .Case("finish", "end")
      .Case("end_of_storage", "capacityEnd")
      .Cases("p", "ptr", "str", "head_impl", "data")
      .Cases("string_length", "extent_value", "len", "element_count", "node_count", "size")
      .Case("nxt", "next")
      .Cases("elems", "i", "")
      .Default(member.ltrim('_'));
}

std::optional<HeaderMembers> headerMembers(llvm::StringRef libraryName) {
  if (libraryName == "std::vector") return {{"_M_start", "_M_finish", false}};
  if (libraryName == "std::basic_string") return {{"_M_p", "_M_string_length", true}};
  return std::nullopt;
}

}  // namespace rhizome::translator::libstdcxx
