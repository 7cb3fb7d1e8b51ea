#include "runtime/image/read/input.hpp"

#include <numeric>

#include "runtime/support/parallel.hpp"

namespace rhizome::runtime::image {
namespace {

constexpr const char* badDeferral = "its parts do not continue one another";

/// Returns false if there is not that much left.
bool spend(std::atomic<std::uint64_t>& budget, std::uint64_t amount) {
  for (std::uint64_t left = budget; amount <= left;)
    if (budget.compare_exchange_weak(left, left - amount)) return true;
  return false;
}

}  // namespace

void PartInput::claimLater(std::uint64_t bytes) {
  require(bytes != 0 && spend(image.unclaimedBytes_, bytes), "it counts more values than it has");
}

StoredBlock PartInput::readBlockHeader() {
  StoredBlock block{BlockSource::read(values)};
  block.skew = values.numberBelow(std::uint64_t{1} << block.source.alignmentBits, "a block is misaligned");
  block.runs.resize(values.length(2));
  for (StoredRun& run : block.runs) {
    run.type = checkedType(values.number());
    const std::uint64_t rest = values.number();
    run.count = rest >> 2;
    run.kind = static_cast<RunKind>(rest % 4);
  }
  return block;
}

StoredSources PartInput::readSources() {
  const auto how = static_cast<Sources>(values.numberBelow(3, "a block has an unknown source"));
  StoredSources sources{.isPostponed = how == Sources::Postponed};
  if (how == Sources::Uniform) sources.usual = BlockSource::read(values);
  require(!sources.usual.isEmbedded(), "several blocks have one place");
  if (how == Sources::Listed) sources.listed.resize(values.length());
  for (BlockSource& source : sources.listed) source = BlockSource::read(values);
  return sources;
}

ImageInput::ImageInput(std::span<const std::byte> bytes)
    : file_(parse(bytes)), unclaimedBytes_(bytes.size()), unreservedBytes_(bytes.size() * reservedPerByte) {
  addSkippingCodecs();
  parts_.reserve(file_.parts.size());
  for (const StoredPart& stored : file_.parts) parts_.emplace_back(*this, stored);
  std::uint64_t count = 0;
  for (const PartKind kind : {PartKind::SharedObjects, PartKind::Blocks}) {
    sharedCount_ = count;
    for (PartInput& part : parts_)
      if (part.stored.kind == kind) part.firstObject = std::exchange(count, count + part.stored.count);
    if (count >= (kind == PartKind::Blocks ? format::none : mostSharedObjects + 1))
      throw FormatError("it has more objects than an image can hold");
  }
  objectCount_ = count;
}

void ImageInput::addSkippingCodecs() {
  skipping_.resize(file_.schema.size());
  for (std::size_t index = 0; index < skipping_.size(); ++index) {
    const StoredType& stored = file_.schema[index];
    Codec& codec = skipping_[index];
    codec.stored = &stored;
    codec.isSkipped = true;
    if (stored.element != format::none) codec.element = &skipping_[stored.element];
    for (const StoredMember& member : stored.members) codec.members.push_back({&member, &skipping_[member.type]});
  }
}

void ImageInput::readParts(const std::function<void(std::size_t)>& read) {
  for (std::size_t first = 0, end = 0; first < parts_.size(); first = end) {
    while (end < parts_.size() && parts_[end].stored.stage == parts_[first].stored.stage) ++end;
    readStage(first, end, read);
    for (const PartInput& part : parts().subspan(first, end - first))
      regionEnds_.push_back((regionEnds_.empty() ? 0 : regionEnds_.back()) + part.regions.size());
  }
  for (const PartInput& part : parts_)
    require(part.deferredTaken_ == part.deferred.size() && part.postponed.empty(), badDeferral);
}

/// A part is one level below its parent, and the parts of one level do not depend on one another.
void ImageInput::readStage(std::size_t first, std::size_t end, const std::function<void(std::size_t)>& read) {
  std::vector<std::pair<std::size_t, std::size_t>> byLevel;
  for (std::size_t index = first; index < end; ++index) {
    const StoredPart& stored = parts_[index].stored;
    byLevel.emplace_back(stored.kind == PartKind::Deferred ? byLevel[stored.parent - first].first + 1 : 0, index);
  }
  std::ranges::sort(byLevel);
  for (std::span<const std::pair<std::size_t, std::size_t>> rest = byLevel; !rest.empty();) {
    std::size_t count = 0;
    for (; count < rest.size() && rest[count].first == rest[0].first; ++count) takeSlices(parts_[rest[count].second]);
    inParallelRuns(count, 1, [&](std::uint64_t next, std::uint64_t /*end*/) {
      read(rest[next].second);
      require(parts_[rest[next].second].values.remaining() == 0, "a part is longer than its values");
    });
    rest = rest.subspan(count);
  }
}

void ImageInput::takeSlices(PartInput& part) {
  PartInput& parent = parts_[part.stored.parent];
  if (part.stored.kind == PartKind::Postponed) {
    require(part.stored.count == parent.postponed.size(), badDeferral);
    for (const Elements& container : std::exchange(parent.postponed, {})) part.slices.push_back({container});
  }
  for (std::uint64_t wanted = part.stored.kind == PartKind::Deferred ? part.stored.count : 0; wanted != 0;) {
    require(parent.deferredTaken_ < parent.deferred.size(), badDeferral);
    const Elements& elements = parent.deferred[parent.deferredTaken_];
    const std::uint64_t count = std::min(wanted, elements.count - parent.elementsTaken_);
    part.slices.push_back({elements, parent.elementsTaken_, count});
    wanted -= count;
    parent.elementsTaken_ += count;
    if (parent.elementsTaken_ != elements.count) continue;
    parent.elementsTaken_ = 0;
    ++parent.deferredTaken_;
  }
}

const Elements& ImageInput::region(std::uint64_t number) const {
  const auto end = std::ranges::upper_bound(regionEnds_, number);
  require(end != regionEnds_.end(), "a pointer leads to nothing");
  const std::vector<Elements>& regions = parts_[end - regionEnds_.begin()].regions;
  return regions[regions.size() - (*end - number)];
}

void ImageInput::reserve(std::uint64_t count, std::uint64_t bytes) {
  std::uint64_t total = 0;
  require(!__builtin_mul_overflow(count, bytes, &total) && spend(unreservedBytes_, total),
          "it asks for more memory than its length allows");
}

}  // namespace rhizome::runtime::image
