// The parts of the standard containers that libstdc++ keeps out of its headers: stepping through a tree, relinking a
// list and hashing bytes.
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <utility>

namespace rhizome::device {
namespace {

using TreeNode = std::_Rb_tree_node_base;
using Side = TreeNode* TreeNode::*;

/// The header is the root's parent and has the root as its own. Unlike the root, it is red.
bool isHeader(const TreeNode* node) { return node->_M_color == std::_S_red && node->_M_parent->_M_parent == node; }

/// The next node in the direction of `ahead`, or the header after the last.
TreeNode* neighbour(const TreeNode* node, Side ahead, Side behind) {
  if (TreeNode* below = node->*ahead) {
    while (below->*behind) below = below->*behind;
    return below;
  }
  TreeNode* above = node->_M_parent;
  for (; above->*ahead == node && !isHeader(above); above = above->_M_parent) node = above;
  return above;
}

TreeNode* successor(const TreeNode* node) { return neighbour(node, &TreeNode::_M_right, &TreeNode::_M_left); }

TreeNode* predecessor(const TreeNode* node) {
  return isHeader(node) ? node->_M_right : neighbour(node, &TreeNode::_M_left, &TreeNode::_M_right);
}

using ListNode = std::__detail::_List_node_base;

void join(ListNode* first, ListNode* second) {
  first->_M_next = second;
  second->_M_prev = first;
}

/// Moves the list that `former` headed to `header`. `ends` holds its first and last nodes.
void adoptRing(ListNode& header, const ListNode& former, ListNode ends) {
  if (ends._M_next == &former) return join(&header, &header);
  join(&header, ends._M_next);
  join(ends._M_prev, &header);
}

std::uint64_t littleEndian(const unsigned char* bytes, std::size_t count) {
  std::uint64_t word = 0;
  while (count-- > 0) word = word << 8 | bytes[count];
  return word;
}

}  // namespace
}  // namespace rhizome::device

namespace std {

_Rb_tree_node_base* _Rb_tree_increment(_Rb_tree_node_base* node) noexcept { return rhizome::device::successor(node); }
_Rb_tree_node_base* _Rb_tree_decrement(_Rb_tree_node_base* node) noexcept { return rhizome::device::predecessor(node); }
const _Rb_tree_node_base* _Rb_tree_increment(const _Rb_tree_node_base* node) noexcept {
  return rhizome::device::successor(node);
}
const _Rb_tree_node_base* _Rb_tree_decrement(const _Rb_tree_node_base* node) noexcept {
  return rhizome::device::predecessor(node);
}

void __detail::_List_node_base::swap(_List_node_base& first, _List_node_base& second) noexcept {
  const _List_node_base firstEnds = first;
  rhizome::device::adoptRing(first, second, second);
  rhizome::device::adoptRing(second, first, firstEnds);
}

void __detail::_List_node_base::_M_hook(_List_node_base* const next) noexcept {
  rhizome::device::join(next->_M_prev, this);
  rhizome::device::join(this, next);
}

void __detail::_List_node_base::_M_unhook() noexcept { rhizome::device::join(_M_prev, _M_next); }

void __detail::_List_node_base::_M_transfer(_List_node_base* const first, _List_node_base* const end) noexcept {
  if (this == end) return;
  _List_node_base* const last = end->_M_prev;
  rhizome::device::join(first->_M_prev, end);
  rhizome::device::join(_M_prev, first);
  rhizome::device::join(last, this);
}

void __detail::_List_node_base::_M_reverse() noexcept {
  _List_node_base* node = this;
  do {
    std::swap(node->_M_next, node->_M_prev);
    node = node->_M_prev;
  } while (node != this);
}

/// MurmurHash64A, as on the host, which has already put its keys into buckets by it.
size_t _Hash_bytes(const void* data, size_t length, size_t seed) {
  constexpr uint64_t multiplier = 0xc6a4a7935bd1e995;
  constexpr size_t wordSize = sizeof(uint64_t);
  const auto mix = [](uint64_t value) { return value ^ value >> 47; };
  const auto* bytes = static_cast<const unsigned char*>(data);

  uint64_t hash = seed ^ length * multiplier;
  for (; length >= wordSize; length -= wordSize, bytes += wordSize)
    hash = (hash ^ mix(rhizome::device::littleEndian(bytes, wordSize) * multiplier) * multiplier) * multiplier;
  if (length > 0) hash = (hash ^ rhizome::device::littleEndian(bytes, length)) * multiplier;
  return mix(mix(hash) * multiplier);
}

}  // namespace std
