// A binary search tree with raw pointers, printed on its side.
#include <iomanip>
#include <iostream>

struct Node {
  int key;
  Node *left = nullptr, *right = nullptr;
};

void insert(Node*& node, int key) {
  if (!node)
    node = new Node{key};
  else
    insert(key < node->key ? node->left : node->right, key);
}

void show(const Node* node, int depth) {
  if (!node) return;
  show(node->right, depth + 1);
  std::cout << std::setw(4 * depth) << "" << node->key << '\n';
  show(node->left, depth + 1);
}

void destroy(Node* node) {
  if (!node) return;
  destroy(node->left);
  destroy(node->right);
  delete node;
}

int main() {
  Node* root = nullptr;
  for (int i = 1; i <= 15; i++) insert(root, i * 37 % 61);
  show(root, 0);
  destroy(root);
  return 0;
}
