#include "runtime/mirror/pull.hpp"

#include <atomic>

#include "rhizome/errors.hpp"
#include "runtime/graph/heap_blocks.hpp"
#include "runtime/graph/path.hpp"
#include "runtime/mirror/byte_storage.hpp"
#include "runtime/mirror/departures.hpp"
#include "runtime/mirror/reckoning.hpp"
#include "runtime/opencl/backend.hpp"

namespace rhizome::mirror {
namespace {

using graph::Hold;
using graph::MadeBlock;
using graph::Region;

/// Bytes of the device, and where they go on the host.
struct Delivery {
  Interval device;
  Address host;
  bool isNew;
  std::byte* baseline;  ///< Null if the host's own bytes serve as one.
};

/// Regions overlap, and words depend on their anchors, so all are read before any is written.
struct Translation {
  Address word;
  Address device;
  Address host;
};

/// What the device has done to the counts of a control block.
struct Recount {
  Address host;
  Resident* held;  ///< Null if the device made it.
  graph::Counts change;
  bool isAlive;
  bool isDying;  ///< The device has dropped its last owner without knowing that it was the last.
};

class Puller {
 public:
  Puller(Store& store, Reckoning& reckoning)
      : store_(store),
        ledger_(store.ledger),
        reckoning_(reckoning),
        device_(reckoning.device),
        regions_(reckoning.reached.regions) {}

  void run() {
    refuseDeviceObjectsInBytes(store_, device_, regions_);
    for (auto& [address, block] : device_.madeBlocks())
      if (block.use != MadeBlock::Use::Unreached) block.host = made_.allocate(block.size, block.form);
    listDeliveries();
    translatePointers();
    std::ranges::sort(direct_, {}, &graph::Download::address);
    const std::vector<Recount> recounts = planRecounts();
    // From here to the delivery nothing allocates, so that running out of memory leaves the host as it was.
    try {
      store_.replica.download(direct_);
    } catch (const cl::Error& error) {
      throw opencl::finalDownloadError(store_.replica.device(), error);
    }
    deliver();
    for (const Recount& one : recounts) recount(one);
    store_.hasDelivered = true;

    for (const auto& [start, end] : pulled_) ledger_.written.remove({start, end});
    for (const Region& region : reckoning_.filled) {
      ledger_.addAnchor(region);
      ledger_.untyped.remove(bytesOf(region));
      ++ledger_.generation;
    }
    adoptMadeBlocks();
    dropDead();
    for (const Recount& one : recounts)
      if (one.isDying) graph::releaseShare(one.host);
  }

 private:
  void listDeliveries() {
    Intervals wanted;
    for (const Region& region : regions_) {
      const Resident* const resident = ledger_.atDevice(region.address);
      if (resident && resident->standing == Resident::Standing::Parameters) continue;
      if (!resident || !resident->isHeld()) {
        wanted.add(bytesOf(region));
        const MadeBlock& block = *device_.madeAt(region.address);
        // What lies around a borrowed object, such as the count before an array, is part of it.
        if (block.use != MadeBlock::Use::Owned || region.hold == Hold::Owned)
          wanted.add(Interval::of(block.address, block.size));
        continue;
      }
      for (const Interval& part : ledger_.written.inside(bytesOf(region))) wanted.add(part);
      pulled_.add(region.isBlock() ? resident->room : bytesOf(region));
    }
    for (const Region& region : regions_)
      if (region.hold == Hold::Shared)
        wanted.remove(Interval::of(region.address + graph::countsOffset, sizeof(graph::Counts)));

    Intervals staged;
    for (const auto& [start, end] : wanted)
      for (const Interval& part : ledger_.alone.gaps({start, end})) addDeliveries(part, staged);
    store_.replica.prefetch(staged);
  }

  /// Only statics lie side by side, so most parts are of one block.
  void addDeliveries(Interval part, Intervals& staged) {
    while (part.start < part.end) {
      const Resident* const resident = ledger_.atDevice(part.start);
      const bool isNew = !resident || !resident->isHeld();
      const Interval piece = isNew ? part : part.within(resident->onDevice());
      const Address host = device_.toHost(graph::Word::Kind::Object, piece.start, piece.start);
      std::byte* const baseline = !isNew && resident->baseline ? resident->baselineAt(host) : nullptr;
      if (piece.size() >= largeBytes && !baseline && !hasWords().meets(piece)) {
        direct_.push_back({piece.start, {graph::hostBytes(host), piece.size()}});
      } else {
        deliveries_.push_back({piece, host, isNew, baseline});
        staged.add(piece);
      }
      part.start = piece.end;
    }
  }

  const Intervals& hasWords() {
    if (!withWords_) {
      withWords_.emplace();
      for (const Region& region : regions_)
        if (!region.plan->words.empty()) withWords_->add(bytesOf(region));
    }
    return *withWords_;
  }

  void translatePointers() {
    for (std::uint32_t index = 0; index < regions_.size(); ++index) {
      const Region& region = regions_[index];
      if (region.plan->words.empty()) continue;
      graph::forEachWord(
          region, device_.at(region.address, region.size()),
          [&](std::uint64_t offset, graph::Word::Kind kind, Address value, Address anchor) {
            if (value == 0) return;
            const Address host = device_.toHost(kind, value, anchor);
            if (host == 0 && kind != graph::Word::Kind::Object)
              graph::Paths(store_.plans(), device_, regions_)
                  .refuse(
                      index, region.address,
                      graph::Obstacle("the kernel pointed it to a class or a function that the host's program lacks"));
            translations_.push_back({region.address + offset, value, host});
          });
    }
  }

  /// The copy of the device's bytes has the host's pointers for a moment. Bytes that are equal are not written, since
  /// they may be read-only.
  void deliver() {
    const auto wordAt = [&](Address word) { return store_.replica.read(Interval::of(word, sizeof(Address))); };
    for (const Translation& translation : translations_) graph::store(wordAt(translation.word), translation.host);
    for (const auto& [device, address, isNew, baseline] : deliveries_) {
      std::byte* const host = graph::hostBytes(address);
      if (isNew)
        std::memcpy(host, store_.replica.read(device), device.size());
      else
        graph::writeChanges(host, baseline ? baseline : host, store_.replica.read(device), device.size());
      if (baseline) std::memcpy(baseline, store_.replica.read(device), device.size());
    }
    for (const Translation& translation : translations_) graph::store(wordAt(translation.word), translation.device);
    made_.release();
  }

  std::vector<Recount> planRecounts() {
    std::vector<Recount> recounts;
    for (const auto& [address, change] : reckoning_.shares) {
      Resident* const held =
          ledger_.atDevice(address) && ledger_.atDevice(address)->isHeld() ? ledger_.atDevice(address) : nullptr;
      const Address host = device_.toHost(graph::Word::Kind::Object, address, address);
      if (host == 0) continue;
      const bool isAlive =
          (held ? store_.deviceCounts(*held) : device_.read<graph::Counts>(address + graph::countsOffset)).strong > 0;
      recounts.push_back({host, held, change, isAlive, isAlive && reckoning_.ownersAfter(address) == 0});
    }
    return recounts;
  }

  static void recount(const Recount& planned) {
    auto [host, held, change, isAlive, isDying] = planned;
    auto& counts = *reinterpret_cast<graph::Counts*>(host + graph::countsOffset);
    if (!held) counts = {};
    const bool wasAlive = std::atomic_ref(counts.strong).load() > 0;
    change.strong += isDying ? 1 : 0;
    change.weak += (isAlive ? 1 : 0) - (wasAlive ? 1 : 0);
    std::atomic_ref(counts.strong) += change.strong;
    std::atomic_ref(counts.weak) += change.weak;
    if (!held) return;
    held->counted = {held->counted.strong + change.strong, held->counted.weak + change.weak};
    held->hasExpired = !isAlive;
  }

  /// The device's blocks become residents where they are.
  void adoptMadeBlocks() {
    for (const auto& [address, block] : device_.madeBlocks()) {
      if (block.host == 0) continue;
      if (Resident* const orphan = ledger_.atDevice(address)) {
        orphan->host = block.host;
        orphan->hold = Hold::Pointee;
        ledger_.setStanding(*orphan, Resident::Standing::Held);
      } else {
        const std::uint64_t roomBytes = store_.headerOf(address).granules * format::granule;
        ledger_.add({.host = block.host,
                     .device = address,
                     .size = block.size,
                     .room = {address - sizeof(format::BlockHeader), address + roomBytes},
                     .counted = {},
                     .form = block.form,
                     .hold = Hold::Pointee,
                     .alignmentBits = block.form.alignmentBits,
                     .isInArena = true});
        store_.setState(address, format::BlockHeader::State::FromHost);
      }
      ledger_.written.remove(ledger_.atDevice(address)->room);
      ++ledger_.generation;
    }
    for (const Region& region : regions_) noteRegion(region);
    for (Resident* resident : reckoning_.disowned) ledger_.setHold(*resident, Hold::Pointee);
  }

  void noteRegion(const Region& region) {
    Resident& resident = *ledger_.atDevice(region.address);
    const bool isNew = device_.madeBlocks().contains(resident.device);
    resident.isPlain = resident.isPlain && region.plan->isPlain();
    if (!resident.isHeld() || region.hold == Hold::Inline) return;
    if (region.isBlock() && region.parent != format::none && (isNew || reckoning_.isOnHost(resident))) {
      if (region.hold == Hold::Storage && resident.hold != Hold::Storage) ledger_.removeAnchors(resident.onDevice());
      noteOwner(ledger_, resident, region.hold, region.from - ledger_.atDevice(region.from)->shift());
    }
    if (!isNew) return;
    if (region.hold == Hold::Shared) {
      resident.counted = hostCounts(resident);
      resident.hasExpired = resident.counted.strong == 0;
    }
    if (region.hold != Hold::Storage && (region.isBlock() || !resident.isBlock())) ledger_.addAnchor(region);
  }

  /// After its elements, as `make_shared<T[]>` puts it.
  [[nodiscard]] bool hasControlBlock(const Resident& elements) const {
    const std::optional<graph::HeapBlock> block = graph::heapBlockAt(elements.host);
    const auto next = ledger_.controlBlocks().upper_bound(elements.host);
    return block && next != ledger_.controlBlocks().end() && next->first < block->start + block->size;
  }

  void dropDead() {
    std::vector<graph::Block> blocks = reckoning_.replaced;
    // The ledger's own weak count is the last in a control block, and frees it.
    for (const Resident* resident : reckoning_.freed)
      if (resident->hold != Hold::Shared && !hasControlBlock(*resident))
        blocks.push_back({resident->host, graph::formOf(store_.headerOf(resident->device))});
    Belongings dead;
    dead.residents = reckoning_.freed;
    dead.residents.insert(reckoning_.lost.begin(), reckoning_.lost.end());
    release(store_, dead);
    for (const graph::Block& block : blocks) graph::freeBlock(block.address, block.form);
  }

  Store& store_;
  Ledger& ledger_;
  Reckoning& reckoning_;
  const DeviceGraph& device_;
  std::span<const Region> regions_;
  graph::Blocks made_;
  Intervals pulled_;
  std::optional<Intervals> withWords_;
  std::vector<graph::Download> direct_;
  std::vector<Delivery> deliveries_;
  std::vector<Translation> translations_;
};

}  // namespace

void pull(Store& store, std::span<const Region> entries) {
  for (const Region& entry : entries)
    if (store.isFreed(*store.ledger.atHost(entry.address)))
      throw GraphError(std::string("cannot copy the object: ") + freedOnDevice);
  Reckoning reckoning(store, entries);
  if (!reckoning.isComplete) return pullEverything(store);
  Puller(store, reckoning).run();
}

void pullEverything(Store& store) {
  if (store.ledger.written.empty()) return;
  Reckoning reckoning(store, std::nullopt);
  Puller(store, reckoning).run();
  store.ledger.written = {};
  sweepExpired(store);
}

}  // namespace rhizome::mirror
