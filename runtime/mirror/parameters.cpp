#include "runtime/mirror/parameters.hpp"

#include <utility>

#include "rhizome/errors.hpp"
#include "runtime/mirror/algorithm_ranges.hpp"

namespace rhizome::runtime::mirror {
namespace {

using Form = detail::MirroredKernel::Form;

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

void holdParameters(MirrorState& state, Resident& object) {
  state.residents.setStatus(object, Resident::Status::Held);
  object.isFreedOnHost = nullptr;  // That was of an earlier object.
  watchForFree(state.residents, object);
  if (state.record) state.record->note(object.onHost());
}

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
    if (call.isTemporary && (!call.isClosure || call.form != Form::One))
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
  if (call.form == Form::List) return list_.assign(call.list.begin(), call.list.end());

  offset_ = addressOf(call.kernel.object) - residents_[0]->host;
  kernel_.emplace(state_, graph, layout.segmentOf(0));
}

bool Parameters::fit(const detail::MirroredKernel& call) const {
  const bool hasSameShape =
      kernel_ ? kernel_->fits(addressOf(call.kernel.object) - offset_) : std::ranges::equal(call.list, list_);
  return hasSameShape && std::ranges::none_of(borrowedBlocks_, [&](const Resident* block) {
           return state_.isFreed(*block) || (call.isAlgorithm && hasReshapedOwner(state_, *block));
         });
}

void Parameters::refresh(const detail::MirroredKernel& call) {
  if (call.form == Form::One) hasNewNumbers_ |= kernel_->refresh(addressOf(call.kernel.object) - offset_);
}

void Parameters::sendNumbersIf(bool areRead) {
  if (!hasNewNumbers_) return;
  const AddressRange bytes = kernel_->resident().onDevice();
  areRead ? state_.buffer.resend(bytes) : state_.buffer.withhold(bytes);
  hasNewNumbers_ = !areRead;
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

bool Parameters::holdIfChanged() {
  if (watched_.empty()) return false;
  const std::span kernels = std::span(residents_).subspan(firstOfUser_);
  const std::byte* before = watched_.data();
  const auto isUnchanged = [&](const Resident* kernel) {
    return std::memcmp(std::exchange(before, before + kernel->size), state_.buffer.read(kernel->onDevice()),
                       kernel->size) == 0;
  };
  if (std::ranges::all_of(kernels, isUnchanged)) return false;
  for (Resident* kernel : kernels) holdParameters(state_, *kernel);
  residents_.resize(firstOfUser_);
  ++state_.residents.generation;
  return true;
}

}  // namespace rhizome::runtime::mirror
