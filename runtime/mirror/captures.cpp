#include "runtime/mirror/captures.hpp"

#include "runtime/mirror/fingerprints.hpp"
#include "runtime/mirror/following.hpp"
#include "runtime/mirror/pool_memory.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// Where no heap blocks are noted, a linked structure looks like a chain of variables.
constexpr int deepestCapture = 8;

/// Adds an object, or the small members of a large one, or of one that holds a pool.
void addCapture(const Region& object, const std::string& name, const PoolMemory& pools, std::vector<Capture>& found) {
  if (object.size() == 0) return;
  if (object.size() <= largestVariable && !pools.isIn(object)) return found.push_back({object, name});
  if (object.count != 1) return;
  for (const Subobject& part : object.plan->parts)
    if (part.kind != Subobject::Kind::Elements)
      addCapture({.address = object.address + part.offset, .plan = part.plan}, joinPaths(name, std::string(part.name)),
                 pools, found);
}

class CaptureFinder {
 public:
  CaptureFinder(MirrorState& state, const detail::MirroredKernel& call, const PlacedGraph& graph)
      : plans_(state.plans()), graph_(graph), layout_(graph.layout), isBatch_(call.form != Form::One) {
    for (const std::uint32_t index : kernelRegions(call.form, layout_.regions())) {
      kernels_.add(layout_.regions()[index].bytes());
      if (!layout_.regions()[index].plan->isFlat()) holders_.push_back({{layout_.regions()[index], ""}, 0, false});
    }
    for (const Region& root : layout_.regions())
      if (root.ownership == Ownership::Variable && root.parent == format::none)
        add(root, plans_.module().catalog().statics[root.from].name, 1);
  }

  std::vector<Capture> run() && {
    // NOLINTNEXTLINE(modernize-loop-convert): a visit adds holders.
    for (std::size_t next = 0; next < holders_.size(); ++next) visit(holders_[next]);
    return std::move(found_);
  }

 private:
  using Form = detail::MirroredKernel::Form;

  struct Holder {
    Capture capture;
    int depth;
    bool isInHeap;
  };

  void visit(const Holder& holder) {
    const Region& object = holder.capture.object;
    Region root = object;
    root.parent = format::none;
    root.ownership = Ownership::View;
    root.isIncludedByPointer = false;
    for (const Value& link : linksOf(object)) {
      const Rule* const rule = link.plan->rule;
      if (rule && rule->shape() == Rule::Shape::Holder)
        visitTarget(holder, link,
                    joinPaths(holder.capture.name, Paths(plans_, Memory(), {&root, 1}).to(0, link.bytes.start).text()));
      if (!rule || !(isChoice(*rule) || link.plan->type->hasTrivialDestructor)) continue;
      for (const Region& target : targetsOf(Memory(), link.region())) {
        if (!target.isBorrowed()) continue;
        const std::string path = Paths(plans_, Memory(), {&root, 1}).to(0, link.bytes.start).text();
        const bool isPointer = rule->shape() == Rule::Shape::Pointer;
        reach(holder, target, (isPointer ? "*" : "") + joinPaths(holder.capture.name, path),
              rule->shape() == Rule::Shape::Reference);
      }
    }
  }

  /// The target of a `std::function` or `std::any` is part of its variable, wherever it lies.
  void visitTarget(const Holder& holder, const Value& link, const std::string& name) {
    for (const Region& inside : targetsOf(Memory(), *link.plan->rule, link.bytes.start)) {
      if (inside.isBookkeeping || inside.plan->isFlat()) continue;
      if (inside.plan->typeId != format::none) {
        holders_.push_back({{inside, name}, holder.depth, holder.isInHeap});
        continue;
      }
      for (const Region& block : targetsOf(Memory(), inside))
        reach(holder, {.address = block.address, .plan = block.plan, .ownership = Ownership::Pointee}, name,
              /*isReference=*/true);
    }
  }

  static bool isChoice(const Rule& rule) {
    return rule.shape() == Rule::Shape::Optional || rule.shape() == Rule::Shape::Variant;
  }

  /// Only what the graph has is known to be alive.
  void reach(const Holder& holder, const Region& target, const std::string& name, bool isReference) {
    const std::uint32_t index = layout_.find(target.address);
    if (index == format::none || !graph_.homes[index] || graph_.homes[index]->ownership == Ownership::Constant) return;
    const Segment& segment = layout_.segments()[index];
    const std::optional<HeapBlock> block = heapBlockAt(segment.address);
    if (!block && !isBlock(segment.ownership) && segment.size <= largestVariable) {
      for (const std::uint32_t region : layout_.regionsOf(index))
        if (layout_.isOutermost(region)) add(layout_.regions()[region], name, holder.depth + 1);
      return;
    }
    // Pointers between heap blocks make up data structures, and a pointer that is indexed leads to elements.
    const bool isElement = target.isIndexed && (target.plan->isFlat() || !block || block->size != target.size());
    const bool isVariable = isReference || (!isElement && !(block && holder.isInHeap));
    if (target.ownership == Ownership::View || target.plan->size == 0 || !isVariable || (block && isBatch_)) return;
    if (!segment.bytes().contains(target.bytes())) return;
    add(target.plan->type->hasVtablePointer ? completeObject(plans_, Memory(), target) : target, name,
        holder.depth + 1);
  }

  /// Its type does not show their pointers.
  [[nodiscard]] bool hasObjectsInBytes(const Region& object) const {
    const auto isInBytes = [&](AddressRange others) {
      return others.meets(object.bytes()) && linksOf(object, others).empty();
    };
    const std::uint32_t index = layout_.find(object.address);
    return std::ranges::any_of(
               graph_.homes[index]->spareElements,
               [&](const SpareElements& spare) {
                 return isInBytes(AddressRange::of(spare.address, spare.count * plans_.of(spare.type).size));
               }) ||
           std::ranges::any_of(layout_.regionsOf(index), [&](std::uint32_t region) {
             const Region& other = layout_.regions()[region];
             return other.isIncludedByPointer && !other.plan->isFlat() && isInBytes(other.bytes());
           });
  }

  void add(const Region& object, const std::string& name, int depth) {
    if (kernels_.meets(object.bytes()) || !added_.emplace(object.bytes(), object.plan).second) return;
    std::vector<Capture> members;
    addCapture(object, name, pools_, members);
    const std::size_t first = found_.size();
    std::ranges::remove_copy_if(members, std::back_inserter(found_),
                                [&](const Capture& member) { return hasObjectsInBytes(member.object); });
    if (depth == deepestCapture) return;
    for (const Capture& capture : std::span(found_).subspan(first))
      if (!capture.object.plan->isFlat()) holders_.push_back({capture, depth, heapBlockAt(object.address).has_value()});
  }

  const Plans& plans_;
  const PlacedGraph& graph_;
  const Layout& layout_;
  bool isBatch_;
  PoolMemory pools_{plans_, layout_.regions()};
  AddressRanges kernels_;
  std::set<std::pair<AddressRange, const Plan*>> added_;
  std::deque<Holder> holders_;
  std::vector<Capture> found_;
};

/// Whether a launch that writes pointers could leave one to a variable in what is held.
bool mayKeepAddresses(const format::Catalog& catalog, const Layout& layout, const std::vector<bool>& isParameter) {
  std::set<format::TypeId> types;
  for (std::size_t index = 0; index < layout.regions().size(); ++index)
    if (!isParameter[layout.segmentOf(index)] && !layout.regions()[index].plan->isFlat())
      types.insert(layout.regions()[index].plan->typeId);
  return std::ranges::any_of(types, [&](format::TypeId type) { return mayBorrow(catalog, type); });
}

bool hasArray(const Plan& plan) {
  return std::ranges::any_of(
      plan.parts, [](const Subobject& part) { return part.kind == Subobject::Kind::Elements || hasArray(*part.plan); });
}

/// Whether kernels may leave pointers in its arrays of numbers. Only a pull looks for those.
bool mayBeStorage(MirrorState& state, const Region& object) {
  const AddressRange device = object.bytes().movedBy(state.residents.holding(object.bytes())->shift());
  return state.residents.storage.meets(device) && (object.count > 1 || hasArray(*object.plan));
}

/// By segment: the kernel object, and the variables that need not be held.
std::vector<bool> parameterSegments(MirrorState& state, std::span<const Capture> found, const PlacedGraph& graph,
                                    const ReachableGraph::Accesses& accesses, bool isClosure) {
  const format::Catalog& catalog = state.view.module().catalog();
  const Layout& layout = graph.layout;
  const auto owns = [&](std::uint32_t region) {
    const format::TypeId type = layout.regions()[region].plan->typeId;
    return type != format::none && ownsMemory(catalog, type);
  };
  std::vector<bool> isParameter(layout.segments().size());
  for (const Capture& capture : found) {
    const std::uint32_t index = layout.find(capture.object.address);
    const Resident& home = *graph.homes[index];
    isParameter[index] = graph.isNew[index] && home.spareElements.empty() && !mayBeStorage(state, capture.object) &&
                         home.size <= largestVariable && home.onHost() == layout.segments()[index].bytes() &&
                         !home.isStatic() && !home.isBlock() && std::ranges::none_of(layout.regionsOf(index), owns) &&
                         (isClosure || !accesses.writes.meets(home.onDevice()));
  }
  for (std::size_t index = 0; index < layout.regions().size(); ++index)
    if (layout.regions()[index].isPacked) isParameter[layout.segmentOf(index)] = false;
  isParameter[layout.segmentOf(0)] = true;
  for (bool isSettled = std::ranges::count(isParameter, true) == 1; !std::exchange(isSettled, true);) {
    layout.forEachPointer([&](const Pointer& pointer) {
      if (pointer.target == format::none || isParameter[pointer.segment] || !isParameter[pointer.target]) return;
      isParameter[pointer.target] = false;
      isSettled = false;
    });
  }
  if (accesses.writesPointers && mayKeepAddresses(catalog, layout, isParameter))
    isParameter.assign(isParameter.size(), false);
  return isParameter;
}

}  // namespace

std::vector<Capture> findCaptures(MirrorState& state, const detail::MirroredKernel& call, const PlacedGraph& graph) {
  return CaptureFinder(state, call, graph).run();
}

std::vector<Capture> capturesInside(const Region& kernel) {
  std::vector<Capture> found;
  addCapture(kernel, "", {}, found);
  return found;
}

Captures::Captures(MirrorState& state, const detail::MirroredKernel& call, std::vector<Capture> found,
                   const PlacedGraph& graph, const ReachableGraph::Accesses& accesses, bool isKernelHeld)
    : state_(state), isClosure_(call.isClosure), found_(std::move(found)) {
  const Layout& layout = graph.layout;
  const bool mayBeParameters = !isKernelHeld && call.form == detail::MirroredKernel::Form::One && !found_.empty();
  const std::vector<bool> isParameter = mayBeParameters ? parameterSegments(state, found_, graph, accesses, isClosure_)
                                                        : std::vector<bool>(layout.segments().size());
  for (const auto& [object, name] : found_) {
    const std::uint32_t index = layout.find(object.address);
    Resident& home = *graph.homes[index];
    if (!home.isHeld()) continue;
    if (isParameter[index]) {
      entries_.push_back({home.onHost(), home.onDevice(), ParameterBlock(state, graph, index)});
      state.residents.setStatus(home, Resident::Status::Parameters);
      continue;
    }
    startFollowing(state, object, name, /*isJustSent=*/true);
    entries_.push_back({object.bytes(), object.bytes().movedBy(home.shift()), std::nullopt});
    entries_.back().mayBeStorage = mayBeStorage(state, object);
    held_.add(entries_.back().device);
  }
}

Captures::~Captures() {
  for (const Entry& entry : entries_)
    if (entry.block) state_.discard(entry.block->resident());
}

bool Captures::follow() {
  for (Entry& entry : entries_) {
    if (entry.block) {
      if (!entry.block->fits(entry.host.start) || !state_.residents.overlapping(entry.host).empty()) return false;
      entry.block->refresh(entry.host.start);
      continue;
    }
    const Variable* const variable = state_.residents.variables.holding(entry.host);
    if (!variable) return false;
    if (!hasHostChanged(state_.residents, *variable, entry.host)) continue;
    if (followHost(state_, entry.host) == HostChange::Shape) return false;
  }
  return true;
}

void Captures::watch(const AddressRanges& writes, AddressRanges& wanted) {
  for (Entry& entry : entries_) {
    entry.mayBeWritten = (isClosure_ || entry.block) && !entry.mayBeStorage && writes.meets(entry.device);
    if (entry.mayBeWritten) wanted.add(entry.device);
  }
}

void Captures::finish(bool hasKernelChanged) {
  const auto mustBeHeld = [&](const Entry& entry) {
    return entry.mayBeWritten && entry.block &&
           (isClosure_ ? entry.block->hasChangedShape() : entry.block->hasChanged());
  };
  if (hasKernelChanged || std::ranges::any_of(entries_, mustBeHeld)) holdAll();
  if (!isClosure_) return;
  for (Entry& entry : entries_) {
    if (entry.mayBeWritten && entry.block) entry.block->returnNumbers();
    if (entry.mayBeWritten && !entry.block) returnToHost(state_, entry.host);
  }
}

/// They may now point to one another in any way.
void Captures::holdAll() {
  for (Entry& entry : entries_)
    if (entry.block) holdParameters(state_, std::exchange(entry.block, std::nullopt)->resident());
  for (const auto& [object, name] : found_) startFollowing(state_, object, name, /*isJustSent=*/true);
  ++state_.residents.generation;
}

}  // namespace rhizome::runtime::mirror
