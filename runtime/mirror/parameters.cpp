#include "runtime/mirror/parameters.hpp"

#include <utility>

#include "rhizome/errors.hpp"

namespace rhizome::runtime::mirror {
namespace {

using Form = detail::MirroredKernel::Form;

/// The regions of the user's kernel objects.
std::vector<std::uint32_t> kernelRegions(Form form, std::span<const Region> regions) {
  std::vector<std::uint32_t> found{0};
  for (int depth = form == Form::One ? 0 : form == Form::Elements ? 1 : 2; depth > 0 && !found.empty(); --depth) {
    const std::uint32_t parent = found[0];
    found.clear();
    for (std::uint32_t index = 0; index < regions.size(); ++index)
      if (regions[index].parent == parent) found.push_back(index);
  }
  return found;
}

/// Whether anything but the launch's own records points into one of the segments.
bool isPointedTo(const Layout& layout, const std::vector<bool>& isKernel, const std::vector<bool>& isRecord) {
  bool isFound = false;
  layout.forEachPointer([&](const Pointer& pointer) {
    isFound = isFound || (pointer.target != format::none && isKernel[pointer.target] && !isRecord[pointer.segment] &&
                          pointer.value != layout.segments()[pointer.target].end());
  });
  return isFound;
}

}  // namespace

Parameters::Parameters(MirrorState& state, const detail::MirroredKernel& call, const PlacedGraph& graph,
                       const AddressRanges& writes)
    : state_(state) {
  const Layout& layout = graph.layout;
  std::vector<bool> isRecord(layout.segments().size());
  std::vector<bool> isKernel(layout.segments().size());
  const auto take = [&](std::uint32_t region, std::vector<bool>& marks) {
    const std::uint32_t segment = layout.segmentOf(region);
    if (!marks[segment]) residents_.push_back(graph.homes[segment]);
    marks[segment] = true;
  };
  if (call.form != Form::One) take(0, isRecord);
  if (call.form == Form::List) take(kernelRegions(Form::Elements, layout.regions()).at(0), isRecord);
  firstOfUser_ = residents_.size();

  bool areParameters = true;
  for (const std::uint32_t index : kernelRegions(call.form, layout.regions())) {
    const Region& region = layout.regions()[index];
    const Resident& home = *graph.homes[layout.segmentOf(index)];
    areParameters = areParameters && graph.isNew[layout.segmentOf(index)] && home.size == region.size() &&
                    !home.isStatic() && !home.isBlock() &&
                    !ownsMemory(state.view.module().catalog(), region.plan->typeId) &&
                    (call.isTemporary || !writes.meets(home.onDevice()));
    take(index, isKernel);
  }
  if (!areParameters || isPointedTo(layout, isKernel, isRecord)) {
    if (call.isTemporary)
      throw Error(
          "a mirror must hold a kernel object that owns memory or that something points to, so it cannot be a "
          "temporary; give it a name, or let it refer to its data by a reference or a span");
    residents_.resize(firstOfUser_);
  }
  for (Resident* resident : residents_) state.residents.setStatus(*resident, Resident::Status::Parameters);
  areReusable_ = call.form == Form::One || residents_.size() == firstOfUser_;
  if (!empty() && areReusable_) noteShape(call, graph);
}

Parameters::~Parameters() {
  for (Resident* resident : residents_) state_.discard(*resident);
}

void Parameters::noteShape(const detail::MirroredKernel& call, const PlacedGraph& graph) {
  const Layout& layout = graph.layout;
  layout.forEachPointer([&](const Pointer& pointer) {
    const Resident* const target = pointer.target == format::none ? nullptr : graph.homes[pointer.target];
    if (target && target->isBlock() && !graph.homes[pointer.segment]->isHeld()) borrowedBlocks_.push_back(target);
  });
  if (call.form == Form::List) return first_.assign(call.list.begin(), call.list.end());

  const Resident& kernel = *residents_[0];
  offset_ = addressOf(call.kernel.object) - kernel.host;
  first_.assign(hostBytes(kernel.host), hostBytes(kernel.host + kernel.size));
  const std::byte* const image = state_.buffer.read(kernel.onDevice());
  image_.assign(image, image + kernel.size);
  // Only if the dynamic class is the same may the rest be read.
  if (layout.regions()[0].plan->type->hasVtablePointer) shape_.push_back(AddressRange::of(offset_, sizeof(Address)));
  for (std::size_t index = 0; index < layout.regions().size(); ++index) {
    const Region& region = layout.regions()[index];
    if (layout.segmentOf(index) != layout.segmentOf(0) || region.plan->isFlat()) continue;
    for (Address object = region.address; object < region.end(); object += region.plan->size)
      forEachShapePart(*region.plan, object - kernel.host, [&](AddressRange part) { shape_.push_back(part); });
  }
}

bool Parameters::fit(const detail::MirroredKernel& call) const {
  const std::byte* const object = static_cast<const std::byte*>(call.kernel.object) - offset_;
  const auto isSame = [&](AddressRange part) {
    return std::memcmp(object + part.start, &first_[part.start], part.size()) == 0;
  };
  const bool hasSameShape =
      call.form == Form::List ? std::ranges::equal(call.list, first_) : std::ranges::all_of(shape_, isSame);
  return hasSameShape &&
         std::ranges::none_of(borrowedBlocks_, [&](const Resident* block) { return state_.isFreed(*block); });
}

void Parameters::refresh(const detail::MirroredKernel& call) {
  if (call.form != Form::One) return;
  Resident& kernel = *residents_[0];
  kernel.host = addressOf(call.kernel.object) - offset_;
  watched_.assign(hostBytes(kernel.host), hostBytes(kernel.host + kernel.size));
  for (const AddressRange& part : shape_) std::memcpy(&watched_[part.start], &image_[part.start], part.size());
  if (watched_ == image_ && state_.buffer.knows(kernel.onDevice()) &&
      std::memcmp(state_.buffer.read(kernel.onDevice()), image_.data(), kernel.size) == 0)
    return;
  image_.swap(watched_);
  std::ranges::copy(image_, state_.buffer.edit(kernel.onDevice()));
}

void Parameters::watch(const detail::MirroredKernel& call, const AddressRanges& writes, AddressRanges& wanted) {
  watched_.clear();
  const std::span kernels = std::span(residents_).subspan(firstOfUser_);
  if (call.isTemporary ||
      std::ranges::none_of(kernels, [&](const Resident* one) { return writes.meets(one->onDevice()); }))
    return;
  for (const Resident* kernel : kernels) {
    const std::byte* const bytes = state_.buffer.read(kernel->onDevice());
    watched_.insert(watched_.end(), bytes, bytes + kernel->size);
    wanted.add(kernel->onDevice());
  }
}

void Parameters::holdIfChanged() {
  if (watched_.empty()) return;
  const std::span kernels = std::span(residents_).subspan(firstOfUser_);
  const std::byte* before = watched_.data();
  const auto isUnchanged = [&](const Resident* kernel) {
    return std::memcmp(std::exchange(before, before + kernel->size), state_.buffer.read(kernel->onDevice()),
                       kernel->size) == 0;
  };
  if (std::ranges::all_of(kernels, isUnchanged)) return;
  for (Resident* kernel : kernels) state_.residents.setStatus(*kernel, Resident::Status::Held);
  residents_.resize(firstOfUser_);
  ++state_.residents.generation;
}

}  // namespace rhizome::runtime::mirror
