// A root with a raw pointer, which makes the link add the interposer.
#include <rhizome/detail/roots.hpp>

struct Samples {
  float* values;
};

const void* samplesRoot() { return &rhizome::detail::typeRoot<Samples>; }
