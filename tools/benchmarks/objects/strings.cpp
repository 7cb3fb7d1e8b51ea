// The FNV-1a hash of each of a `vector<string>`. About half are too long to be stored inline.
#include <algorithm>
#include <string>

#include "tools/benchmarks/object_job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL StringHashes {
  std::vector<std::string> words;
  std::vector<std::uint32_t> hashes;

  void gpuMethod() {
    const std::size_t i = globalId();
    std::uint32_t hash = 2166136261;
    for (const char letter : words[i]) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619;
    hashes[i] = hash;
  }
};

namespace {

// Each string starts at the next multiple of four bytes, so that it can be read four letters at a time.
constexpr const char* stringHashesOnGpu = R"(
uint mixed(uint hash, uint letters) { return (hash ^ (letters & 255)) * 16777619; }
kernel void run(global const uint* restrict ends, global const uint* restrict text, global uint* restrict hashes) {
  const uint i = get_global_id(0), end = ends[i + 1];
  uint hash = 2166136261;
  for (uint k = (ends[i] + 3) / 4; k < end / 4; ++k) {
    const uint letters = text[k];
    hash = mixed(mixed(mixed(mixed(hash, letters), letters >> 8), letters >> 16), letters >> 24);
  }
  const uint rest = end % 4, letters = text[end / 4];
  const uint one = mixed(hash, letters), two = mixed(one, letters >> 8), three = mixed(two, letters >> 16);
  hashes[i] = rest & 2 ? (rest & 1 ? three : two) : (rest & 1 ? one : hash);
})";

// The same layout. An item hashes eight strings side by side, since a CPU mispredicts the end of each loop.
constexpr const char* stringHashesOnCpu = R"(
kernel void run(global const uint* restrict ends, global const uint* restrict text, global uint8* restrict hashes) {
  const size_t i = get_global_id(0);
  uint8 k = (vload8(i, ends) + 3) / 4, hash = 2166136261U;
  for (int8 left = as_int8(vload8(i, ends + 1) - 4 * k); any(left > 0); left -= 4, k = left > 0 ? k + 1 : k) {
    uint8 letters =
        (uint8)(text[k.s0], text[k.s1], text[k.s2], text[k.s3], text[k.s4], text[k.s5], text[k.s6], text[k.s7]);
#pragma unroll
    for (int byte = 0; byte < 4; ++byte, letters >>= 8) hash = left > byte ? (hash ^ (letters & 255)) * 16777619 : hash;
  }
  hashes[i] = hash;
})";

std::size_t wordAligned(std::size_t bytes) { return (bytes + 3) / 4 * 4; }

HandWritten stringHashesByHand(StringHashes& kernel, DeviceType type) {
  const std::size_t count = kernel.words.size();
  std::size_t bytes = 4;  // The last string may read a word past its end.
  for (const std::string& word : kernel.words) bytes += wordAligned(word.size());
  const auto ends = std::make_shared<std::vector<std::uint32_t>>(count + 1);
  const auto text = std::make_shared<std::vector<char>>(bytes);
  const auto flatten = [&kernel, ends, text, count] {
    for (std::size_t i = 0; i < count; ++i) {
      const std::string& word = kernel.words[i];
      const std::size_t start = wordAligned((*ends)[i]);
      std::copy(word.begin(), word.end(), text->data() + start);
      (*ends)[i + 1] = start + word.size();
    }
  };
  const std::vector arguments{input(*ends), input(*text), output(kernel.hashes)};
  if (type == DeviceType::Cpu) return {stringHashesOnCpu, Range(count / 8).groupedBy(64), arguments, flatten};
  return {stringHashesOnGpu, Range(count).groupedBy(256), arguments, flatten};
}

}  // namespace

ObjectJob stringHashes(std::size_t count) {
  const auto kernel = std::make_shared<StringHashes>();
  Noise noise;
  kernel->words.reserve(count);
  while (kernel->words.size() < count)
    for (char& letter : kernel->words.emplace_back(3 + noise.below(26), ' '))
      letter = static_cast<char>('a' + noise.below(26));
  kernel->hashes.resize(count);

  ObjectJob job(kernel, kernel->hashes, count);
  job.byHand = [kernel](DeviceType type) { return stringHashesByHand(*kernel, type); };
  return job;
}

}  // namespace rhizome::benchmark
