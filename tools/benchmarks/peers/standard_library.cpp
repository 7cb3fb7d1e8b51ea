#include "tools/benchmarks/peers/standard_library.hpp"

#include <algorithm>
#include <execution>
#include <numeric>

#ifndef _PSTL_PAR_BACKEND_TBB
#error "Without oneTBB's headers, std::execution::par uses one thread."
#endif

namespace rhizome::benchmark {
namespace {

class StandardAlgorithms final : public AlgorithmLibrary {
 public:
  explicit StandardAlgorithms(const std::vector<unsigned>& input) : input_(input), output_(input.size()) {}

  void copyInputToOutput() override { output_ = input_; }

  std::size_t run(Algorithm algorithm) override {
    using std::execution::par;
    const auto isOdd = [](unsigned value) { return value % 2 != 0; };
    switch (algorithm) {
      case Algorithm::Reduce: return std::reduce(par, input_.begin(), input_.end());
      case Algorithm::ExclusiveScan: std::exclusive_scan(par, input_.begin(), input_.end(), output_.begin(), 0U); break;
      case Algorithm::CopyIf:
        return std::copy_if(par, input_.begin(), input_.end(), output_.begin(), isOdd) - output_.begin();
      case Algorithm::Sort: std::sort(par, output_.begin(), output_.end()); break;
      case Algorithm::SortByComparison:
        std::sort(par, output_.begin(), output_.end(), [](unsigned left, unsigned right) { return left < right; });
        break;
    }
    return 0;
  }

  std::vector<unsigned> output() override { return output_; }

 private:
  std::vector<unsigned> input_, output_;
};

}  // namespace

std::unique_ptr<AlgorithmLibrary> standardAlgorithms(const std::vector<unsigned>& input) {
  return std::make_unique<StandardAlgorithms>(input);
}

}  // namespace rhizome::benchmark
