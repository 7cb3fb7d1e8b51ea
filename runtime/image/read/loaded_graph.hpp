// What a `Graph` holds: its objects, and what tells them from those that the user adds.
#pragma once

#include "rhizome/image.hpp"
#include "runtime/support/heap_blocks.hpp"
#include "runtime/support/page_table.hpp"
#include "runtime/traverse/teardown.hpp"

namespace rhizome::runtime::image {

class LoadedGraph final : public detail::GraphOwner, private Provenance {
 public:
  explicit LoadedGraph(std::shared_ptr<const Module> module) : module_(std::move(module)) {}
  LoadedGraph(const LoadedGraph&) = delete;
  LoadedGraph& operator=(const LoadedGraph&) = delete;
  ~LoadedGraph() override;

  /// Notes an object with a destructor that the reader has made, and so must not run.
  void noteLoaded(Address object, format::TypeId type);
  /// Notes a block that the program may free, as a matrix does when it is resized.
  void watch(Address block);
  /// Call it after the last two.
  void startWatching();

  OwnedObjects contents;

 private:
  [[nodiscard]] bool isAdded(Address object, format::TypeId type) const override;
  [[nodiscard]] bool isFreed(Address block) const override;

  std::shared_ptr<const Module> module_;
  AddressSet loaded_;
  AddressSet watched_;
  bool isWatching_ = false;
  std::optional<MarkedBlocks> marks_;
};

}  // namespace rhizome::runtime::image
