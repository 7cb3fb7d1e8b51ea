// Looks up random keys in an `unordered_map`, which has half of them.
#include <algorithm>
#include <bit>
#include <unordered_map>

#include "tools/benchmarks/object_job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL MapLookups {
  std::unordered_map<std::int64_t, int> prices;
  std::vector<std::int64_t> keys;
  std::vector<int> found;

  void gpuMethod() {
    const std::size_t i = globalId();
    const auto entry = prices.find(keys[i]);
    found[i] = entry == prices.end() ? -1 : entry->second;
  }
};

namespace {

// A chained table that needs no division. The first node of each chain is the bucket itself.
constexpr const char* mapLookupsSource = R"(
kernel void run(global const int4* restrict nodes, global const long* restrict keys, global int* restrict found,
                uint shift) {
  const size_t i = get_global_id(0);
  const long key = keys[i];
  int4 node = nodes[key * 0x9E3779B97F4A7C15UL >> shift];
  while (as_long(node.xy) != key && node.w != 0) node = nodes[node.w];
  found[i] = as_long(node.xy) == key ? node.z : -1;
})";

struct ChainNode {
  std::int64_t key = -1;  ///< No real key is negative.
  int value = -1;
  std::uint32_t next = 0;
};

HandWritten mapLookupsByHand(MapLookups& kernel) {
  const std::size_t buckets = std::bit_ceil(kernel.prices.size());
  const std::uint32_t shift = 64 - std::countr_zero(buckets);
  const auto nodes = std::make_shared<std::vector<ChainNode>>();
  const auto flatten = [&kernel, nodes, buckets, shift] {
    nodes->assign(buckets, {});
    for (const auto& [key, value] : kernel.prices) {
      const std::size_t bucket = key * 0x9E3779B97F4A7C15 >> shift;
      const ChainNode first = (*nodes)[bucket];
      (*nodes)[bucket] = {key, value, first.key < 0 ? 0 : static_cast<std::uint32_t>(nodes->size())};
      if (first.key >= 0) nodes->push_back(first);
    }
  };
  flatten();  // Only this tells how many nodes there are.
  const std::vector arguments{input(*nodes), input(kernel.keys), output(kernel.found), scalar(shift)};
  return {mapLookupsSource, Range(kernel.keys.size()).groupedBy(128), arguments, flatten};
}

}  // namespace

ObjectJob mapLookups(std::size_t count) {
  const auto kernel = std::make_shared<MapLookups>();
  Noise noise;
  const auto randomKey = [&] {
    const std::int64_t high = noise.below(1 << 24);
    return high << 24 | noise.below(1 << 24);
  };
  std::vector<std::int64_t> present(count);
  std::ranges::generate(present, randomKey);
  kernel->prices.reserve(count);
  for (const std::int64_t key : present) kernel->prices.emplace(key, noise.below(1000));
  kernel->keys.resize(count);
  for (std::int64_t& key : kernel->keys) key = noise.below(2) == 0 ? present[noise.below(count)] : randomKey();
  kernel->found.resize(count);

  ObjectJob job(kernel, kernel->found, count);
  job.byHand = [kernel](DeviceType) { return mapLookupsByHand(*kernel); };
  return job;
}

}  // namespace rhizome::benchmark
