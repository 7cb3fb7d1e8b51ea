// Boost.Compute's algorithms. They allocate their own working memory, in each call.

// It sets the version of OpenCL's headers, and so comes first.
#include "runtime/backends/opencl/api.hpp"

#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/exclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/function.hpp>

#include "tools/benchmarks/peers/boost_compute.hpp"
#include "tools/benchmarks/peers/opencl.hpp"

namespace rhizome::benchmark {
namespace {

class BoostAlgorithms final : public AlgorithmLibrary {
 public:
  BoostAlgorithms(const Device& chosen, const std::vector<unsigned>& input)
      : device_(openclDeviceOf(chosen)),
        context_(device_),
        queue_(context_, device_),
        input_(input.begin(), input.end(), queue_),
        output_(input.size(), context_) {}

  void copyInputToOutput() override {
    boost::compute::copy(input_.begin(), input_.end(), output_.begin(), queue_);
    queue_.finish();
  }

  std::size_t run(Algorithm algorithm) override {
    namespace compute = boost::compute;
    unsigned value = 0;
    switch (algorithm) {
      case Algorithm::Reduce: compute::reduce(input_.begin(), input_.end(), &value, queue_); break;
      case Algorithm::ExclusiveScan:
        compute::exclusive_scan(input_.begin(), input_.end(), output_.begin(), queue_);
        break;
      case Algorithm::CopyIf:
        value = compute::copy_if(input_.begin(), input_.end(), output_.begin(), isOdd_, queue_) - output_.begin();
        break;
      case Algorithm::Sort: compute::sort(output_.begin(), output_.end(), queue_); break;
      case Algorithm::SortByComparison: compute::sort(output_.begin(), output_.end(), isLess_, queue_); break;
    }
    queue_.finish();
    return value;
  }

  std::vector<unsigned> output() override {
    std::vector<unsigned> values(output_.size());
    boost::compute::copy(output_.begin(), output_.end(), values.begin(), queue_);
    return values;
  }

 private:
  boost::compute::device device_;
  boost::compute::context context_;
  boost::compute::command_queue queue_;
  boost::compute::vector<unsigned> input_, output_;
  boost::compute::function<bool(unsigned)> isOdd_ = boost::compute::make_function_from_source<bool(unsigned)>(
      "isOdd", "bool isOdd(uint value) { return value % 2 != 0; }");
  boost::compute::function<bool(unsigned, unsigned)> isLess_ =
      boost::compute::make_function_from_source<bool(unsigned, unsigned)>(
          "isLess", "bool isLess(uint left, uint right) { return left < right; }");
};

}  // namespace

std::unique_ptr<AlgorithmLibrary> boostAlgorithms(const Device& device, const std::vector<unsigned>& input) {
  return std::make_unique<BoostAlgorithms>(device, input);
}

}  // namespace rhizome::benchmark
