// Reserves a table that is probably large enough, and links again if it was not.
#include "translator/link/variable_table.hpp"

#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/FileSystem.h>

#include <cstring>

#include "format/variable_table.hpp"
#include "translator/link/glue.hpp"
#include "translator/support/command_error.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral tableSectionName = ".variable_table";
/// For what only the final link has, such as the glue's variables.
constexpr std::size_t spareEntries = 64;

/// Sorted. Symbols that overlap, such as aliases, count as one.
std::vector<format::VariableExtent> variablesOf(const HostObject& program, const llvm::StringSet<>& padded) {
  const llvm::object::ObjectFile& file = program.file();
  const std::string path = file.getFileName().str();
  std::vector<format::VariableExtent> symbols;
  for (const llvm::object::ELFSymbolRef symbol : file.symbols()) {
    if (symbol.getELFType() != llvm::ELF::STT_OBJECT || symbol.getSize() == 0) continue;
    const llvm::object::section_iterator section = require(symbol.getSection(), path);
    if (section != file.section_end() && (llvm::object::ELFSectionRef(*section).getFlags() & llvm::ELF::SHF_ALLOC))
      symbols.push_back(
          {require(symbol.getAddress(), path), symbol.getSize(), padded.contains(require(symbol.getName(), path))});
  }
  std::ranges::sort(symbols, {}, &format::VariableExtent::start);
  std::vector<format::VariableExtent> variables;
  for (const format::VariableExtent& symbol : symbols) {
    if (variables.empty() || symbol.start >= variables.back().start + variables.back().size)
      variables.push_back(symbol);
    else
      variables.back().size =
          std::max<std::uint64_t>(variables.back().size, symbol.start + symbol.size - variables.back().start);
  }
  return variables;
}

std::string encodeTable(llvm::ArrayRef<format::VariableExtent> variables, std::size_t capacity) {
  const std::uint64_t count = variables.size();
  std::string bytes(sizeof count + capacity * sizeof(format::VariableExtent), '\0');
  std::memcpy(bytes.data(), &count, sizeof count);
  if (count > 0) std::memcpy(&bytes[sizeof count], variables.data(), count * sizeof(format::VariableExtent));
  return bytes;
}

/// An object file with an empty table, and the note that leads to it. Linkers never collect a note as garbage.
std::string emptyTableObject(std::size_t capacity) {
  llvm::LLVMContext context;
  llvm::Module module("rhizome-variables", context);
  llvm::IRBuilder<> constants(context);
  const auto define = [&](llvm::Type* type, llvm::StringRef section, unsigned alignment) {
    auto* global = new llvm::GlobalVariable(module, type, true, llvm::GlobalValue::PrivateLinkage,
                                            llvm::Constant::getNullValue(type), section.drop_front());
    global->setSection(section);
    global->setAlignment(llvm::Align(alignment));
    return global;
  };
  llvm::Type* word = constants.getInt32Ty();
  llvm::Type* offset = constants.getInt64Ty();
  llvm::Constant* name = llvm::ConstantDataArray::getString(context, format::variableNoteName, /*AddNull=*/false);
  auto* annotateType = llvm::StructType::get(context, {word, word, word, name->getType(), offset}, /*isPacked=*/true);
  llvm::GlobalVariable* note = define(annotateType, ".note.variable_table", 4);
  llvm::GlobalVariable* table =
      define(llvm::ArrayType::get(constants.getInt8Ty(), encodeTable({}, capacity).size()), tableSectionName, 8);
  llvm::Constant* distance = llvm::ConstantExpr::getSub(llvm::ConstantExpr::getPtrToInt(table, offset),
                                                        llvm::ConstantExpr::getPtrToInt(note, offset));
  note->setInitializer(llvm::ConstantStruct::get(
      annotateType, {constants.getInt32(format::variableNoteName.size()), constants.getInt32(sizeof(std::uint64_t)),
                     constants.getInt32(format::variableNoteType), name, distance}));
  return compileForHost(module);
}

}  // namespace

int linkWithVariableTable(const CompilerCommand& command, const Words& arguments, const std::string& output,
                          const HostObject& trial, std::span<const Unit> units) {
  const TemporaryFolder folder;
  const bool isTranslated = !units.empty();
  llvm::StringSet<> padded;
  for (const Unit& unit : units) padded.insert(unit.paddedVariables.begin(), unit.paddedVariables.end());
  Words words = arguments;
  if (isTranslated) words.insert(words.begin(), folder.file("variables.o"));
  for (std::size_t capacity = variablesOf(trial, padded).size() + spareEntries;;) {
    if (isTranslated) writeFile(words.front(), emptyTableObject(capacity));
    const int status = runProgram(command.with(words));
    if (status != 0 || !llvm::sys::fs::is_regular_file(output)) return status;

    HostObject program(output);
    ObjectEdit edit;
    edit.stripSymbols = command.stripsSymbols;
    edit.stripLocalSymbols = command.stripsLocalSymbols;
    if (program.hasSection(tableSectionName)) {
      const std::vector<format::VariableExtent> variables = variablesOf(program, padded);
      if (variables.size() > capacity) {
        capacity = variables.size();
        continue;
      }
      edit.replacedSections[tableSectionName] = encodeTable(variables, capacity);
    }
    program.rewrite(edit);
    return 0;
  }
}

}  // namespace rhizome::translator
