// SSE intrinsics written by hand, on the values at which they differ from C++'s own operations.
#include <immintrin.h>

#include <array>
#include <limits>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

struct RHIZOME_KERNEL UseIntrinsics {
  using Limits = std::numeric_limits<float>;
  std::vector<float> inputs{1.5F, -2.5F, 0.0F, -0.0F, 3e9F, Limits::quiet_NaN(), -7.25F, 0.5F, -3e9F, 31, 1e-3F, 2};
  std::vector<std::array<float, 36>> reals{5};
  std::vector<std::array<int, 33>> integers{5};

  [[gnu::target("sse4.1")]] void gpuMethod() {
    const std::size_t item = globalId();
    const __m128 a = _mm_loadu_ps(&inputs[item]);
    const __m128 b = _mm_loadu_ps(&inputs[item + 3]);
    float* real = reals[item].data();
    const auto addReals = [&](__m128 value) { _mm_storeu_ps(std::exchange(real, real + 4), value); };
    addReals(_mm_min_ps(a, b));
    addReals(_mm_max_ss(a, b));
    addReals(_mm_hadd_ps(a, b));
    addReals(_mm_addsub_ps(a, b));
    addReals(_mm_blendv_ps(a, b, a));
    addReals(_mm_dp_ps(a, b, 0xB5));
    addReals(_mm_round_ps(a, _MM_FROUND_TO_NEAREST_INT));
    addReals(_mm_ceil_ss(a, b));
    addReals(_mm_cvtpd_ps(_mm_max_pd(_mm_cvtps_pd(a), _mm_cvtps_pd(b))));

    const __m128i whole = _mm_cvttps_epi32(a);
    int* integer = integers[item].data();
    const auto addIntegers = [&](__m128i value) {
      _mm_storeu_si128(reinterpret_cast<__m128i*>(std::exchange(integer, integer + 4)), value);
    };
    addIntegers(whole);
    addIntegers(_mm_cvtps_epi32(a));
    addIntegers(_mm_cvtpd_epi32(_mm_cvtps_pd(b)));
    addIntegers(_mm_srai_epi32(whole, static_cast<int>(item * 10)));
    addIntegers(_mm_srli_epi64(whole, 7));
    addIntegers(_mm_sll_epi32(whole, _mm_cvtsi32_si128(static_cast<int>(item * 10))));
    addIntegers(_mm_hadd_epi32(whole, _mm_castps_si128(b)));
    addIntegers(_mm_sign_epi32(_mm_castps_si128(b), whole));
    *integer = _mm_movemask_ps(a) << 16 | _mm_movemask_epi8(whole);
  }
};

TEST(Intrinsics, MeanWhatTheyDoOnTheHost) { EXPECT_TRUE(RunsLikeHost(UseIntrinsics(), 5)); }

}  // namespace
}  // namespace rhizome::testing
