// The rule for the components of a `std::filesystem::path`. They repeat its text, so they are no part of its value.
//
// The low bits of the pointer to them say what kind of path it is, and the rest may be null. Their block starts with
// their number and its capacity. Each is a path followed by its position in the text.
#include <algorithm>

#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {

void describePathComponents(PlanBuilder& builder) {
  struct Header {
    std::int32_t size;
    std::int32_t capacity;
  };
  constexpr Address kindMask = 3;
  const auto path = std::ranges::find(builder.types(), "std::filesystem::path", &format::Type::libraryName);
  if (path == builder.types().end()) throw CopyError("it is not a part of a std::filesystem::path");
  const Plan* const pathPlan = &builder.planOf(path - builder.types().begin());
  const Plan* const component =
      &builder.synthesize(path->size + sizeof(std::size_t), path->alignment, [pathPlan](PlanBuilder& plan) {
        plan.addPart({.plan = pathPlan});
        plan.addSelector({pathPlan->size, sizeof(std::size_t)});
      });
  const Plan* const header = &builder.synthesize(sizeof(Header), path->alignment,
                                                 [](PlanBuilder& plan) { plan.addSelector({0, sizeof(Header)}); });
  const Plan* const blank = &builder.synthesize(sizeof(Address), path->alignment);
  const Plan* const pointer = &builder.synthesizePointer();
  builder.addSelector({0, sizeof(Address)});

  const auto trace = [=](const Memory& memory, Address at, Tracer& tracer) {
    const Address block = memory.read(at) & ~kindMask;
    if (block == 0) return;
    const auto [size, capacity] = memory.read<Header>(block);
    if (size < 0 || size > capacity) throw InvalidObject("it is not a valid path");
    tracer.reach(asBookkeeping(inlineAt(at, pointer)));
    const std::uint64_t used = sizeof(Header) + size * component->size;
    tracer.reach(asBookkeeping(storageAt(block, blank, used / blank->size, (capacity - size) * component->size)));
    tracer.reach(asBookkeeping(inlineAt(block, header)));
    if (size > 0) tracer.reach(asBookkeeping(inlineAt(block + sizeof(Header), component, size)));
  };
  builder.setRule({.shape = Shape::Sequence}, trace);
}

}  // namespace rhizome::runtime
