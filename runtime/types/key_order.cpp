#include "runtime/types/key_order.hpp"

#include <bit>
#include <map>
#include <unordered_map>
#include <utility>

#include "runtime/support/page_table.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime {
namespace {

Address pointerInKey(const KeyedContainer& container, Address word) {
  return container.pointerAt ? container.pointerAt(word) : container.memory.read(word);
}

/// A key, as values that sort like it.
using SortKey = std::vector<std::tuple<std::uint64_t, double, std::string_view>>;

SortKey::value_type sortKeyOf(const KeyedContainer& container, Address node, const KeyPart& part) {
  const Memory& memory = container.memory;
  const Address at = node + part.offset;
  if (part.kind == format::Kind::Pointer) return {pointerInKey(container, at), 0, {}};
  if (part.kind == format::Kind::Float)
    return {0, part.size == sizeof(float) ? memory.read<float>(at) : memory.read<double>(at), {}};
  if (part.kind == format::Kind::Array) {
    const std::uint64_t length = memory.read(node + part.size);
    return {0, 0, {reinterpret_cast<const char*>(memory.at(memory.read(at), length + 1)), length}};
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, memory.at(at, part.size), part.size);
  const std::uint64_t signBit = part.kind == format::Kind::Signed ? std::uint64_t{1} << (8 * part.size - 1) : 0;
  return {bits ^ signBit, 0, {}};
}

class TreeOrder final : public KeyOrder {
 public:
  TreeOrder(KeyParts key, std::uint64_t headerAt) : key_(std::move(key)), headerAt_(headerAt) {}

  [[nodiscard]] std::vector<AddressRange> linksOf(const KeyedContainer& container) const override {
    std::vector<AddressRange> links{AddressRange::of(container.address + headerAt_, sizeof(Links))};
    for (const Address node : container.nodes) links.push_back(AddressRange::of(node, sizeof(Links)));
    return links;
  }

 private:
  using Links = std::_Rb_tree_node_base;
  using Entry = std::pair<SortKey, Address>;

  [[nodiscard]] std::vector<Relink> linksInOrder(const KeyedContainer& container) const override {
    std::vector<Entry> entries;
    for (const Address node : container.nodes) {
      SortKey& key = entries.emplace_back(SortKey(), node).first;
      for (const KeyPart& part : key_.parts) key.push_back(sortKeyOf(container, node, part));
    }
    const auto isBefore = [&](const Entry& left, const Entry& right) {
      return key_.isDescending ? right.first < left.first : left.first < right.first;
    };
    if (std::ranges::is_sorted(entries, isBefore)) return {};
    std::ranges::stable_sort(entries, isBefore);

    const Address header = container.address + headerAt_;
    std::vector<Relink> links{{header + offsetof(Links, _M_left), entries.front().second},
                              {header + offsetof(Links, _M_right), entries.back().second}};
    const Address root = addSubtree(entries, header, std::bit_width(entries.size() + 1) - 1, links);
    links.push_back({header + offsetof(Links, _M_parent), root});
    return links;
  }

  /// Returns its root. Only the last level, if it is incomplete, is red.
  static Address addSubtree(std::span<const Entry> entries, Address above, int blackLevels,
                            std::vector<Relink>& links) {
    if (entries.empty()) return 0;
    const std::size_t middle = entries.size() / 2;
    const Address root = entries[middle].second;
    const Address left = addSubtree(entries.first(middle), root, blackLevels - 1, links);
    const Address right = addSubtree(entries.subspan(middle + 1), root, blackLevels - 1, links);
    links.insert(links.end(), {{root + offsetof(Links, _M_color), blackLevels > 0 ? std::_S_black : std::_S_red, false},
                               {root + offsetof(Links, _M_parent), above},
                               {root + offsetof(Links, _M_left), left},
                               {root + offsetof(Links, _M_right), right}});
    return root;
  }

  KeyParts key_;
  std::uint64_t headerAt_;
};

/// The hash of a pointer is its value, and the bucket is that modulo their number.
class HashOrder final : public KeyOrder {
 public:
  HashOrder(const KeyParts& key, const HashLayout& layout, bool isSearched)
      : keyAt_(key.parts.front().offset), layout_(layout), isSearched_(isSearched) {}

  [[nodiscard]] bool isNeededByCopy() const override { return isSearched_; }

  [[nodiscard]] std::vector<AddressRange> linksOf(const KeyedContainer& container) const override {
    std::vector<AddressRange> links{AddressRange::of(container.address + layout_.first, sizeof(Address)),
                                    bucketsOf(container)};
    for (const Address node : container.nodes) {
      links.push_back(AddressRange::of(node, sizeof(Address)));
      if (layout_.cachedHash) links.push_back(AddressRange::of(node + *layout_.cachedHash, sizeof(std::size_t)));
    }
    return links;
  }

 private:
  [[nodiscard]] AddressRange bucketsOf(const KeyedContainer& container) const {
    return AddressRange::of(container.memory.read(container.address + layout_.buckets),
                            container.memory.read(container.address + layout_.bucketCount) * sizeof(Address));
  }

  /// The nodes of a bucket must follow one another, and so must those with equal keys. Each such group takes the place
  /// of its first node.
  [[nodiscard]] std::vector<Address> nodesInOrder(const KeyedContainer& container, std::uint64_t bucketCount) const {
    std::vector<Address> nodes = container.nodes;
    if (container.rankOf) std::ranges::stable_sort(nodes, {}, container.rankOf);
    std::unordered_map<std::uint64_t, std::size_t> firstOfBucket;
    std::unordered_map<Address, std::size_t> firstOfKey;
    std::vector<std::tuple<std::size_t, std::size_t, std::size_t, Address>> places;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      const Address key = pointerInKey(container, nodes[index] + keyAt_);
      places.emplace_back(firstOfBucket.try_emplace(key % bucketCount, index).first->second,
                          firstOfKey.try_emplace(key, index).first->second, index, nodes[index]);
    }
    std::ranges::sort(places);
    std::ranges::transform(places, nodes.begin(), [](const auto& place) { return std::get<3>(place); });
    return nodes;
  }

  [[nodiscard]] std::vector<Relink> linksInOrder(const KeyedContainer& container) const override {
    const AddressRange buckets = bucketsOf(container);
    std::vector<Relink> links;
    for (Address bucket = buckets.start; bucket < buckets.end; bucket += sizeof(Address)) links.push_back({bucket, 0});
    const std::uint64_t bucketCount = links.size();
    Address before = container.address + layout_.first;
    for (const Address node : nodesInOrder(container, bucketCount)) {
      const Address hash = pointerInKey(container, node + keyAt_);
      if (Relink& bucket = links[hash % bucketCount]; bucket.value == 0) bucket.value = before;
      if (layout_.cachedHash) links.push_back({node + *layout_.cachedHash, hash, false});
      links.push_back({std::exchange(before, node), node});
    }
    links.push_back({before, 0});
    return links;
  }

  std::uint64_t keyAt_;
  HashLayout layout_;
  bool isSearched_;
};

}  // namespace

std::vector<Relink> KeyOrder::relink(const KeyedContainer& container) const {
  std::vector<Relink> links = container.nodes.empty() ? std::vector<Relink>() : linksInOrder(container);
  std::erase_if(links, [&](const Relink& link) { return container.memory.read(link.word) == link.value; });
  return links;
}

std::shared_ptr<const KeyOrder> treeOrder(const KeyParts& key, std::uint64_t headerAt) {
  return std::make_shared<TreeOrder>(key, headerAt);
}

std::shared_ptr<const KeyOrder> hashOrder(const KeyParts& key, const HashLayout& layout, bool isSearched) {
  return std::make_shared<HashOrder>(key, layout, isSearched);
}

KeyedContainer keyedContainerAt(const Rule& rule, const Memory& memory, Address at) {
  KeyedContainer container{memory, at, {}};
  const Contents contents(rule, memory, at);
  for (const Region& node : contents.regions()) container.nodes.push_back(node.address);
  return container;
}

void forEachKeyedContainer(const Plans& plans, const Memory& memory, std::span<const Region> regions,
                           const std::function<void(std::uint32_t, const KeyOrder&, KeyedContainer&)>& visit) {
  if (!plans.hasKeyOrders()) return;
  // The traversal has reached a node of each, so this never reads one that it had reason to leave alone.
  AddressSet seen;
  for (const Region& node : regions) {
    if (!node.isNode || node.isBorrowed() || node.parent == format::none || !seen.insert(node.from, 0)) continue;
    const Region& holder = regions[node.parent];
    for (const auto& [offset, rule] : holder.plan->slots) {
      if (!rule->keyOrder() || offset != (node.from - holder.address) % holder.plan->size) continue;
      KeyedContainer container = keyedContainerAt(*rule, memory, node.from);
      visit(node.parent, *rule->keyOrder(), container);
    }
  }
}

void requireKeyOrders(const Plans& plans, std::span<const Region> regions) {
  const Memory host;
  forEachKeyedContainer(plans, host, regions, [&](std::uint32_t region, const KeyOrder& order, KeyedContainer& keyed) {
    if (!order.relink(keyed).empty())
      Paths(plans, host, regions).refuse(region, keyed.address, CopyError(keyedByAddress));
  });
}

void restoreKeyOrder(const Rule& rule, Address at) {
  const Memory host;
  for (const Relink& link : rule.keyOrder()->relink(keyedContainerAt(rule, host, at)))
    store(hostBytes(link.word), link.value);
}

}  // namespace rhizome::runtime
