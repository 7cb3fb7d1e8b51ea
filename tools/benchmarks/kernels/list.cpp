// The one function that a library of these kernels exports. The build names it.
#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

Job triad(Scale scale);
Job matrixProduct(Scale scale);
Job matrixUpdate(Scale scale);
Job tiledProduct(Scale scale);
Job mandelbrot(Scale scale);
Job nBody(Scale scale);
Job sobel(Scale scale);
Job sparseProduct(Scale scale);
Job gather(Scale scale);
Job reduction(Scale scale);
Job treeSearch(Scale scale);

std::span<const NamedJob> KERNEL_LIST() {
  static constexpr NamedJob all[] = {
      {"triad", triad},
      {"matrix-product", matrixProduct},
      {"matrix-update", matrixUpdate},
      {"tiled-product", tiledProduct},
      {"mandelbrot", mandelbrot},
      {"n-body", nBody},
      {"sobel", sobel},
      {"sparse-product", sparseProduct},
      {"gather", gather},
      {"reduction", reduction},
      {"tree-search", treeSearch},
  };
  return all;
}

}  // namespace rhizome::benchmark
