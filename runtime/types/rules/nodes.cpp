// Rules for the containers made of nodes: lists, and the tree and the hash table inside maps and sets. A node is its
// links and then one value.
#include <algorithm>

#include "runtime/types/key_order.hpp"
#include "runtime/types/rules/keys.hpp"

namespace rhizome::runtime {
namespace {

Offset valueOffsetOf(const PlanBuilder& builder, format::TypeId links, format::TypeId value) {
  return alignUp(builder.types()[links].size, builder.types()[value].alignment);
}

Offset hashOffsetOf(const PlanBuilder& builder, format::TypeId links, format::TypeId value) {
  return alignUp(valueOffsetOf(builder, links, value) + builder.types()[value].size, alignof(std::size_t));
}

/// The plan of a node that starts with a `links` and holds a `value`, followed by its hash if `hasHash`.
const Plan* nodePlan(PlanBuilder& builder, format::TypeId links, format::TypeId value, bool hasHash = false) {
  const format::Type& valueType = builder.types()[value];
  const std::uint32_t alignment = std::max<std::uint32_t>(valueType.alignment, alignof(Address));
  const std::uint64_t valueOffset = valueOffsetOf(builder, links, value);
  const std::uint64_t hashOffset = hashOffsetOf(builder, links, value);
  const std::uint64_t size = alignUp(hashOffset + (hasHash ? sizeof(std::size_t) : 0), alignment);
  return &builder.synthesize(size, alignment, [=](PlanBuilder& node) {
    addLinks(node, Member(node.types(), links));
    node.addPart({.offset = valueOffset, .plan = &node.planOf(value)});
    if (hasHash) node.addSelector({hashOffset, sizeof(std::size_t)});
  });
}

Region nodeAt(Address address, const Plan* plan) {
  Region node = storageAt(address, plan);
  node.isNode = true;
  return node;
}

/// Follows the links from the container's own `head` until they end, or lead back to it.
void describeLinkedList(PlanBuilder& builder, std::string_view headName) {
  builder.useAllocator(1);
  const Member head = builder.self()[headName];
  const Plan* const plan = nodePlan(builder, head["_M_next"].type().element, builder.self().argument(0).type);
  const Offset headAt = head.offset();
  const Offset next = head["_M_next"].offset() - headAt;
  addLinks(builder, head);
  const auto count = [](Address) { return std::nullopt; };
  const auto following = [=](Address at, Address node) {
    const Address after = load(hostBytes((node == 0 ? at + headAt : node) + next));
    return after == at + headAt ? 0 : after;
  };
  builder.setRule({.shape = Shape::Sequence, .chain = NodeChain{plan, count, following}},
                  [=](const Memory& memory, Address at, Tracer& tracer) {
                    const Address end = at + headAt;
                    for (Address node = memory.read(end + next); node != 0 && node != end;
                         node = memory.read(node + next))
                      tracer.reach(nodeAt(node, plan));
                  });
}

/// In a set, the key (the first template argument) is the whole element (the second).
bool isSet(const Member& container) { return container.argument(0).type == container.argument(1).type; }

auto countOfNodes(Offset countAt, bool hasAddressKeys) {
  return [=](Address at) {
    const std::uint64_t count = load(hostBytes(at + countAt));
    if (count > 0 && hasAddressKeys) throw CopyError(keyedByAddress);
    return count;
  };
}

/// Where the links are in a node of a red-black tree.
struct TreeLinks {
  [[nodiscard]] Address successor(const Memory& memory, Address node) const {
    if (Address next = memory.read(node + right)) {
      while (const Address child = memory.read(next + left)) next = child;
      return next;
    }
    Address above = memory.read(node + parent);
    for (; memory.read(above + right) == node; above = memory.read(above + parent)) node = above;
    return above;
  }

  /// The nodes that are nearest to the root, on the host.
  [[nodiscard]] std::vector<Address> topNodes(Address root, std::uint64_t wanted) const {
    std::vector<Address> nodes{root};
    for (std::size_t next = 0; next < nodes.size() && nodes.size() < wanted; ++next)
      for (const Offset side : {left, right})
        if (const Address child = load(hostBytes(nodes[next] + side))) nodes.push_back(child);
    return nodes;
  }

  Offset parent, left, right;
};

}  // namespace

void addLinks(PlanBuilder& builder, const Member& links) {
  if (links.type().kind == format::Kind::Pointer)
    builder.addPointer(links);
  else if (links.type().kind != format::Kind::Record)
    builder.addSelector(links);
  for (const format::Field& field : links.type().fields)
    addLinks(builder, Member(builder.types(), field.type, links.offset() + field.offset));
}

void describeList(PlanBuilder& builder) { describeLinkedList(builder, "_M_node"); }
void describeForwardList(PlanBuilder& builder) { describeLinkedList(builder, "_M_head"); }

/// The tree's header has the links of a node: its parent is the root, and its left link the first node.
void describeTree(PlanBuilder& builder) {
  const Member self = builder.self();
  builder.useAllocator(4);
  builder.addFunctor(3);  // The comparator.
  const Member header = self["_M_header"];
  const Keys keys = examineKeys(builder, 3, valueOffsetOf(builder, header.typeId(), self.argument(1).type));
  const bool hasAddressKeys = keys.areRefused;
  const Plan* const plan = nodePlan(builder, header.typeId(), self.argument(1).type);
  const Offset headerAt = header.offset();
  const Offset countAt = builder.addSelector(self["_M_node_count"]);
  const auto link = [&](std::string_view name) { return header[name].offset() - headerAt; };
  const TreeLinks links{link("_M_parent"), link("_M_left"), link("_M_right")};
  addLinks(builder, header);

  const auto trace = [=](const Memory& memory, Address at, Tracer& tracer) {
    const std::uint64_t count = memory.read(at + countAt);
    if (count == 0) return;
    if (hasAddressKeys) throw CopyError(keyedByAddress);
    Address node = memory.read(at + headerAt + links.left);
    const Address last = memory.read(at + headerAt + links.right);
    for (std::uint64_t index = 0; index < count; ++index) {
      if (index > 0 && node == last)
        throw CopyError("it has fewer elements than its size says, as after a write through its end()");
      if (index > 0) node = links.successor(memory, node);
      tracer.reach(nodeAt(node, plan));
    }
  };
  const auto following = [=](Address at, Address node) {
    if (node == 0) return load(hostBytes(at + headerAt + links.left));
    return node == load(hostBytes(at + headerAt + links.right)) ? 0 : links.successor(Memory(), node);
  };
  const auto sample = [=](Address at, std::uint64_t wanted) {
    return links.topNodes(load(hostBytes(at + headerAt + links.parent)), wanted);
  };
  const NodeChain chain{plan, countOfNodes(countAt, hasAddressKeys), following, sample};
  const Shape shape = isSet(self) ? Shape::Sequence : Shape::Map;
  builder.setRule(keys.traits(shape, chain, keys.parts ? treeOrder(*keys.parts, headerAt) : nullptr), trace);
}

/// All nodes are on one list, and each bucket points to the node before its first.
void describeHashTable(PlanBuilder& builder) {
  const Member self = builder.self();
  builder.useAllocator(2);
  builder.addFunctor(4);  // The test for equal keys.
  builder.addFunctor(5);  // The hash.
  const Member head = self["_M_before_begin"];
  const Keys keys = examineKeys(builder, 5, valueOffsetOf(builder, head.typeId(), self.argument(1).type));
  const bool hasAddressKeys = keys.areRefused;
  const Member traits(builder.types(), self.argument(9).type);
  const bool cachesHashes = traits.argument(0).value != 0;
  const Plan* const plan = nodePlan(builder, head.typeId(), self.argument(1).type, cachesHashes);
  const Plan* const bucket = &builder.synthesizePointer();
  const Offset firstAt = builder.addPointer(head["_M_nxt"]);
  const Offset countAt = builder.addSelector(self["_M_element_count"]);
  const Offset bucketsAt = builder.addPointer(self["_M_buckets"]);
  const Offset bucketCountAt = builder.addSelector(self["_M_bucket_count"]);
  const Offset singleBucketAt = self["_M_single_bucket"].offset();
  addLinks(builder, self["_M_rehash_policy"]);

  const auto tableOf = [=](const Memory& memory, Address at) {
    Region table = asBookkeeping(storageAt(memory.read(at + bucketsAt), bucket, memory.read(at + bucketCountAt)));
    if (table.address == at + singleBucketAt) table.ownership = Ownership::Inline;
    return table;
  };
  const auto trace = [=](const Memory& memory, Address at, Tracer& tracer) {
    const Region table = tableOf(memory, at);
    if (table.address == 0) return;
    const std::uint64_t count = memory.read(at + countAt);
    if (count > 0 && hasAddressKeys) throw CopyError(keyedByAddress);
    tracer.reach(table);
    Address link = at + firstAt;
    for (std::uint64_t index = 0; index < count; ++index) {
      link = memory.read(link);
      tracer.reach(nodeAt(link, plan));
    }
  };
  const auto following = [=](Address at, Address node) { return load(hostBytes(node == 0 ? at + firstAt : node)); };
  const auto sample = [=](Address at, std::uint64_t wanted) {
    const Region table = tableOf(Memory(), at);
    const std::span buckets(reinterpret_cast<const Address*>(hostBytes(table.address)), table.count);
    const std::uint64_t step = table.count / wanted + 1;
    std::vector<Address> nodes;
    for (std::uint64_t first = 0; first < table.count; first += step) {
      const std::span some = buckets.subspan(first, std::min(step, table.count - first));
      const auto used = std::ranges::find_if(some, [](Address before) { return before != 0; });
      if (used != some.end()) nodes.push_back(load(hostBytes(*used)));
    }
    return nodes;
  };
  const NodeChain chain{plan, countOfNodes(countAt, hasAddressKeys), following, sample,
                        [=](Address at) { return tableOf(Memory(), at); }};
  const Shape shape = isSet(self) ? Shape::UnorderedSet : Shape::UnorderedMap;
  const HashLayout layout{
      firstAt, bucketsAt, bucketCountAt,
      cachesHashes ? std::optional(hashOffsetOf(builder, head.typeId(), self.argument(1).type)) : std::nullopt};
  builder.setRule(keys.traits(shape, chain, keys.parts ? hashOrder(*keys.parts, layout, keys.areSearched) : nullptr),
                  trace);
}

}  // namespace rhizome::runtime
