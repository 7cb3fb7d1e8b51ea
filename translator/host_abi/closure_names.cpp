// Runs LLVM's demangler with a node factory that leaves out what compilers disagree on.
#include "translator/host_abi/closure_names.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/ItaniumDemangle.h>
#include <llvm/Support/Allocator.h>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

namespace itanium = llvm::itanium_demangle;

constexpr llvm::StringLiteral lambdaStart = "'lambda";

/// Drops ABI tags, return types and constraints, and on request parameters.
class NodeFactory {
 public:
  template <class Node, class... Arguments>
  itanium::Node* makeNode(Arguments&&... arguments) {
    return make(std::type_identity<Node>(), std::forward<Arguments>(arguments)...);
  }
  void* allocateNodeArray(std::size_t count) { return memory_.Allocate<itanium::Node*>(count); }
  void reset() { memory_.Reset(); }

  bool keepsParameters = false;

 private:
  template <class Node, class... Arguments>
  itanium::Node* make(std::type_identity<Node> /*kind*/, Arguments... arguments) {
    if constexpr (std::is_same_v<Node, itanium::AbiTagAttr>)
      return std::get<0>(std::tuple(arguments...));
    else if constexpr (std::is_same_v<Node, itanium::FunctionEncoding>)
      return makeFunction(arguments...);
    else if constexpr (std::is_same_v<Node, itanium::ClosureTypeName>)
      return makeClosure(arguments...);
    else
      return new (memory_.Allocate<Node>()) Node(arguments...);
  }

  itanium::Node* makeFunction(const itanium::Node* /*result*/, itanium::Node* name, itanium::NodeArray parameters,
                              const itanium::Node* /*attributes*/, const itanium::Node* /*constraint*/,
                              itanium::Qualifiers qualifiers, itanium::FunctionRefQual reference) {
    if (!keepsParameters) return name;
    return new (memory_.Allocate<itanium::FunctionEncoding>())
        itanium::FunctionEncoding(nullptr, name, parameters, nullptr, nullptr, qualifiers, reference);
  }

  itanium::Node* makeClosure(itanium::NodeArray /*templateParameters*/, const itanium::Node* /*constraint*/,
                             itanium::NodeArray parameters, const itanium::Node* /*trailingConstraint*/,
                             std::string_view number) {
    return new (memory_.Allocate<itanium::ClosureTypeName>())
        itanium::ClosureTypeName({}, nullptr, keepsParameters ? parameters : itanium::NodeArray(), nullptr, number);
  }

  llvm::BumpPtrAllocator memory_;
};

/// In "1xMUlvE_", the lambda that initializes `x`, the ABI counts "1xM" among the parts that a symbol may refer back
/// to. Before version 18 g++ did not, so its later references are off by one.
class SymbolParser : public itanium::AbstractManglingParser<SymbolParser, NodeFactory> {
 public:
  SymbolParser(std::string_view symbol, bool countsVariables)
      : AbstractManglingParser(symbol.data(), symbol.data() + symbol.size()), countsVariables_(countsVariables) {}

  itanium::Node* parseUnqualifiedName(NameState* state, itanium::Node* scope, itanium::ModuleName* module) {
    if (!countsVariables_ && scope && First == afterVariable_) Subs.pop_back();
    itanium::Node* name = AbstractManglingParser::parseUnqualifiedName(state, scope, module);
    afterVariable_ = look() == 'M' ? First + 1 : nullptr;
    return name;
  }

 private:
  bool countsVariables_;
  const char* afterVariable_ = nullptr;
};

std::string simplified(std::string_view symbol, bool isOldGcc, bool keepsParameters) {
  SymbolParser parser(symbol, !isOldGcc);
  parser.ASTAllocator.keepsParameters = keepsParameters;
  const itanium::Node* root = parser.parse();
  if (!root) return std::string(symbol);
  itanium::OutputBuffer buffer;
  root->print(buffer);
  std::string text(static_cast<std::string_view>(buffer));
  std::free(buffer.getBuffer());
  return text;
}

/// The first lambda of a scope is printed as 'lambda', and the second as 'lambda0'.
std::string takeNumbers(llvm::StringRef text, std::vector<unsigned>& numbers) {
  std::string rest;
  numbers.clear();
  while (text.contains(lambdaStart)) {
    const auto [before, after] = text.split(lambdaStart);
    rest += (before + lambdaStart).str();
    text = after;
    unsigned number = 0;
    numbers.push_back(text.consumeInteger(10, number) ? 0 : number + 1);
  }
  return rest + text.str();
}

}  // namespace

ClosureName closureNameOf(std::string_view symbol, bool isOldGcc) {
  ClosureName name;
  name.outline = takeNumbers(simplified(symbol, isOldGcc, false), name.numbers);
  name.shape = takeNumbers(simplified(symbol, isOldGcc, true), name.numbers);
  return name;
}

bool mentionsUnnamedType(std::string_view symbol) {
  if (llvm::StringRef(symbol).contains("$_")) return true;
  if (!llvm::StringRef(symbol).contains("Ul")) return false;
  const std::string readable = llvm::demangle(symbol);
  return readable == symbol || llvm::StringRef(readable).contains(lambdaStart);
}

}  // namespace rhizome::translator
