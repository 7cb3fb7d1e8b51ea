// Finds a dereferenced `end()` of a tree or a list. That points to the container's own header, so the access would land
// in a valid block. These reads are not the program's, so they are not checked for races.
#include <list>
#include <map>

#include "stdlib-cl/sanitizer/shadow.hpp"

namespace rhizome::device::sanitizer {

void checkTreeNode(const std::_Rb_tree_node_base* node, std::uint32_t position) SANITIZER_ENTRY(checkTreeNode);
void checkListNode(const std::__detail::_List_node_base* node, std::uint32_t position) SANITIZER_ENTRY(checkListNode);

namespace {

template <class Links>
bool isAlive(const Links* node) {
  const auto address = reinterpret_cast<Address>(node);
  return address % alignof(Links) == 0 && blockAt(address).holds(address, sizeof(Links));
}

/// The size of the allocation that starts at `node`; 0 if none does.
std::uint64_t allocationAt(const void* node) {
  const Block block = blockAt(reinterpret_cast<Address>(node));
  if (block.start != reinterpret_cast<Address>(node) || block.entry.kind() == MapEntry::Kind::Local) return 0;
  const bool isKnown = block.entry.kind() < MapEntry::Kind::SharedBlock;
  return !isKnown || blockTable()[block.entry.value()].isOwned != 0 ? block.size : 0;
}

[[noreturn]] void failAtEnd(std::uint32_t position) {
  blame(position);
  rhizomeFault("the end() of a map, set or list was dereferenced");
}

}  // namespace

/// The header is red, and the parent of its own parent, which is the root. It never starts an allocation.
void checkTreeNode(const std::_Rb_tree_node_base* node, std::uint32_t position) noexcept {
  if (!isAlive(node) || allocationAt(node) != 0 || node->_M_color != std::_S_red) return;
  if (!node->_M_parent || (isAlive(node->_M_parent) && node->_M_parent->_M_parent == node)) failAtEnd(position);
}

/// The header is alone, or differs from its neighbours in that they are allocations of one size.
void checkListNode(const std::__detail::_List_node_base* node, std::uint32_t position) noexcept {
  if (!isAlive(node)) return;
  const std::uint64_t next = allocationAt(node->_M_next);
  if (node->_M_next == node || (next != 0 && next == allocationAt(node->_M_prev) && next != allocationAt(node)))
    failAtEnd(position);
}

}  // namespace rhizome::device::sanitizer
