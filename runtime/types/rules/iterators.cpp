// Rules for the iterators of node containers, and for the nodes that only iterators lead to.
#include <map>

#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {
namespace {

Region positionAmong(const Plan& nodes) { return {.plan = &nodes, .ownership = Ownership::Interior, .isNode = true}; }

/// After the last node come the header and the first node.
void reachNextInTree(const Memory& memory, Address node, const Region& position, Tracer& tracer) {
  using Links = std::_Rb_tree_node_base;
  const auto linksAt = [&](const Links* address) { return memory.read<Links>(addressOf(address)); };
  const auto* current = reinterpret_cast<const Links*>(hostBytes(node));
  const Links* next = linksAt(current)._M_right;
  if (next) {
    while (const Links* const left = linksAt(next)._M_left) next = left;
    return tracer.reach(placedAt(addressOf(next), position));
  }
  const auto isHeader = [&](const Links* one) {
    return linksAt(one)._M_color == std::_S_red && linksAt(linksAt(one)._M_parent)._M_parent == one;
  };
  for (next = linksAt(current)._M_parent; !isHeader(next) && linksAt(next)._M_right == current;
       next = linksAt(next)._M_parent)
    current = next;
  tracer.reach(placedAt(addressOf(next), position));
  if (isHeader(next)) tracer.reach(placedAt(addressOf(linksAt(next)._M_left), position));
}

}  // namespace

format::TypeId nodeTypeOf(const format::Type& iterator, const format::Type& pointer) {
  // Where the member points to a base of the node, the front end adds the node to the template arguments.
  const format::TypeId added = iterator.arguments.back().type;
  return iterator.arguments.size() > 1 && added != format::none ? added : pointer.element;
}

void describeNodePosition(PlanBuilder& builder, format::TypeId node) {
  builder.addPointer(builder.self());
  if (builder.plans().isOwnedOnly()) return;
  const Region position = positionAmong(builder.planOf(node));
  builder.setRule({.shape = Shape::Pointer}, [position](const Memory& memory, Address at, Tracer& tracer) {
    if (const Address target = memory.read(at)) tracer.reach(placedAt(target, position));
  });
}

/// Its links are positions too, so that it leads to the others as its container would.
void describeLoneNode(PlanBuilder& builder) {
  const Member self = builder.self();
  const Member links(builder.types(), builder.type().fields.at(0).type);
  addLinks(builder, links);
  std::vector<Offset> pointers;
  for (const format::Field& link : links.type().fields)
    if (builder.types()[link.type].kind == format::Kind::Pointer) pointers.push_back(link.offset);
  const Region position = positionAmong(builder.planOf(self.typeId()));
  // An image gives a tree another shape, which must not show as a difference.
  const bool isInOrder = builder.plans().isWhole() && builder.type().libraryName == "std::_Rb_tree_node";
  if (!builder.plans().isOwnedOnly()) {
    builder.setRule({.shape = Shape::Reference}, [=](const Memory& memory, Address at, Tracer& tracer) {
      if (isInOrder) return reachNextInTree(memory, at, position, tracer);
      for (const Offset link : pointers)
        if (const Address target = memory.read(at + link)) tracer.reach(placedAt(target, position));
    });
  }
  builder.addPart({.offset = self["_M_storage"].offset(), .plan = &builder.innerPlanOf(self.argument(0).type)});
  const bool cachesHash = builder.type().arguments.size() > 1 && self.argument(1).value != 0;
  if (cachesHash) builder.addSelector(self["_M_hash_code"]);
}

/// The header of a container that is not in the graph, to which its `end()` leads.
void describeLinks(PlanBuilder& builder) { addLinks(builder, builder.self()); }

}  // namespace rhizome::runtime
