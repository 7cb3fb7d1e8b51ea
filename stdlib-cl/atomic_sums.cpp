// libstdc++ adds to a floating-point atomic in a compare-and-exchange loop, which crawls when a whole GPU contends.
// These take its place, so that the translator sees one operation and can use a device's own instruction.
#include <atomic>

#define ATOMIC_SUMS(Real)                                                                       \
  template <>                                                                                   \
  Real __fetch_add_flt<Real>(add_pointer_t<Real> sum, Real term, memory_order order) noexcept { \
    return __atomic_fetch_add(sum, term, static_cast<int>(order));                              \
  }                                                                                             \
  template <>                                                                                   \
  Real __fetch_sub_flt<Real>(add_pointer_t<Real> sum, Real term, memory_order order) noexcept { \
    return __atomic_fetch_add(sum, -term, static_cast<int>(order));                             \
  }                                                                                             \
  template <>                                                                                   \
  Real __add_fetch_flt<Real>(add_pointer_t<Real> sum, Real term) noexcept {                     \
    return __atomic_fetch_add(sum, term, __ATOMIC_SEQ_CST) + term;                              \
  }                                                                                             \
  template <>                                                                                   \
  Real __sub_fetch_flt<Real>(add_pointer_t<Real> sum, Real term) noexcept {                     \
    return __atomic_fetch_add(sum, -term, __ATOMIC_SEQ_CST) - term;                             \
  }

namespace std::__atomic_impl {

ATOMIC_SUMS(float)
ATOMIC_SUMS(double)

}  // namespace std::__atomic_impl
