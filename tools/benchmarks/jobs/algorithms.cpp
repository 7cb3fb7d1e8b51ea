// Rhizome's parallel algorithms, on a mirror.
#include <rhizome/algorithm.hpp>

#include "tools/benchmarks/jobs/jobs.hpp"

namespace rhizome::benchmark {

class MirroredAlgorithms final : public AlgorithmLibrary {
 public:
  MirroredAlgorithms(const Device& device, const std::vector<unsigned>& input)
      : input_(input), output_(input.size()), mirror_(device) {}

  void copyInputToOutput() override { rhizome::copy(mirror_, input_, output_.begin()); }

  std::size_t run(Algorithm algorithm) override {
    const auto isOdd = [](unsigned value) { return value % 2 != 0; };
    switch (algorithm) {
      case Algorithm::Reduce: return rhizome::reduce(mirror_, input_);
      case Algorithm::ExclusiveScan: rhizome::exclusive_scan(mirror_, input_, output_.begin(), 0U); break;
      case Algorithm::CopyIf: return rhizome::copy_if(mirror_, input_, output_.begin(), isOdd) - output_.begin();
      case Algorithm::Sort: rhizome::sort(mirror_, output_); break;
      case Algorithm::SortByComparison:
        rhizome::sort(mirror_, output_, [](unsigned left, unsigned right) { return left < right; });
        break;
    }
    return 0;
  }

  std::vector<unsigned> output() override {
    mirror_.pull(output_);
    return output_;
  }

 private:
  std::vector<unsigned> input_, output_;
  Mirror mirror_;
};

std::unique_ptr<AlgorithmLibrary> mirroredAlgorithms(const Device& device, const std::vector<unsigned>& input) {
  return std::make_unique<MirroredAlgorithms>(device, input);
}

}  // namespace rhizome::benchmark
