// rhizome-translate: writes the OpenCL C of one file, or stands in front of the compiler and the linker.
#include <llvm/Support/InitLLVM.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>

#include "translator/driver/launcher.hpp"
#include "translator/driver/run_pass.hpp"
#include "translator/driver/standalone.hpp"
#include "translator/driver/stdpar.hpp"
#include "translator/support/errors.hpp"

namespace rhizome::translator {
namespace {

constexpr const char* description = R"(Translates C++ kernel classes to OpenCL C.

  rhizome-translate FILE.cpp [-o FILE.cl] [-- FLAGS]   writes the OpenCL C of a file's kernels
  rhizome-translate COMPILER ARGUMENTS                 compiles or links, and embeds the kernels
  rhizome-translate --run-pass NAME[,NAME] FILE.ll     runs passes on LLVM IR, and writes the result
)";

bool isSourceFile(const std::filesystem::path& word) {
  const std::set<std::string> extensions{".cpp", ".cc", ".cxx", ".c++", ".C", ".hpp", ".hh", ".hxx", ".h"};
  return extensions.contains(word.extension());
}

/// Where the compiler's command begins; `words.end()` if there is none. A launcher's options are one word each.
Words::const_iterator findCompiler(const Words& words) {
  const auto first = std::ranges::find_if_not(words, [](const std::string& word) {
    return word == "--unchecked" || word == "--fast-math" || word == "--explain" || word == "--stdpar" ||
           word == "--sanitize" || word.starts_with("--launcher=");
  });
  return first == words.end() || first->starts_with("-") || isSourceFile(*first) ? words.end() : first;
}

int translate(const Words& words) {
  KernelOptions options;
  StandaloneRequest request;
  std::string output = "-";
  Words launcher;
  std::string passes;
  const auto compiler = findCompiler(words);
  const auto ownEnd = std::find(words.begin(), compiler, "--");

  CLI::App app(description, "rhizome-translate");
  app.set_version_flag("--version", "rhizome-translate " RHIZOME_VERSION);
  app.add_flag_callback(
      "--list-passes", [] { throw CLI::CallForVersion(passList(), 0); }, "List the stages and their passes, in order");
  app.add_option("--run-pass", passes, "Run these passes or stages, separated by commas, on a file of LLVM IR");
  app.add_option("file", request.source, "The C++ file")->check(CLI::ExistingFile)->required(compiler == words.end());
  app.add_option("-o,--output", output, "Where to write; standard output by default");
  app.add_option("--kernel", request.kernel, "Write only this class");
  app.add_option("--compiler", request.compiler, "Follow this compiler's headers and layouts")->capture_default_str();
  app.add_flag("--emit-ir", request.emitIr, "Write the front end's LLVM IR instead");
  app.add_flag("--fastest", request.fastest, "Write each kernel's fastest version, not the one for any launch");
  app.add_flag("--derived", request.derived, "Write the version that uses derived copies, where a kernel has one");
  app.add_flag("--explain", request.explain,
               "List each kernel's fields, features, layout and checks in loops, by line");
  app.add_flag("--unchecked", options.unchecked, "Drop the index, null and division checks");
  app.add_flag("--sanitize", options.sanitize, "Check for overruns, uses of dead memory and races");
  app.add_flag("--fast-math", options.fastMath, "Let the driver fuse and approximate");
  app.add_flag("--stdpar", options.stdpar, "Let the standard's parallel algorithms run on a device");
  app.add_option("--launcher", launcher, "As --launcher=WORD, once for each word: run COMPILER through this");
  try {
    app.parse(Words(std::make_reverse_iterator(ownEnd), words.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 1;
  }
  checkPrintAfterName();
  if (compiler != words.end()) return launchCompiler(launcher, {compiler, words.end()}, options, request.explain);

  if (app.count("--run-pass") != 0) {
    writeFile(output, runPassesOnFile(request.source, passes, request.kernel));
    return 0;
  }

  if (ownEnd != words.end()) request.flags.assign(ownEnd + 1, words.end());
  request.flags.push_back("-I" + headerFolder());
  if (options.stdpar) request.flags = joined(stdparFlags(), request.flags);
  writeFile(output, translateFile(request, options));
  return 0;
}

}  // namespace
}  // namespace rhizome::translator

int main(int argc, char** argv) {
  const llvm::InitLLVM crashHandler(argc, argv);
  try {
    return rhizome::translator::translate({argv + 1, argv + argc});
  } catch (const rhizome::translator::UserError& error) {
    std::cerr << error.what() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "rhizome-translate: internal error: " << error.what() << '\n';
  }
  return 1;
}
