#include "tests/algorithms/ways.hpp"

namespace rhizome::testing {
namespace {

std::string nameOfWay(const ::testing::TestParamInfo<Way>& way) {
  return std::array{"Serial", "Tiled", "Mirror", "Host"}[way.index];
}

INSTANTIATE_TEST_SUITE_P(, Algorithms, ::testing::Values(Way::Serial, Way::Tiled, Way::Mirror, Way::Host), nameOfWay);

}  // namespace
}  // namespace rhizome::testing
