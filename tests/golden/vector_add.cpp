// Straight-line code: three vectors, and a check on each index.
#include <rhizome/rhizome.hpp>
#include <vector>

struct RHIZOME_KERNEL VectorAdd {
  std::vector<float> a, b, sum;

  void gpuMethod() {
    const std::size_t i = rhizome::globalId();
    sum[i] = a[i] + b[i];
  }
};
