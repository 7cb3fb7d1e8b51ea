#include <rhizome/rhizome.hpp>
struct RHIZOME_KERNEL Add {
  std::vector<float> sums{1, 2}, terms{3, 4};
  void gpuMethod() { sums[rhizome::globalId()] += terms[rhizome::globalId()]; }
};
int main() { rhizome::Device::best().run(Add(), 2); }
