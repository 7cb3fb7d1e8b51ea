// A fast hash of bytes, for checksums and fingerprints.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>

namespace rhizome::runtime {

inline std::uint64_t hashOf(const void* bytes, std::size_t size, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

}  // namespace rhizome::runtime
