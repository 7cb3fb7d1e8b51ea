#include "runtime/image/read/node_links.hpp"

#include <fmt/format.h>

#include <atomic>
#include <bit>
#include <climits>
#include <numeric>

#include "runtime/support/parallel.hpp"
#include "runtime/types/key_order.hpp"

namespace rhizome::runtime::image {
namespace {

constexpr std::uint64_t nodesPerTask = 1 << 14;

template <class Call>
std::uint64_t callUsers(const Codec& container, Call call) try {
  return call();
} catch (const std::exception& error) {
  throw FormatError(fmt::format("the comparator or hash of a '{}' threw: {}", container.stored->name, error.what()));
}

/// Compares and hashes the keys of one container, by their nodes.
class Keys {
 public:
  explicit Keys(const Elements& contents)
      : container_(contents.at), type_(*contents.container), key_(type_.key()), valueAt_(type_.nodes.valueAt) {}

  [[nodiscard]] bool isBefore(Address left, Address right) const {
    if (type_.keys.native == NativeKey::None) return call(left, right) != 0;
    if (type_.keys.isDescending) std::swap(left, right);
    if (type_.keys.native == NativeKey::String) return textOf(left) < textOf(right);
    const std::uint64_t signBit = key_.kind == Kind::Signed ? std::uint64_t{1} << 63 : 0;
    return (integerOf(left) ^ signBit) < (integerOf(right) ^ signBit);
  }
  /// Only for keys with equal hashes.
  [[nodiscard]] bool areEqual(Address left, Address right) const {
    if (type_.keys.native == NativeKey::None) return call(left, right) != 0;
    return type_.keys.native == NativeKey::Integer || textOf(left) == textOf(right);
  }
  [[nodiscard]] std::uint64_t hashOf(Address node) const {
    if (type_.keys.native == NativeKey::None) return call(node, 0);
    return type_.keys.native == NativeKey::Integer ? integerOf(node) : std::hash<std::string_view>()(textOf(node));
  }
  /// The user's code runs on one thread.
  [[nodiscard]] std::uint64_t perTask() const {
    return type_.keys.native == NativeKey::None ? UINT64_MAX : nodesPerTask;
  }

  [[noreturn]] void rejectRepeat() const {
    throw FormatError(fmt::format("a '{}' has two equal keys", type_.stored->name));
  }

 private:
  [[nodiscard]] std::uint64_t call(Address left, Address right) const {
    return callUsers(type_, [&] {
      return type_.keys.function(hostBytes(container_), hostBytes(left + valueAt_),
                                 right == 0 ? nullptr : hostBytes(right + valueAt_));
    });
  }
  [[nodiscard]] std::string_view textOf(Address node) const { return stateAt<StringState>(node + valueAt_).text(); }
  [[nodiscard]] std::uint64_t integerOf(Address node) const {
    // A node's value starts a word, so a whole one can be read.
    const unsigned unused = 64 - key_.size * CHAR_BIT;
    const std::uint64_t bits = load(hostBytes(node + valueAt_)) << unused;
    return key_.kind == Kind::Signed ? static_cast<std::int64_t>(bits) >> unused : bits >> unused;
  }

  Address container_;
  const Codec& type_;
  const Codec& key_;
  std::uint64_t valueAt_;
};

/// A merge sort, which stays in bounds whatever the comparator does. Regions go on naming nodes by their stored order.
template <class Entry, class IsBefore>
std::vector<Entry> sorted(std::span<const Entry> entries, IsBefore isBefore) {
  std::list<Entry> list(entries.begin(), entries.end());
  list.sort(isBefore);
  return {list.begin(), list.end()};
}

void linkList(Address header, std::span<const Address> nodes) {
  auto* last = &stateAt<ListNode>(header);
  for (const Address node : nodes) {
    last->_M_next = &stateAt<ListNode>(node);
    last->_M_next->_M_prev = last;
    last = last->_M_next;
  }
  last->_M_next = &stateAt<ListNode>(header);
  last->_M_next->_M_prev = last;
  stateAt<ListState>(header)._M_size = nodes.size();
}

void linkForward(Address head, std::span<const Address> nodes) {
  for (const Address node : nodes) store(hostBytes(std::exchange(head, node)), node);
  store<Address>(hostBytes(head), 0);
}

/// Returns its root. Only the last level, if it is incomplete, is red.
TreeNode* linkSubtree(std::span<const Address> nodes, TreeNode* parent, int blackLevels) {
  if (nodes.empty()) return nullptr;
  const std::size_t middle = nodes.size() / 2;
  auto& root = stateAt<TreeNode>(nodes[middle]);
  root._M_color = blackLevels > 0 ? std::_S_black : std::_S_red;
  root._M_parent = parent;
  const auto linkSide = [&](std::uint64_t side) {
    (side == 0 ? root._M_left : root._M_right) =
        linkSubtree(side == 0 ? nodes.first(middle) : nodes.subspan(middle + 1), &root, blackLevels - 1);
  };
  if (nodes.size() > 4 * nodesPerTask) {
    inParallel(2, linkSide);
  } else {
    linkSide(0);
    linkSide(1);
  }
  return &root;
}

void linkTree(Address header, std::span<const Address> nodes) {
  auto& tree = stateAt<TreeState>(header);
  tree._M_node_count = nodes.size();
  tree._M_header._M_color = std::_S_red;
  tree._M_header._M_parent = linkSubtree(nodes, &tree._M_header, std::bit_width(nodes.size() + 1) - 1);
  tree._M_header._M_left = &stateAt<TreeNode>(nodes.empty() ? header : nodes.front());
  tree._M_header._M_right = &stateAt<TreeNode>(nodes.empty() ? header : nodes.back());
}

void linkTreeInOrder(const Elements& contents, std::span<const Address> nodes) {
  const Keys keys(contents);
  const bool isUnique = contents.container->keys.isUnique;
  const auto isInOrder = [&](std::span<const Address> all) {
    std::atomic<bool> result = true;
    inParallelRuns(all.size(), keys.perTask(), [&](std::uint64_t first, std::uint64_t end) {
      for (first = std::max<std::uint64_t>(first, 1); first < end; ++first)
        if (isUnique ? !keys.isBefore(all[first - 1], all[first]) : keys.isBefore(all[first], all[first - 1]))
          result = false;
    });
    return result.load();
  };
  const Address header = contents.at + contents.container->stateAt;
  if (isInOrder(nodes)) return linkTree(header, nodes);
  const std::vector<Address> ordered = sorted(nodes, std::bind_front(&Keys::isBefore, &keys));
  if (isUnique && !isInOrder(ordered)) keys.rejectRepeat();
  linkTree(header, ordered);
}

struct HashedNode {
  std::uint64_t hash;
  Address node;
};

constexpr std::size_t mostNeighbours = 8;
using Buckets = std::vector<std::span<const HashedNode>>;

/// Returns the buckets with more than `mostNeighbours`, or nothing if the nodes of some bucket are not side by side.
std::optional<Buckets> fillBuckets(HashState& table, std::span<const HashedNode> nodes, std::uint64_t hashAt) {
  const std::span buckets(reinterpret_cast<Address*>(hostBytes(table.buckets)), table.bucketCount);
  std::ranges::fill(buckets, 0);
  Address link = addressOf(&table.first);
  const Address* lastBucket = nullptr;
  Buckets crowded;
  std::size_t start = 0;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (constexpr std::size_t ahead = 16; index + ahead < nodes.size())
      __builtin_prefetch(&buckets[nodes[index + ahead].hash % buckets.size()]);
    const auto [hash, node] = nodes[index];
    Address& bucket = buckets[hash % buckets.size()];
    if (std::exchange(lastBucket, &bucket) != &bucket) {
      if (std::exchange(bucket, link) != 0) return std::nullopt;
      start = index;
    }
    if (index - start == mostNeighbours) crowded.emplace_back();
    if (index - start >= mostNeighbours) crowded.back() = nodes.subspan(start, index + 1 - start);
    if (hashAt != 0) store(hostBytes(node + hashAt), hash);
    store(hostBytes(std::exchange(link, node)), node);
  }
  store<Address>(hostBytes(link), 0);
  table.count = nodes.size();
  return crowded;
}

/// Equal keys are in one bucket. Looking only at a few neighbours keeps the time linear.
void rejectRepeats(const Keys& keys, std::span<const HashedNode> nodes) {
  inParallelRuns(nodes.size(), keys.perTask(), [&](std::uint64_t first, std::uint64_t end) {
    for (; first < end; ++first)
      for (std::size_t other = first - std::min(first, mostNeighbours); other < first; ++other)
        if (nodes[other].hash == nodes[first].hash && keys.areEqual(nodes[other].node, nodes[first].node))
          keys.rejectRepeat();
  });
}

/// Without `keys`, it goes by the stored hashes.
void linkTable(const Elements& contents, const Keys* keys) {
  const Codec& type = *contents.container;
  const Nodes& listed = *contents.nodes;
  auto& table = stateAt<HashState>(contents.at + type.stateAt);
  boost::container::small_vector<HashedNode, 8> hashed(contents.count, boost::container::default_init);
  inParallelRuns(hashed.size(), keys ? keys->perTask() : UINT64_MAX, [&](std::uint64_t first, std::uint64_t end) {
    for (; first < end; ++first) {
      const Address node = listed.addresses[first];
      hashed[first] = {keys ? keys->hashOf(node) : listed.hashes.empty() ? 0 : listed.hashes[first], node};
    }
  });
  const std::span<const HashedNode> nodes(hashed.data(), hashed.size());
  const auto byBucket = [&](const HashedNode& left, const HashedNode& right) {
    return std::pair(left.hash % table.bucketCount, left.hash) < std::pair(right.hash % table.bucketCount, right.hash);
  };
  std::vector<HashedNode> regrouped;
  std::optional crowded = fillBuckets(table, nodes, type.nodes.hashAt);
  if (!crowded) crowded = fillBuckets(table, regrouped = sorted(nodes, byBucket), type.nodes.hashAt);
  if (!keys || !type.keys.isUnique) return;
  rejectRepeats(*keys, regrouped.empty() ? nodes : regrouped);
  for (const std::span<const HashedNode> bucket : crowded.value_or(Buckets()))
    rejectRepeats(*keys, sorted(bucket, byBucket));
}

/// The user's comparator or hash may take it that no pointer in a key is null.
bool holdsNull(const Codec& type, Address at) {
  if (type.isFlat || type.isSkipped) return false;
  const auto isNullAt = [&](std::uint64_t offset) { return load(hostBytes(at + offset)) == 0; };
  switch (type.kind) {
    case Kind::Box: return isNullAt(type.element ? type.stateAt : type.tag.offset);
    case Kind::Shared:
    case Kind::Pointer:
    case Kind::Name: return isNullAt(0);
    case Kind::Array:
      for (std::uint64_t index = 0; index < type.stored->count; ++index)
        if (holdsNull(*type.element, at + index * type.element->size)) return true;
      return false;
    case Kind::Choice: return false;
    default:
      return std::ranges::any_of(
          type.members, [&](const CodecMember& member) { return holdsNull(*member.type, at + member.offset); });
  }
}

bool mayCallKeyFunction(const Elements& contents) {
  const Codec& type = *contents.container;
  const auto hasNull = [&](Address node) { return holdsNull(type.key(), node + type.nodes.valueAt); };
  return type.keys.function && !holdsNull(type, contents.at) &&
         std::ranges::none_of(contents.nodes->addresses, hasNull);
}

void restoreHeap(const Codec& queue, Address at) {
  const CodecMember& storage =
      *std::ranges::find(queue.members, "c", [](const CodecMember& one) { return one.stored->name; });
  const Codec& element = *storage.type->element;
  const Address state = at + storage.offset + storage.type->stateAt;
  bool mayCall =
      queue.keys.function && !holdsNull(queue, at) && (element.isFlat || storage.type->variety == Variety::Vector);
  if (mayCall && !element.isFlat)
    for (auto [next, end, limit] = stateAt<VectorState>(state); next < end; next += element.size)
      mayCall = mayCall && !holdsNull(element, next);
  if (!mayCall && queue.mayChangeOrder)
    throw FormatError(fmt::format("the elements of a '{}' may compare differently now", queue.stored->name));
  if (mayCall) callUsers(queue, [&] { return queue.keys.function(hostBytes(at), nullptr, nullptr); });
}

std::span<const Address> nodesOf(const Elements& contents) {
  return {contents.nodes->addresses.data(), contents.count};
}

}  // namespace

void linkNodes(const Elements& contents) {
  const Codec& type = *contents.container;
  const Address header = contents.at + type.stateAt;
  const bool knowsKeys = type.keys.native != NativeKey::None && contents.count != 0;
  if (type.variety == Variety::List) return linkList(header, nodesOf(contents));
  if (type.variety == Variety::ForwardList) return linkForward(header, nodesOf(contents));
  if (type.variety == Variety::Tree)
    return knowsKeys && contents.count > 1 ? linkTreeInOrder(contents, nodesOf(contents))
                                           : linkTree(header, nodesOf(contents));
  const std::optional<Keys> keys = knowsKeys ? std::optional<Keys>(contents) : std::nullopt;
  linkTable(contents, keys ? &*keys : nullptr);
}

void orderNodes(const Elements& contents) {
  const Codec& type = *contents.container;
  if (type.variety == Variety::Heap) return restoreHeap(type, contents.at);
  const Rule& rule = *type.plan->rule;
  if (rule.keyOrder()) return restoreKeyOrder(rule, contents.at + type.planAt);
  const bool isTree = type.variety == Variety::Tree;
  if (mayCallKeyFunction(contents)) {
    const Keys keys(contents);
    return isTree ? linkTreeInOrder(contents, nodesOf(contents)) : linkTable(contents, &keys);
  }
  const StoredHashes hashes = type.stored->hashes;
  const bool isStoredOrderRight =
      isTree ? !type.key().mayChangeOrder
             : !type.key().mayChangeHash &&
                   (hashes == StoredHashes::Codes || (hashes == StoredHashes::Buckets && type.nodes.hashAt == 0));
  if (!isStoredOrderRight || rule.breaksInImage())
    throw FormatError(
        fmt::format("the keys of a '{}' have changed, and its comparator or hash cannot be called to put them "
                    "in order; search it in the file that calls deserialize, and let it read no variables",
                    type.stored->name));
}

}  // namespace rhizome::runtime::image
