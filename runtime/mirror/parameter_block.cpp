#include "runtime/mirror/parameter_block.hpp"

#include "runtime/support/byte_diff.hpp"

namespace rhizome::runtime::mirror {
namespace {

bool agreeIn(std::span<const AddressRange> parts, const std::byte* first, const std::byte* second) {
  return std::ranges::all_of(
      parts, [&](AddressRange part) { return std::memcmp(first + part.start, second + part.start, part.size()) == 0; });
}

}  // namespace

ParameterBlock::ParameterBlock(MirrorState& state, const PlacedGraph& graph, std::uint32_t segment)
    : buffer_(&state.buffer),
      resident_(graph.homes[segment]),
      first_(hostBytes(resident_->host), hostBytes(resident_->onHost().end)) {
  const std::byte* const image = buffer_->read(resident_->onDevice());
  image_.assign(image, image + resident_->size);
  for (const std::uint32_t index : graph.layout.regionsOf(segment)) {
    const Region& region = graph.layout.regions()[index];
    if (region.plan->isFlat()) continue;
    for (Address object = region.address; object < region.end(); object += region.plan->size)
      forEachShapePart(*region.plan, object - resident_->host, [&](AddressRange part) { shape_.push_back(part); });
  }
  // Only if the dynamic class is the same may the rest be read.
  std::ranges::sort(shape_);
}

bool ParameterBlock::fits(Address host) const { return agreeIn(shape_, hostBytes(host), first_.data()); }

bool ParameterBlock::refresh(Address host) {
  const AddressRange device = resident_->onDevice();
  resident_->host = host;
  next_.assign(hostBytes(host), hostBytes(host + device.size()));
  for (const AddressRange& part : shape_) std::memcpy(&next_[part.start], &image_[part.start], part.size());
  if (next_ == image_ && buffer_->knows(device) && !hasChanged()) return false;
  image_.swap(next_);
  std::ranges::copy(image_, buffer_->edit(device));
  return true;
}

bool ParameterBlock::hasChanged() const {
  return std::memcmp(buffer_->read(resident_->onDevice()), image_.data(), image_.size()) != 0;
}

bool ParameterBlock::hasChangedShape() const {
  return !agreeIn(shape_, buffer_->read(resident_->onDevice()), image_.data());
}

void ParameterBlock::returnNumbers() {
  const std::byte* const now = buffer_->read(resident_->onDevice());
  writeChanges(hostBytes(resident_->host), image_.data(), now, image_.size());
  std::memcpy(image_.data(), now, image_.size());
}

}  // namespace rhizome::runtime::mirror
