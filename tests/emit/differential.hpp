// Runs IR twice, compiled by LLVM for the host and translated for an OpenCL device, and compares what it wrote.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace rhizome::testing {

/// Up to 128 bits, low word first.
using Operand = std::array<std::uint64_t, 2>;

class Differential {
 public:
  static constexpr std::size_t resultBytes = 128;

  /// Adds the body of `void(ptr %in, ptr %out)`. `%in` holds three operands, and `%out` has `resultBytes` of zeros.
  void addBody(const std::string& body);

  /// Adds `code`, which computes `%r` of type `result` from `%a`, `%b` and `%c` of type `type`.
  /// It may write `$T` for `type`. Intrinsics need neither a declaration nor the suffix of their overload.
  void add(const std::string& type, const std::string& result, const std::string& code);

  void addDefinitions(const std::string& text) { definitions_ += text; }

  /// Runs every body on every pair of `operands`, with a third taken in turn. `pipeline` shapes the IR beforehand.
  ::testing::AssertionResult agreesOn(const std::vector<Operand>& operands,
                                      const std::string& pipeline = "verify") const;

 private:
  std::string moduleText() const;

  std::vector<std::string> bodies_;
  std::string definitions_;
};

}  // namespace rhizome::testing
