// A root with a raw pointer, which makes the link add the interposer.
#include <rhizome/detail/roots.hpp>

const void* pointerRoot() { return &rhizome::detail::typeRoot<float*>; }
