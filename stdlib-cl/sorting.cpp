// qsort, and what "include/bits/stl_algo.h" needs. The host's headers define bsearch.
#include <algorithm>
#include <cstddef>
#include <cstdlib>

#include "format/code.hpp"
#include "stdlib-cl/device.hpp"

static_assert(rhizome::format::cpuSwitch == 62, "The label of `isTunedForCpu` has this number.");

extern "C" bool __rhizome_is_cpu() noexcept { return rhizome::device::isTunedForCpu(); }

using Comparison = int (*)(const void*, const void*);

/// A merge sort, since the host's is one: equal elements keep their order on both sides.
extern "C" void qsort(void* array, std::size_t count, std::size_t size, Comparison compare) {
  if (count < 2) return;
  const std::size_t bytes = count * size;
  auto* const elements = static_cast<char*>(array);
  auto* const merged = static_cast<char*>(std::malloc(bytes));
  for (std::size_t run = size; run < bytes; run *= 2) {
    for (std::size_t to = 0; to < bytes;) {
      const std::size_t middle = std::min(to + run, bytes);
      const std::size_t end = std::min(middle + run, bytes);
      for (std::size_t left = to, right = middle; to < end; to += size) {
        const bool takesLeft = right == end || (left < middle && compare(elements + left, elements + right) <= 0);
        std::size_t& from = takesLeft ? left : right;
        __builtin_memcpy(merged + to, elements + from, size);
        from += size;
      }
    }
    __builtin_memcpy(elements, merged, bytes);
  }
  std::free(merged);
}
