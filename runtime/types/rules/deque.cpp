// The rule for `std::deque`: a "map", which is an array of pointers to chunks of elements. The first chunk and the last
// are partly filled.
#include <algorithm>

#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {

void describeDeque(PlanBuilder& builder) {
  const Member self = builder.self();
  builder.useAllocator(1);
  if (self.argumentType(0).size == 0) throw CopyError("its elements have an incomplete type");
  constexpr std::uint64_t chunkBytes = 512;  // `_GLIBCXX_DEQUE_BUF_SIZE`
  const Plan* const element = &builder.planOf(self.argument(0).type);
  const std::uint64_t chunkSize = std::max(chunkBytes / element->size * element->size, element->size);
  const Plan* const chunkPlan = &builder.synthesize(chunkSize, element->alignment);
  // Map entries that are not in use may be garbage, so they are not treated as pointers.
  const Plan* const blankEntry = &builder.synthesize(sizeof(Address), alignof(Address));
  const Plan* const usedEntry = &builder.synthesizePointer();
  const Offset mapAt = builder.addPointer(self["_M_map"].asRawPointer());
  const Offset mapSizeAt = builder.addSelector(self["_M_map_size"]);

  struct Iterator {
    Offset element;
    Offset entry;
  };
  const auto addIterator = [&](const Member& member) {
    const Iterator iterator{builder.addPointer(member["_M_cur"]), builder.addPointer(member["_M_node"])};
    builder.addPointer(member["_M_last"], builder.addPointer(member["_M_first"]));
    return iterator;
  };
  const Iterator start = addIterator(self["_M_start"]);
  const Iterator finish = addIterator(self["_M_finish"]);

  builder.setRule({.shape = Shape::Sequence}, [=](const Memory& memory, Address at, Tracer& tracer) {
    const Region map = storageAt(memory.read(at + mapAt), blankEntry, memory.read(at + mapSizeAt));
    if (map.address == 0) return;
    const Address first = memory.read(at + start.entry);
    const Address last = memory.read(at + finish.entry);
    if (first < map.address || first > last || last >= map.end()) throw InvalidObject("it is not a valid deque");
    tracer.reach(asBookkeeping(map));
    tracer.reach(asBookkeeping(inlineAt(first, usedEntry, (last - first) / sizeof(Address) + 1)));
    for (Address entry = first; entry <= last; entry += sizeof(Address)) {
      const Address chunk = memory.read(entry);
      const Address begin = entry == first ? memory.read(at + start.element) : chunk;
      const Address end = entry == last ? memory.read(at + finish.element) : chunk + chunkSize;
      tracer.reach(asBookkeeping(storageAt(chunk, chunkPlan)));
      if (begin < end) tracer.reach(inlineAt(begin, element, (end - begin) / element->size));
    }
  });
}

}  // namespace rhizome::runtime
