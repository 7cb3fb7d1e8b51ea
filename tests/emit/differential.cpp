#include "tests/emit/differential.hpp"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/TargetSelect.h>

#include <fstream>
#include <regex>

#include "tests/support/ir.hpp"
#include "translator/emit/opencl.hpp"
#include "translator/pipeline/run_named.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::testing {
namespace {

constexpr std::size_t inputBytes = 4 * sizeof(Operand);

/// Holds `contents`, and is deleted with this object.
class ScratchFile {
 public:
  explicit ScratchFile(llvm::StringRef contents) {
    if (const std::error_code error = llvm::sys::fs::createTemporaryFile("rhizome", "", path_))
      throw std::system_error(error);
    remover_.setFile(path_);
    std::ofstream(path_.c_str(), std::ios::binary) << contents.str();
  }

  llvm::StringRef path() const { return path_; }

 private:
  llvm::SmallString<128> path_;
  llvm::FileRemover remover_;
};

std::vector<Operand> runOnHost(const std::string& text, std::vector<Operand> heap, std::size_t items) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  const std::unique_ptr<llvm::orc::LLJIT> jit = llvm::cantFail(llvm::orc::LLJITBuilder().create());
  auto context = std::make_unique<llvm::LLVMContext>();
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(text, error, *context);
  llvm::cantFail(jit->addIRModule({std::move(module), std::move(context)}));
  const auto item = llvm::cantFail(jit->lookup("item")).toPtr<void(void*, std::size_t)>();
  for (std::size_t index = 0; index < items; ++index) item(heap.data(), index);
  return heap;
}

std::vector<Operand> runOnDevice(const std::string& source, std::vector<Operand> heap, std::size_t items) {
  const ScratchFile program(source);
  const ScratchFile buffer({reinterpret_cast<const char*>(heap.data()), heap.size() * sizeof(Operand)});
  if (llvm::sys::ExecuteAndWait(RUN_OPENCL, {RUN_OPENCL, program.path(), buffer.path(), std::to_string(items)}) != 0)
    throw std::runtime_error("this did not run:\n" + source);
  std::ifstream(buffer.path().str(), std::ios::binary)
      .read(reinterpret_cast<char*>(heap.data()), static_cast<std::streamsize>(heap.size() * sizeof(Operand)));
  return heap;
}

std::string translate(const std::string& text, const std::string& pipeline) {
  Ir ir(text + R"(
    declare i64 @cl.get_global_id(i32)
    define void @run() {
      %index = call i64 @cl.get_global_id(i32 0)
      call void @item(ptr null, i64 %index)
      ret void
    })");
  translator::runLlvmPasses(ir.module(), pipeline);
  translator::runNamedPasses(ir.module(), "legalize-operations,make-reducible");
  ir.verify();
  return translator::emitOpencl(ir.function("run"), false).source;
}

std::string hexOf(const Operand& operand) { return llvm::formatv("{0:x16}'{1:x-16}", operand[1], operand[0]); }

std::string functionIn(llvm::StringRef source, const std::string& name) {
  return source.substr(source.find(name + "(")).split("\n}\n").first.str();
}

}  // namespace

void Differential::addBody(const std::string& body) { bodies_.push_back(body); }

void Differential::add(const std::string& type, const std::string& result, const std::string& code) {
  const std::string body = R"(
    %second = getelementptr i8, ptr %in, i64 16
    %third = getelementptr i8, ptr %in, i64 32
    %a = load $T, ptr %in, align 16
    %b = load $T, ptr %second, align 16
    %c = load $T, ptr %third, align 16
    )" + code + "\n    store " +
                           result + " %r, ptr %out, align 16\n    ret void\n";
  addBody(std::regex_replace(body, std::regex("\\$T"), type));
}

std::string Differential::moduleText() const {
  std::string text = definitions_;
  std::string calls;
  for (const auto& [index, body] : llvm::enumerate(bodies_)) {
    text += llvm::formatv("define void @body{0}(ptr %in, ptr %out) noinline {{\n{1}}\n", index, body);
    calls += llvm::formatv("%out{0} = getelementptr i8, ptr %in, i64 {1}\ncall void @body{0}(ptr %in, ptr %out{0})\n",
                           index, inputBytes + index * resultBytes);
  }
  return text + llvm::formatv(
                    "define void @item(ptr %heap, i64 %index) {{\n"
                    "%in = getelementptr [{0} x i8], ptr %heap, i64 %index\n{1}ret void\n}\n",
                    inputBytes + bodies_.size() * resultBytes, calls)
                    .str();
}

::testing::AssertionResult Differential::agreesOn(const std::vector<Operand>& operands,
                                                  const std::string& pipeline) const {
  const std::size_t items = operands.size() * operands.size();
  const std::size_t stride = (inputBytes + bodies_.size() * resultBytes) / sizeof(Operand);
  std::vector<Operand> heap(items * stride);
  for (std::size_t item = 0; item < items; ++item) {
    const std::size_t first = item / operands.size();
    const std::size_t second = item % operands.size();
    std::ranges::copy(std::array{operands[first], operands[second], operands[(3 * first + second) % operands.size()]},
                      &heap[item * stride]);
  }

  const std::string source = translate(moduleText(), pipeline);
  const std::vector<Operand> expected = runOnHost(moduleText(), heap, items);
  const std::vector<Operand> actual = runOnDevice(source, heap, items);
  const std::size_t place = std::ranges::mismatch(expected, actual).in1 - expected.begin();
  if (place == expected.size()) return ::testing::AssertionSuccess();

  const Operand* input = &heap[place / stride * stride];
  const std::size_t body = (place % stride * sizeof(Operand) - inputBytes) / resultBytes;
  return ::testing::AssertionFailure() << "for " << hexOf(input[0]) << ", " << hexOf(input[1]) << ", "
                                       << hexOf(input[2]) << "\nthe host gave " << hexOf(expected[place])
                                       << " and the device " << hexOf(actual[place]) << " in\n"
                                       << bodies_.at(body) << functionIn(source, "body" + std::to_string(body));
}

}  // namespace rhizome::testing
