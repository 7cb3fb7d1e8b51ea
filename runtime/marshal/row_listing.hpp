// Lists the rows beneath the holders at which a traversal stopped, on all cores.
//
// First come the blocks that the holders own, which need no visited set. A long array is cut into slices, a container
// of nodes at a sample of its nodes, and a tree into the subtrees that a thread leaves over. Raw pointers, views and
// shared pointers wait until those are in an index. They then lead to a known row, to the rest of the graph, or to a
// new row, which the first thread to meet it claims. What the listing cannot be sure of is left to the traversal.
#pragma once

#include <deque>
#include <list>

#include "runtime/marshal/packed_rows.hpp"
#include "runtime/traverse/layout.hpp"

namespace rhizome::runtime {

/// The rows of each of `holders`, laid out. `rest` is the layout of the traversal that found them. Throws
/// `PackingRefused` if an object is invalid, if rows overlap one another or `rest`, or if they have a pointer that is
/// indexed or leads to a part of a row that is not known to be there.
std::vector<PackedRows> listRows(const Plans& plans, const Layout& rest, std::span<const Region> holders,
                                 bool hasHeaders);

/// The listing of one holder. After the owned rows it goes on in generations, each of which follows the targets that
/// were waiting. Only the rows of earlier generations are complete, so only those can be searched for a part.
class RowListing {
 public:
  RowListing(const Plans& plans, const Layout& rest, const Region& holder, const std::deque<RowListing>& all)
      : packed(plans, holder), plans_(plans), rest_(rest), all_(all), list_(*packed.list_) {}

  void listOwned();
  [[nodiscard]] bool hasWaitingTargets() const {
    return std::ranges::any_of(tasks_, [](const Task& task) { return !task.waiting.empty(); });
  }
  void index() { list_.index(); }
  void listBorrowed();
  void finish(bool hasHeaders);
  /// Throws `CopyError` if the rest of the graph overlaps the rows, or points into them.
  void requireApart(std::span<const AddressRange> strays) const;

  PackedRows packed;

 private:
  class Walker;

  /// What a raw pointer, a view or a shared pointer leads to. There may be several for each row, so it is small.
  struct Target {
    Address address;
    std::uint32_t count;
    std::uint32_t planId : 24;
    Ownership ownership : 4;
    bool isConst : 1;
  };

  /// What one thread has yet to list, and what it has listed. The next to visit is last in each stack.
  struct Task {
    std::vector<Region> owned;
    std::vector<Target> borrowed;
    std::vector<Target> waiting;  ///< For the next generation, in order.
    RowBatch* rows = nullptr;
    PackedRows::Facts facts;

    [[nodiscard]] bool isDone() const { return owned.empty() && borrowed.empty(); }
  };

  template <class Walk>
  void work(Task& task, Walk walk);
  void listSlices();
  void listNodes(const NodeChain& chain);
  void finishTasks();
  void handOn(std::list<Task>::iterator task);
  [[nodiscard]] bool isInRow(const Region& target, RowList::Entry entry) const;
  [[nodiscard]] bool followsArrayRow(const Region& target) const;

  const Plans& plans_;
  const Layout& rest_;
  const std::deque<RowListing>& all_;
  RowList& list_;
  std::list<Task> tasks_;             ///< In the order of their rows on the device.
  bool isClaiming_ = false;           ///< The owned rows have been listed.
  bool takesFlatTargets_ = false;     ///< They may be parts of any row, so they come last.
  std::uint32_t earlierBatches_ = 0;  ///< How many the earlier generations have.
};

}  // namespace rhizome::runtime
