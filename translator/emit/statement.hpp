// Statements of OpenCL C, as a tree.
#pragma once

#include <string>
#include <vector>

#include "translator/emit/expression.hpp"

namespace rhizome::translator {

struct Statement;
using Statements = std::vector<Statement>;

struct Statement {
  enum class Kind {
    Evaluate,  ///< One expression.
    Declare,   ///< A variable, or an assignment to one, of type `text`.
    If,        ///< A condition, `body` and `otherwise`.
    While,     ///< A condition, or none for an endless loop.
    DoWhile,   ///< A condition.
    For,       ///< An assignment to a new variable of type `text`, a step, and perhaps a condition.
    Switch,    ///< A value; `body` holds the cases.
    Case,      ///< Its values, or none for the default. It never falls into the next.
    Label,     ///< Named `text`.
    Goto,      ///< To label `text`.
    Break,
    Continue,
    Return,  ///< A value, or none.
  };

  Kind kind = Kind::Evaluate;
  std::vector<Expression> expressions = {};
  std::string text = {};
  Statements body = {};
  Statements otherwise = {};
  std::string position = {};  ///< "file:line" in the user's source, if known.

  bool isLoop() const { return kind == Kind::While || kind == Kind::DoWhile || kind == Kind::For; }
};

/// Moves `more` to the end of `statements`.
void append(Statements& statements, Statements more);

/// Whether control may reach the end of `statements`.
bool fallsThrough(const Statements& statements);

/// Visits `statement` and all that it holds.
void forEachStatement(const Statement& statement, llvm::function_ref<void(const Statement&)> visit);

/// Indented lines, for the inside of a function, with a comment wherever the position changes.
std::string spellBody(const Statements& statements);

}  // namespace rhizome::translator
