// The outcome of comparing two object graphs, and how close floating-point values must be to count as equal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace rhizome {

/// Two floating-point values agree if they are within any one of these bounds. Integers must always be equal.
struct Tolerance {
  std::uint64_t ulps = 0;  ///< Steps from one representable value to the next.
  double relative = 0;     ///< A fraction of the larger magnitude.
  double absolute = 0;
};

struct Difference {
  std::string path;  ///< Reads like C++: `rows[2][5]`, `root->left->value`.
  std::string expected;
  std::string actual;
};

class Report {
 public:
  /// How many differences are kept in full. The rest are only counted.
  static constexpr std::size_t keptDifferences = 100;

  Report() = default;
  Report(std::vector<Difference> first, std::size_t count, std::uint64_t largestUlps);

  [[nodiscard]] bool ok() const { return count_ == 0; }
  [[nodiscard]] std::size_t differenceCount() const { return count_; }
  [[nodiscard]] const std::vector<Difference>& differences() const& { return first_; }
  [[nodiscard]] std::vector<Difference> differences() && { return std::move(first_); }
  /// The largest distance between two finite floating-point values, whether or not the tolerance allowed it.
  [[nodiscard]] std::uint64_t largestUlps() const { return largestUlps_; }

 private:
  std::vector<Difference> first_;
  std::size_t count_ = 0;
  std::uint64_t largestUlps_ = 0;
};

/// Prints how many values differ, the first few by path, and the largest error in ulps. Ends with a newline.
std::ostream& operator<<(std::ostream& out, const Report& report);

}  // namespace rhizome
