// Clang's own option table splits the words. It knows nearly all of g++'s options, and the rest pass through.
#include "translator/host_abi/command.hpp"

#include <clang/Driver/Options.h>
#include <clang/Driver/Types.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include "translator/support/command_error.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

namespace option = clang::driver::options;
namespace language = clang::driver::types;

constexpr option::ID languageOptions[] = {option::OPT_D,
                                          option::OPT_U,
                                          option::OPT_I,
                                          option::OPT_isystem,
                                          option::OPT_iquote,
                                          option::OPT_idirafter,
                                          option::OPT_imacros,
                                          option::OPT_pthread,
                                          option::OPT_march_EQ,
                                          option::OPT_m_x86_Features_Group,
                                          option::OPT_fsigned_char,
                                          option::OPT_fno_signed_char,
                                          option::OPT_funsigned_char,
                                          option::OPT_fno_unsigned_char,
                                          option::OPT_fchar8__t,
                                          option::OPT_fno_char8__t,
                                          option::OPT_fshort_enums,
                                          option::OPT_fshort_wchar,
                                          option::OPT_fpack_struct,
                                          option::OPT_fpack_struct_EQ,
                                          option::OPT_frtti,
                                          option::OPT_fno_rtti,
                                          option::OPT_fexceptions,
                                          option::OPT_fno_exceptions,
                                          option::OPT_fexcess_precision_EQ,
                                          option::OPT_fwrapv,
                                          option::OPT_fno_wrapv,
                                          option::OPT_fno_strict_overflow,
                                          option::OPT_fstrict_aliasing,
                                          option::OPT_fno_strict_aliasing,
                                          option::OPT_ftemplate_depth_EQ,
                                          option::OPT_fconstexpr_depth_EQ,
                                          option::OPT_fms_extensions,
                                          option::OPT_fno_access_control,
                                          option::OPT_fno_elide_constructors,
                                          option::OPT_fno_operator_names,
                                          option::OPT_fmacro_prefix_map_EQ};

constexpr option::ID toolchainOptions[] = {option::OPT_std_EQ,
                                           option::OPT_ansi,
                                           option::OPT_stdlib_EQ,
                                           option::OPT__sysroot_EQ,
                                           option::OPT_isysroot,
                                           option::OPT_gcc_toolchain,
                                           option::OPT_gcc_install_dir_EQ,
                                           option::OPT_target,
                                           option::OPT_B,
                                           option::OPT_nostdincxx,
                                           option::OPT_fsized_deallocation,
                                           option::OPT_fno_sized_deallocation,
                                           option::OPT_m32};

constexpr option::ID otherGoalOptions[] = {option::OPT_E,
                                           option::OPT_S,
                                           option::OPT_M,
                                           option::OPT_MM,
                                           option::OPT_r,
                                           option::OPT_fsyntax_only,
                                           option::OPT__HASH_HASH_HASH};

bool isAnyOf(const llvm::opt::Arg& argument, llvm::ArrayRef<option::ID> ids) {
  return llvm::any_of(ids, [&](option::ID id) { return argument.getOption().matches(id); });
}

/// True for the "g++" of "ccache g++".
bool isProgram(llvm::StringRef word) {
  if (word.empty() || word.starts_with("-") || llvm::sys::path::filename(word).contains('.')) return false;
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(word);
  return path && llvm::sys::fs::can_execute(*path);
}

class CommandReader {
 public:
  explicit CommandReader(CompilerCommand& command) : command_(command) {}

  /// `words` are the argument as it was written.
  void read(const llvm::opt::Arg& argument, llvm::ArrayRef<const char*> words) {
    const llvm::opt::Option& kind = argument.getOption();
    hasOtherGoal_ |= isAnyOf(argument, otherGoalOptions);
    if (kind.matches(option::OPT_INPUT)) {
      readInput(argument.getValue());
    } else if (kind.matches(option::OPT_x)) {
      language_ = argument.getValue();
    } else if (kind.matches(option::OPT_o)) {
      command_.output = argument.getValue();
    } else if (kind.matches(option::OPT_c)) {
      compilesOnly_ = true;
    } else if (kind.matches(option::OPT_s)) {
      command_.stripsSymbols = true;
    } else if (isAnyOf(argument, {option::OPT_Wl_COMMA, option::OPT_Xlinker})) {
      readLinkerOptions(argument, words);
    } else if (kind.hasFlag(option::LinkerInput)) {
      llvm::append_range(command_.otherInputs, words);
    } else {
      llvm::append_range(command_.flags, words);
      readFlag(argument, words);
    }
  }

  CompilerCommand::Goal goal() const {
    using enum CompilerCommand::Goal;
    if (hasHeader_) return PrecompiledHeader;
    if (hasOtherGoal_ || !hasInput_) return Other;
    return compilesOnly_ ? Objects : Program;
  }

 private:
  void readInput(llvm::StringRef path) {
    const bool byName = language_ == "none";
    const language::ID type = byName ? language::lookupTypeForExtension(path.rsplit('.').second)
                                     : language::lookupTypeForTypeSpecifier(language_.c_str());
    hasInput_ = true;
    hasHeader_ |= type == language::TY_CXXHeader || type == language::TY_CHeader;
    if (type == language::TY_CXX && path != "-")
      command_.sources.push_back(path.str());
    else
      llvm::append_range(command_.otherInputs, byName ? Words{path.str()} : Words{"-x", language_, path.str()});
  }

  void readLinkerOptions(const llvm::opt::Arg& argument, llvm::ArrayRef<const char*> words) {
    Words kept;
    for (const llvm::StringRef value : argument.getValues()) {
      readLinkDependencyFile(value);
      if (llvm::is_contained({"-s", "--strip-all", "-strip-all"}, value))
        command_.stripsSymbols = true;
      else if (llvm::is_contained({"-x", "--discard-all", "-discard-all"}, value))
        command_.stripsLocalSymbols = true;
      else
        kept.push_back(value.str());
    }
    if (kept.size() == argument.getNumValues())
      llvm::append_range(command_.otherInputs, words);
    else if (!kept.empty())
      command_.otherInputs.push_back("-Wl," + llvm::join(kept, ","));
  }

  /// The file's name may be the linker's next word.
  void readLinkDependencyFile(llvm::StringRef word) {
    const auto [name, file] = word.ltrim('-').split('=');
    const bool isOption = name == "dependency-file";
    if (std::exchange(awaitsDependencyFile_, isOption && file.empty())) command_.linkDependencyFile = word;
    if (isOption) command_.linkDependencyFile = file;
  }

  void readFlag(const llvm::opt::Arg& argument, llvm::ArrayRef<const char*> words) {
    const llvm::opt::Option& kind = argument.getOption();
    const llvm::StringRef word = words.front();
    if (isAnyOf(argument, languageOptions) || word.starts_with("-Wp,-D") || word.starts_with("-Wp,-U"))
      llvm::append_range(command_.languageFlags, words);
    if (isAnyOf(argument, toolchainOptions) || word.starts_with("-fabi-version="))
      llvm::append_range(command_.toolchainFlags, words);
    if (kind.matches(option::OPT_MF)) command_.dependencyFile = argument.getValue();
    if (isAnyOf(argument, {option::OPT_g_Group}) && !isAnyOf(argument, {option::OPT_g_flags_Group}))
      command_.wantsDebugInfo = word != "-g0" && word != "-ggdb0";

    // Straight to the front end, because Clang's driver would take the host's precompiled header in its place.
    if (kind.matches(option::OPT_include) || (kind.matches(option::OPT_Xclang) && lastClangWord_ == "-include"))
      llvm::append_range(command_.languageFlags, Words{"-Xclang", "-include", "-Xclang", argument.getValue()});
    if (kind.matches(option::OPT_Xclang)) lastClangWord_ = argument.getValue();
  }

  CompilerCommand& command_;
  std::string language_ = "none";
  std::string lastClangWord_;
  bool awaitsDependencyFile_ = false;
  bool compilesOnly_ = false;
  bool hasInput_ = false;
  bool hasHeader_ = false;
  bool hasOtherGoal_ = false;
};

}  // namespace

Words CompilerCommand::with(const Words& more) const {
  Words words = launcher;
  for (const Words* part : {&compiler, &flags, &more}) llvm::append_range(words, *part);
  return words;
}

CompilerCommand parseCommand(const Words& launcher, const Words& words) {
  CompilerCommand command;
  command.launcher = launcher;
  const auto firstArgument = std::find_if_not(words.begin() + 1, words.end(), isProgram);
  command.compiler.assign(words.begin(), firstArgument);

  llvm::SmallVector<const char*> arguments;
  for (const std::string& word : llvm::make_range(firstArgument, words.end())) arguments.push_back(word.c_str());
  llvm::BumpPtrAllocator memory;
  require(llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(arguments),
          "response file");

  unsigned missingAt = 0;
  unsigned missing = 0;
  const llvm::opt::InputArgList list = clang::driver::getDriverOptTable().ParseArgs(
      arguments, missingAt, missing, llvm::opt::Visibility(option::ClangOption));
  if (missing > 0) throw commandError(std::string("'") + arguments[missingAt] + "' needs a value");

  CommandReader reader(command);
  std::size_t start = 0;
  for (auto next = list.begin(); next != list.end();) {
    const llvm::opt::Arg& argument = **next++;
    const std::size_t end = next == list.end() ? arguments.size() : (*next)->getIndex();
    reader.read(argument, llvm::ArrayRef(arguments).slice(start, end - start));
    start = end;
  }
  command.goal = reader.goal();
  return command;
}

}  // namespace rhizome::translator
