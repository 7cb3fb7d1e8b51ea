// The one function that the library of these kernels exports.
#include "tools/benchmarks/object_job.hpp"

namespace rhizome::benchmark {

ObjectJob rowDots(std::size_t count);
ObjectJob twoFields(std::size_t count);
ObjectJob stencil(std::size_t count);
ObjectJob shapeAreas(std::size_t count);
ObjectJob stringHashes(std::size_t count);
ObjectJob mapLookups(std::size_t count);
ObjectJob rangeQueries(std::size_t count);
ObjectJob randomDraws(std::size_t count);
ObjectJob localArray(std::size_t count);
ObjectJob localVector(std::size_t count);

std::span<const NamedObjectJob> objectKernels() {
  static constexpr NamedObjectJob all[] = {
      {"row-dots", rowDots, {1024, 1 << 16, 1 << 18}, 3},
      {"two-fields", twoFields, {4096, 1 << 20, 1 << 22}, 3},
      {"stencil", stencil, {4096, 1 << 22, 1 << 22}, 3},
      {"shapes", shapeAreas, {2048, 1 << 20, 1 << 22}, 3},
      {"strings", stringHashes, {2048, 1 << 20, 1 << 22}, 3},
      {"map", mapLookups, {2048, 1 << 19, 1 << 22}, 3},
      {"tree", rangeQueries, {2048, 1 << 18, 1 << 22}, 3},
      {"random", randomDraws, {256, 1 << 14, 1 << 22}, 3},
      {"local-array", localArray, {1024, 1 << 20, 1 << 22}, 3},
      {"local-vector", localVector, {1024, 1 << 20, 1 << 22}, 6},
  };
  return all;
}

}  // namespace rhizome::benchmark
