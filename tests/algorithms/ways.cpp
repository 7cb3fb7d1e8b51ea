#include "tests/algorithms/ways.hpp"

namespace rhizome::testing {

INSTANTIATE_TEST_SUITE_P(, Algorithms, ::testing::Values(Way::Serial, Way::Tiled, Way::Mirror, Way::Host),
                         [](const auto& way) { return std::array{"Serial", "Tiled", "Mirror", "Host"}[way.index]; });

}  // namespace rhizome::testing
