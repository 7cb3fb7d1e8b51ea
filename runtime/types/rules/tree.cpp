// The rule for the red-black tree inside `std::map`, `std::set` and their `multi` forms.
#include <bit>

#include "runtime/types/rules/nodes.hpp"

namespace rhizome::runtime {
namespace {

/// The header has the links of a node: its parent is the root, and its left link the first node.
class TreeRule final : public AssociationRule {
 public:
  TreeRule(PlanBuilder& builder, const Member& header)
      : AssociationRule(builder, Shape::Map, Shape::Sequence),
        node_(nodePlan(builder, header.typeId(), builder.self().argument(1).type)),
        header_(header.offset()),
        count_(builder.addSelector(builder.self()["_M_node_count"])),
        colour_(header["_M_color"].offset() - header_),
        parent_(header["_M_parent"].offset() - header_),
        left_(header["_M_left"].offset() - header_),
        right_(header["_M_right"].offset() - header_) {
    addLinks(builder, header);
  }

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    const std::uint64_t count = memory.read(at + count_);
    if (count == 0) return;
    requireMovableKeys();
    Address node = memory.read(at + header_ + left_);
    for (std::uint64_t index = 0; index < count; ++index) {
      if (index > 0) node = successor(memory, node);
      tracer.reach({.address = node, .plan = &node_, .ownership = Ownership::Storage});
    }
  }

  /// The shape of a tree depends on the order of insertion, so the copy is given the most balanced one.
  void normalize(Address at, ImageEditor& image) const override {
    const Contents nodes(*this, Memory(), at);
    const int blackLevels = std::bit_width(nodes.count() + 1) - 1;
    image.set(at + header_ + parent_, link(nodes.regions(), at + header_, blackLevels, image));
  }

 private:
  enum class Colour : std::uint32_t { Red, Black };

  [[nodiscard]] Address successor(const Memory& memory, Address node) const {
    if (Address next = memory.read(node + right_)) {
      while (const Address left = memory.read(next + left_)) next = left;
      return next;
    }
    Address parent = memory.read(node + parent_);
    for (; memory.read(parent + right_) == node; parent = memory.read(parent + parent_)) node = parent;
    return parent;
  }

  /// Makes a subtree of `nodes` and returns its root. Only the last level, if it is incomplete, is red.
  Address link(std::span<const Region> nodes, Address parent, int blackLevels, ImageEditor& image) const {
    if (nodes.empty()) return 0;
    const std::size_t middle = nodes.size() / 2;
    const Address root = nodes[middle].address;
    image.set<Colour>(root + colour_, blackLevels > 0 ? Colour::Black : Colour::Red);
    image.set(root + parent_, parent);
    image.set(root + left_, link(nodes.first(middle), root, blackLevels - 1, image));
    image.set(root + right_, link(nodes.subspan(middle + 1), root, blackLevels - 1, image));
    return root;
  }

  const Plan& node_;
  std::uint64_t header_;
  std::uint64_t count_;
  std::uint64_t colour_;
  std::uint64_t parent_;
  std::uint64_t left_;
  std::uint64_t right_;
};

}  // namespace

void describeTree(PlanBuilder& builder) {
  constexpr std::size_t comparator = 3;
  constexpr std::size_t allocator = 4;
  builder.self().requireStandardAllocator(allocator);
  builder.addFunctor(comparator);
  builder.setRule(std::make_unique<TreeRule>(builder, builder.self()["_M_header"]));
}

}  // namespace rhizome::runtime
