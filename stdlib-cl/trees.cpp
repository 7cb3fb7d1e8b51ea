// Keeping the red-black trees of std::map and std::set balanced. Each step is written once, for a side and its
// opposite.
#include <map>
#include <utility>

namespace rhizome::device {
namespace {

using Node = std::_Rb_tree_node_base;
using std::_S_black;
using std::_S_red;

Node*& child(Node* node, bool left) { return left ? node->_M_left : node->_M_right; }
bool isRed(const Node* node) { return node && node->_M_color == _S_red; }

Node* outermost(Node* node, bool left) {
  while (child(node, left)) node = child(node, left);
  return node;
}

/// Puts `replacement`, which may be null, in the place of `node` under its parent. The root is the header's parent.
void replace(Node* node, Node* replacement, Node& header) {
  Node* parent = node->_M_parent;
  (parent == &header ? header._M_parent : child(parent, parent->_M_left == node)) = replacement;
  if (replacement) replacement->_M_parent = parent;
}

void attach(Node* parent, bool left, Node* node) {
  child(parent, left) = node;
  if (node) node->_M_parent = parent;
}

/// Moves `node` down to one side, and its child from the other side up.
void rotate(Node* node, bool left, Node& header) {
  Node* risen = child(node, !left);
  attach(node, !left, child(risen, left));
  replace(node, risen, header);
  attach(risen, left, node);
}

void separateReds(Node* node, Node& header) {
  while (node != header._M_parent && isRed(node->_M_parent)) {
    Node* parent = node->_M_parent;
    Node* grandparent = parent->_M_parent;
    const bool left = grandparent->_M_left == parent;
    grandparent->_M_color = _S_red;
    if (Node* uncle = child(grandparent, !left); isRed(uncle)) {
      parent->_M_color = uncle->_M_color = _S_black;
      node = grandparent;
      continue;
    }
    if (node == child(parent, !left)) {
      rotate(parent, left, header);
      parent = node;
    }
    parent->_M_color = _S_black;
    rotate(grandparent, !left, header);
    break;
  }
  header._M_parent->_M_color = _S_black;
}

/// The paths through `node`, a child of `parent` that may be null, lack one black node.
void restoreBlack(Node* node, Node* parent, Node& header) {
  for (; parent != &header && !isRed(node); node = parent, parent = parent->_M_parent) {
    const bool left = parent->_M_left == node;
    if (isRed(child(parent, !left))) {
      std::swap(child(parent, !left)->_M_color, parent->_M_color);
      rotate(parent, left, header);
    }
    Node* sibling = child(parent, !left);
    if (!isRed(child(sibling, !left))) {
      sibling->_M_color = _S_red;
      if (!isRed(child(sibling, left))) continue;
      rotate(sibling, !left, header);
      sibling = sibling->_M_parent;
    }
    sibling->_M_color = parent->_M_color;
    parent->_M_color = child(sibling, !left)->_M_color = _S_black;
    rotate(parent, left, header);
    return;
  }
  if (node) node->_M_color = _S_black;
}

void insertNode(Node* node, Node* parent, bool left, Node& header) {
  *node = {_S_red, parent, nullptr, nullptr};
  if (parent == &header) {
    header._M_parent = header._M_left = header._M_right = node;
  } else {
    child(parent, left) = node;
    if (child(&header, left) == parent) child(&header, left) = node;
  }
  separateReds(node, header);
}

void eraseNode(Node* node, Node& header) {
  for (const bool left : {true, false})
    if (child(&header, left) == node)
      child(&header, left) = child(node, !left) ? outermost(child(node, !left), left) : node->_M_parent;

  // A node with two children cannot just be cut out. Its successor can, and then takes its place.
  Node* cut = node->_M_left && node->_M_right ? outermost(node->_M_right, true) : node;
  Node* orphan = cut->_M_left ? cut->_M_left : cut->_M_right;
  Node* orphansParent = cut->_M_parent == node ? cut : cut->_M_parent;
  const bool losesBlack = !isRed(cut);
  replace(cut, orphan, header);
  if (cut != node) {
    replace(node, cut, header);
    attach(cut, true, node->_M_left);
    attach(cut, false, node->_M_right);
    cut->_M_color = node->_M_color;
  }
  if (losesBlack) restoreBlack(orphan, orphansParent, header);
}

}  // namespace
}  // namespace rhizome::device

namespace std {

[[gnu::noinline]] void _Rb_tree_insert_and_rebalance(const bool left, _Rb_tree_node_base* node,
                                                     _Rb_tree_node_base* parent, _Rb_tree_node_base& header) noexcept {
  rhizome::device::insertNode(node, parent, left, header);
}

[[gnu::noinline]] _Rb_tree_node_base* _Rb_tree_rebalance_for_erase(_Rb_tree_node_base* const node,
                                                                   _Rb_tree_node_base& header) noexcept {
  rhizome::device::eraseNode(node, header);
  return node;
}

}  // namespace std
