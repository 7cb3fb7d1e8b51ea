// The rule for `std::deque`: a map of pointers to chunks, of which the first and the last are partly filled.
#include <algorithm>

#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {
namespace {

class DequeRule final : public Rule {
 public:
  explicit DequeRule(PlanBuilder& builder)
      : Rule(Shape::Sequence),
        element_(builder.planOf(builder.self().argument(0).type)),
        chunk_(builder.synthesize(std::max(chunkBytes / element_.size * element_.size, element_.size),
                                  element_.alignment)),
        blankEntry_(builder.synthesize(sizeof(Address), alignof(Address))),
        entry_(builder.synthesize(sizeof(Address), alignof(Address),
                                  [](PlanBuilder& entry) { entry.addWord(0, Word::Kind::Object); })),
        map_(builder.addPointer(builder.self()["_M_map"])),
        mapSize_(builder.addSelector(builder.self()["_M_map_size"])),
        start_(builder, builder.self()["_M_start"]),
        finish_(builder, builder.self()["_M_finish"]) {}

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    const Region map{.address = memory.read(at + map_),
                     .plan = &blankEntry_,
                     .count = memory.read(at + mapSize_),
                     .ownership = Ownership::Storage,
                     .isBookkeeping = true};
    if (map.address == 0) return;
    const Address first = memory.read(at + start_.entry);
    const Address last = memory.read(at + finish_.entry);
    if (first < map.address || first > last || last >= map.end()) throw InvalidObject("it is not a valid deque");
    tracer.reach(map);
    tracer.reach({.address = first,
                  .plan = &entry_,
                  .count = (last - first) / sizeof(Address) + 1,
                  .ownership = Ownership::Inline,
                  .isBookkeeping = true});
    for (Address entry = first; entry <= last; entry += sizeof(Address)) {
      const Address chunk = memory.read(entry);
      const Address begin = entry == first ? memory.read(at + start_.current) : chunk;
      const Address end = entry == last ? memory.read(at + finish_.current) : chunk + chunk_.size;
      tracer.reach({.address = chunk, .plan = &chunk_, .ownership = Ownership::Storage, .isBookkeeping = true});
      if (begin < end)
        tracer.reach({.address = begin,
                      .plan = &element_,
                      .count = (end - begin) / element_.size,
                      .ownership = Ownership::Inline});
    }
  }

 private:
  /// `_GLIBCXX_DEQUE_BUF_SIZE`
  static constexpr std::uint64_t chunkBytes = 512;

  struct Position {
    Position(PlanBuilder& builder, const Member& iterator)
        : current(builder.addPointer(iterator["_M_cur"])), entry(builder.addPointer(iterator["_M_node"])) {
      builder.addPointer(iterator["_M_last"], builder.addPointer(iterator["_M_first"]));
    }

    std::uint64_t current;
    std::uint64_t entry;
  };

  const Plan& element_;
  const Plan& chunk_;
  const Plan& blankEntry_;
  const Plan& entry_;
  std::uint64_t map_;
  std::uint64_t mapSize_;
  Position start_;
  Position finish_;
};

}  // namespace

void describeDeque(PlanBuilder& builder) {
  builder.self().requireStandardAllocator(1);
  if (builder.self().argumentType(0).size == 0) throw CopyError("its elements have an incomplete type");
  builder.setRule(std::make_unique<DequeRule>(builder));
}

}  // namespace rhizome::runtime
