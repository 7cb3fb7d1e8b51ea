#include "runtime/traverse/node_chains.hpp"

#include <list>
#include <map>
#include <utility>

#include "runtime/support/heap_blocks.hpp"
#include "runtime/traverse/array_regions.hpp"

namespace rhizome::runtime {
namespace {

using ListNode = std::__detail::_List_node_base;
using TreeNode = std::_Rb_tree_node_base;

}  // namespace

std::vector<Region> NodeChains::around(const Region& iterator) {
  if (owned_.contains(iterator.address, 0) || added_.contains(iterator.address, 0)) return {};
  const format::Type& node = *iterator.plan->type;
  if (node.size == 0)
    throw CopyError("its container is not in the graph, and no translated file uses one of that type");
  const Chain chain = node.libraryName == "std::_List_node"      ? listAround(iterator)
                      : node.libraryName == "std::_Rb_tree_node" ? treeAround(iterator)
                                                                 : forwardListFrom(iterator);
  std::vector<Region> regions;
  if (chain.header != 0 && added_.insert(chain.header, 0))
    regions.push_back(reachedByIndexing(iterator, chain.header, plans_.of(node.fields[0].type), 1));
  for (const Address address : chain.nodes)
    if (added_.insert(address, 0))
      regions.emplace_back(reachedByIndexing(iterator, address, *iterator.plan, 1)).isWhole = true;
  return regions;
}

Address NodeChains::linkAt(Address word) const {
  return word % alignof(Address) == 0 && probe_.isReadable(word, sizeof(Address)) ? load(hostBytes(word)) : 0;
}

/// A list is a ring. Its header has the number of the others where a node has its value.
NodeChains::Chain NodeChains::listAround(const Region& iterator) const {
  Chain ring;
  for (Address links = iterator.address; ring.nodes.empty() || links != iterator.address;) {
    const Address next = linkAt(links + offsetof(ListNode, _M_next));
    if (next == 0 || linkAt(next + offsetof(ListNode, _M_prev)) != links || owned_.contains(next, 0)) return {};
    ring.nodes.push_back(std::exchange(links, next));
  }
  std::vector<Address> headers;
  std::ranges::copy_if(ring.nodes, std::back_inserter(headers),
                       [&](Address links) { return linkAt(links + sizeof(ListNode)) == ring.nodes.size() - 1; });
  // A node that is no larger than the header, and has only a number, travels just as the header does.
  const Plan& value = *iterator.plan->parts.front().plan;
  const bool isHarmless = value.isDense && value.size == sizeof(std::size_t);
  if (headers.size() > 1 && isHarmless) return ring;
  if (headers.size() > 1)
    std::erase_if(headers, [&](Address links) {
      const std::optional<HeapBlock> block = heapBlockAt(links);
      return block && block->start == links && block->size == iterator.plan->size;
    });
  if (headers.size() != 1)
    throw CopyError(
        "its list is not in the graph, and nothing tells the list from its nodes; let the kernel use the list");
  ring.header = headers[0];
  std::erase(ring.nodes, ring.header);
  return ring;
}

/// The header and the root are each other's parents, and only the header is red.
NodeChains::Chain NodeChains::treeAround(const Region& iterator) const {
  const auto parentOf = [&](Address node) { return linkAt(node + offsetof(TreeNode, _M_parent)); };
  const auto leftOf = [&](Address node) { return linkAt(node + offsetof(TreeNode, _M_left)); };
  const auto rightOf = [&](Address node) { return linkAt(node + offsetof(TreeNode, _M_right)); };
  Address top = iterator.address;
  if (parentOf(top) == 0) return {.header = leftOf(top) == top ? top : 0};
  constexpr int mostLevels = 128;
  for (int level = 0; parentOf(parentOf(top)) != top; ++level) {
    const Address above = parentOf(top);
    if (level == mostLevels || above == 0 || (leftOf(above) != top && rightOf(above) != top)) return {};
    top = above;
  }
  if (!probe_.isReadable(top, sizeof(TreeNode))) return {};
  Chain tree{.header = load<std::_Rb_tree_color>(hostBytes(top)) == std::_S_red ? top : parentOf(top)};
  tree.nodes.push_back(parentOf(tree.header));
  if (owned_.contains(tree.nodes[0], 0)) return {};
  for (std::size_t next = 0; next < tree.nodes.size(); ++next)
    for (const Address child : {leftOf(tree.nodes[next]), rightOf(tree.nodes[next])}) {
      if (child == 0) continue;
      if (parentOf(child) != tree.nodes[next] || child == tree.header) return {};
      tree.nodes.push_back(child);
    }
  return tree;
}

/// Also for a hash table. Only the first can be a header, if the iterator is from `before_begin()`.
NodeChains::Chain NodeChains::forwardListFrom(const Region& iterator) const {
  Chain chain;
  AddressSet seen;
  for (Address node = iterator.address; node != 0 && !added_.contains(node, 0); node = linkAt(node)) {
    const bool hasLink = node % alignof(Address) == 0 && probe_.isReadable(node, sizeof(Address));
    if (!hasLink || owned_.contains(node, 0) || !seen.insert(node, 0)) return {};
    if (probe_.isReadable(node, iterator.plan->size) && probe_.inspect(*iterator.plan, node) != Probe::Finding::Invalid)
      chain.nodes.push_back(node);
    else if (node == iterator.address)
      chain.header = node;
    else
      return {};
  }
  return chain;
}

}  // namespace rhizome::runtime
