// Following links waits for memory at every step. So a large container is cut into pieces, and each thread steps
// through several pieces in turn.
#include "runtime/image/write/node_listing.hpp"

#include <unordered_map>

#include "runtime/image/write/part.hpp"
#include "runtime/support/parallel.hpp"

namespace rhizome::runtime::image {
namespace {

constexpr std::uint64_t fewestNodesToShare = 1 << 15;
constexpr std::uint64_t pieceCount = 512;
constexpr std::uint64_t piecesAtOnce = 8;

using Addresses = decltype(Nodes::addresses);

/// Calls `step(index of a piece)` until it has returned false for each. A step should prefetch what the next needs.
template <class Step>
void stepThroughPieces(std::uint64_t count, const Step& step) {
  inParallelRuns(count, piecesAtOnce, [&](std::uint64_t first, std::uint64_t end) {
    for (bool isAnyLeft = true; std::exchange(isAnyLeft, false);)
      for (std::uint64_t piece = first; piece < end; ++piece) isAnyLeft = step(piece) || isAnyLeft;
  });
}

/// An in-order walk of a subtree, after which comes one node from above it.
struct alignas(64) TreePiece {
  const TreeNode* next = nullptr;
  std::vector<const TreeNode*> above = {};
  std::vector<Address> nodes = {};
  const TreeNode* follower = nullptr;

  bool step() {
    if (next) {
      above.push_back(next);
      next = next->_M_left;
    }
    while (!next && !above.empty()) {
      nodes.push_back(addressOf(above.back()));
      next = above.back()->_M_right;
      above.pop_back();
    }
    __builtin_prefetch(next);
    return next != nullptr;
  }
};

void cutTree(const TreeNode* root, std::uint64_t wanted, std::vector<TreePiece>& pieces) {
  if (!root || wanted == 1) return pieces.push_back({root});
  cutTree(root->_M_left, wanted / 2, pieces);
  pieces.back().follower = root;
  cutTree(root->_M_right, wanted / 2, pieces);
}

void listSubtree(const TreeNode* node, Addresses& nodes) {
  for (; node; node = node->_M_right) {
    listSubtree(node->_M_left, nodes);
    nodes.push_back(addressOf(node));
  }
}

void listTree(const TreeState& tree, Addresses& nodes) {
  if (tree._M_node_count < fewestNodesToShare) return listSubtree(tree._M_header._M_parent, nodes);
  std::vector<TreePiece> pieces;
  cutTree(tree._M_header._M_parent, pieceCount, pieces);
  stepThroughPieces(pieces.size(), [&](std::uint64_t piece) { return pieces[piece].step(); });
  for (const TreePiece& piece : pieces) {
    nodes.insert(nodes.end(), piece.nodes.begin(), piece.nodes.end());
    if (piece.follower) nodes.push_back(addressOf(piece.follower));
  }
}

void listChain(Address node, Address end, Addresses& nodes) {
  for (; node != 0 && node != end; node = load(hostBytes(node))) nodes.push_back(node);
}

/// Each piece starts at the first node of some bucket, and ends where another starts.
void listLargeTable(const Codec& container, Address at, Addresses& nodes) {
  struct alignas(64) Piece {
    Address next = 0;
    std::vector<Address> nodes = {};
  };
  const Address first = stateAt<HashState>(at + container.stateAt).first;
  std::vector<Address> starts = container.plan->rule->chain()->sample(at + container.planAt, pieceCount);
  starts.push_back(first);
  AddressSet isStart;
  std::unordered_map<Address, std::size_t> pieceAt;
  std::vector<Piece> pieces;
  for (const Address start : starts)
    if (isStart.insert(start, 0)) {
      pieceAt[start] = pieces.size();
      pieces.push_back({start});
    }
  stepThroughPieces(pieces.size(), [&](std::uint64_t index) {
    Piece& piece = pieces[index];
    if (piece.next == 0 || (!piece.nodes.empty() && isStart.contains(piece.next, 0))) return false;
    piece.next = load(hostBytes(piece.nodes.emplace_back(piece.next)));
    __builtin_prefetch(hostBytes(piece.next));
    return true;
  });
  for (Address start = first; start != 0;) {
    const Piece& piece = pieces[pieceAt.at(start)];
    nodes.insert(nodes.end(), piece.nodes.begin(), piece.nodes.end());
    start = piece.next;
  }
}

void listHashes(const Codec& container, const HashState& table, Nodes& nodes) {
  if (container.stored->hashes == StoredHashes::Codes) {
    for (const Address node : nodes.addresses) nodes.hashes.push_back(load(hostBytes(node + container.nodes.hashAt)));
    return;
  }
  std::unordered_map<Address, std::uint64_t> bucketStartingAt;
  for (std::uint64_t bucket = 0; bucket < table.bucketCount; ++bucket)
    if (const Address before = load(hostBytes(table.buckets + bucket * sizeof(Address))))
      bucketStartingAt[load(hostBytes(before))] = bucket;
  std::uint64_t bucket = 0;
  for (const Address node : nodes.addresses) {
    if (const auto found = bucketStartingAt.find(node); found != bucketStartingAt.end()) bucket = found->second;
    nodes.hashes.push_back(bucket);
  }
}

}  // namespace

void listNodes(const Codec& container, Address at, Nodes& nodes) {
  const Address state = at + container.stateAt;
  if (container.variety == Variety::List || container.variety == Variety::ForwardList)
    return listChain(load(hostBytes(state)), state, nodes.addresses);
  const bool isTree = container.variety == Variety::Tree;
  const std::uint64_t count = isTree ? stateAt<TreeState>(state)._M_node_count : stateAt<HashState>(state).count;
  if (count == 0) return;
  nodes.addresses.reserve(std::min(count, std::uint64_t{1} << 28));
  if (isTree)
    listTree(stateAt<TreeState>(state), nodes.addresses);
  else if (count >= fewestNodesToShare && container.plan->rule->chain())
    listLargeTable(container, at, nodes.addresses);
  else
    listChain(stateAt<HashState>(state).first, 0, nodes.addresses);
  if (nodes.addresses.size() != count)
    throw Unwritable{at, "it has fewer elements than its size says, as after a write through its end()"};
  if (container.stored->hashes != StoredHashes::None) listHashes(container, stateAt<HashState>(state), nodes);
}

}  // namespace rhizome::runtime::image
