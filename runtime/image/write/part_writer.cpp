#include "runtime/image/write/part_writer.hpp"

#include "runtime/support/hash.hpp"
#include "runtime/support/parallel.hpp"
#include "runtime/support/thread_pool.hpp"

namespace rhizome::runtime::image {
namespace {

constexpr std::uint64_t objectsPerPart = 4096;

std::array<std::uint64_t, 2> wideHashOf(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

std::span<const std::byte> valuesOf(const OutputPart& part) {
  return part.stored.values.empty() ? part.values.written() : part.stored.values;
}

}  // namespace

void PartWriter::write(const LooseBlocks& blocks) {
  embeddings_ = Embeddings(blocks.embeddedBytes);
  addBlockJobs(blocks.separate);
  runJobs();
  std::vector<LooseBlock> waiting = blocks.embedded;
  for (std::uint32_t first = 0;;) {
    const auto stage = std::ranges::subrange(parts_.begin() + first, parts_.end());
    const auto postponing = std::ranges::find_if(stage, [](const OutputPart& part) { return !part.postponed.empty(); });
    if (waiting.empty() && postponing == stage.end()) break;
    if (++stage_ == mostStages)
      throw Unwritable{waiting.empty() ? postponing->postponed[0].at : waiting[0].runs[0].at,
                       "it lies in memory that is no array of bytes of the graph; use a std::pmr resource"};
    waiting = writeNextStage(waiting, std::exchange(first, parts_.size()));
  }
  for (OutputPart& part : parts_) part.stored.values = valuesOf(part);
}

std::vector<LooseBlock> PartWriter::writeNextStage(std::span<const LooseBlock> waiting,
                                                   std::uint32_t firstOfLastStage) {
  const SerialScope serial;  // Encoders mark the blocks that they have written.
  const PlaceIndex hosts = indexRegions();
  embeddings_.startStage(&hosts);
  for (std::uint32_t parent = firstOfLastStage, end = parts_.size(); parent < end; ++parent)
    if (!parts_[parent].postponed.empty()) addJob(PartKind::Postponed, parent);
  std::vector<LooseBlock> ready;
  std::vector<LooseBlock> rest;
  for (const LooseBlock& block : waiting) {
    const std::optional<BlockSource> source = embeddings_.sourceOf(block.runs[0].bytes());
    (source ? ready : rest).push_back({block.runs, source.value_or(BlockSource())});
    if (source) embeddings_.markAsWritten(block.runs[0].bytes());
  }
  addBlockJobs(ready);
  runJobs();
  return rest;
}

PartWriter::Job& PartWriter::addJob(PartKind kind, std::uint32_t parent) {
  parts_.emplace_back().stored = {kind, stage_, parent};
  return jobs_.emplace_back(Job{static_cast<std::uint32_t>(parts_.size() - 1)});
}

void PartWriter::addBlockJobs(std::span<const LooseBlock> blocks) {
  while (!blocks.empty()) {
    const std::uint64_t count = std::min(blocks.size(), objectsPerPart);
    addJob(PartKind::Blocks).blocks = blocks.first(count);
    blocks = blocks.subspan(count);
  }
}

/// A linked list yields one new object in each round, so a part stays open until it is full.
void PartWriter::addSharedJobs() {
  const std::uint64_t known = numbers_.controlBlocks().size();
  if (known > mostSharedObjects) throw Unwritable{context_.root, "it has more shared objects than an image can hold"};
  while (sharedStarted_ < known) {
    const StoredPart* const last = lastSharedPart_ == format::none ? nullptr : &parts_[lastSharedPart_].stored;
    const bool isOpen = last && last->stage == stage_ && last->count < objectsPerPart;
    Job& job = isOpen ? jobs_.emplace_back(Job{lastSharedPart_}) : addJob(PartKind::SharedObjects);
    std::uint64_t& count = parts_[lastSharedPart_ = job.part].stored.count;
    job.firstShared = sharedStarted_;
    job.sharedCount = std::min(known - sharedStarted_, objectsPerPart - count);
    count += job.sharedCount;
    sharedStarted_ += job.sharedCount;
  }
}

void PartWriter::addDeferredJobs(std::uint32_t parent) {
  // One object that was deferred is likely to own many more.
  constexpr std::uint64_t weightOfSubtree = bytesPerPart / 32;
  std::uint64_t room = 0;
  for (const Elements& elements : std::exchange(parts_[parent].deferred, {})) {
    const std::uint64_t weight =
        std::max(weightOf(*elements.type), elements.count <= 2 && !elements.type->isFlat ? weightOfSubtree : 1);
    for (std::uint64_t first = 0; first < elements.count;) {
      if (room < weight) {
        addJob(PartKind::Deferred, parent);
        room = std::max(bytesPerPart, weight);
      }
      const std::uint64_t count = std::min(elements.count - first, room / weight);
      jobs_.back().slices.push_back({elements, first, count});
      room -= count * weight;
      first += count;
    }
  }
}

void PartWriter::runJobs() {
  std::vector<Job> round;
  for (addSharedJobs(); !jobs_.empty(); addSharedJobs()) {
    round.clear();
    round.swap(jobs_);
    inParallelRuns(round.size(), 1, [&](std::uint64_t index, std::uint64_t /*end*/) { run(round[index]); });
    for (const Job& job : round) {
      OutputPart& part = parts_[job.part];
      for (const auto& [position, controlBlock] : part.unnumbered) {
        std::byte* const word = &part.values.written()[position];
        store<std::uint32_t>(word, load<std::uint32_t>(word) | numbers_.add(controlBlock) << 2);
      }
      part.unnumbered.clear();
      if (part.stored.kind != PartKind::SharedObjects || part.stored.count == objectsPerPart)
        part.unnumbered.shrink_to_fit();
      if (!part.deferred.empty()) addDeferredJobs(job.part);
    }
  }
}

void PartWriter::run(const Job& job) {
  OutputPart& part = parts_[job.part];
  Encoder encoder(context_, part);
  if (!job.blocks.empty()) part.regions.reserve(job.blocks.size());
  for (const LooseBlock& block : job.blocks) encoder.writeBlock(block);
  part.stored.count += job.blocks.size();
  encoder.writeSharedObjects(numbers_.controlBlocks().subspan(job.firstShared, job.sharedCount));
  if (part.stored.kind == PartKind::Postponed) {
    for (const Elements& container : parts_[part.stored.parent].postponed)
      encoder.writeContents(*container.type, container.at);
    part.stored.count = parts_[part.stored.parent].postponed.size();
  }
  for (const Slice& slice : job.slices) {
    const auto& [elements, first, count] = slice;
    part.stored.count += count;
    if (job.slices.size() == 1 && elements.type->isDense && elements.isContiguous() && embeddings_.empty()) {
      part.stored.values = {hostBytes(elements[first]), count * elements.type->size};  // It need not be copied twice.
      continue;
    }
    if (part.values.size() == 0) part.values.reserve(count * std::max(elements.type->leastBytes, elements.type->size));
    encoder.writeSlice(slice);
  }
  encoder.finish();
  if (goal_ == Goal::Digest && !job.slices.empty() && part.unnumbered.empty()) {
    part.digest = wideHashOf(valuesOf(part));
    part.values = {};
  }
}

PlaceIndex PartWriter::indexRegions() const {
  std::vector<const Elements*> regions;
  for (const OutputPart& part : parts_)
    for (const Elements& region : part.regions) regions.push_back(&region);
  return PlaceIndex(std::move(regions));
}

std::array<std::uint64_t, 2> PartWriter::digest() {
  inParallelRuns(parts_.size(), 8, [&](std::uint64_t first, std::uint64_t end) {
    for (; first < end; ++first)
      if (OutputPart& part = parts_[first]; !part.digest) part.digest = wideHashOf(part.stored.values);
  });
  ByteWriter all;
  for (const OutputPart& part : parts_) {
    all.put(*part.digest);
    for (const std::uint64_t number : {part.stored.count, std::uint64_t{part.stored.parent}, part.types.size()})
      all.number(number);
    for (const Codec* type : part.types) all.number(type->index);
  }
  return wideHashOf(all.written());
}

}  // namespace rhizome::runtime::image
