#include "runtime/image/read/loaded_graph.hpp"

namespace rhizome::runtime::image {

LoadedGraph::~LoadedGraph() {
  if (root) tearDown(module_->valuePlans().ownedOnly(), Memory(), contents, this);
}

void LoadedGraph::noteLoaded(Address object, format::TypeId type) {
  loaded_.insert(object, type);
  if (const std::optional<HeapBlock> block = heapBlockAt(object)) watch(block->start);
}

void LoadedGraph::watch(Address block) {
  if (markHeapBlock(block)) isWatching_ = watched_.insert(block, 0) || isWatching_;
}

void LoadedGraph::startWatching() {
  if (isWatching_) marks_.emplace([this](Address block, BlockWatch& /*watch*/) { return watched_.contains(block, 0); });
}

/// A new object may have the address of an old one, but then its block is new too.
bool LoadedGraph::isAdded(Address object, format::TypeId type) const {
  if (!loaded_.contains(object, type)) return true;
  const std::optional<HeapBlock> block = marks_ ? heapBlockAt(object) : std::nullopt;
  return block && (!watched_.contains(block->start, 0) || isFreed(block->start));
}

bool LoadedGraph::isFreed(Address block) const { return marks_ && marks_->isAnyFreed() && marks_->endedWatchOf(block); }

}  // namespace rhizome::runtime::image
