// Rules for the containers that own one block of elements: `std::vector`, `std::basic_string` and `std::valarray`.
#include <climits>

#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {
namespace {

/// `std::vector<bool>`, which packs its bits into integers.
class BitVectorRule final : public Rule {
 public:
  BitVectorRule(PlanBuilder& builder, const Plan& word)
      : Rule(Traits{.shape = Shape::Bits, .rowForm = {&word, 3}}),
        word_(word),
        start_(builder.addPointer(builder.self()["_M_start"]["_M_p"])),
        finish_(builder.addPointer(builder.self()["_M_finish"]["_M_p"], start_)),
        limit_(builder.addPointer(builder.self()["_M_end_of_storage"], start_)),
        extraBits_(builder.addSelector(builder.self()["_M_finish"]["_M_offset"])) {}

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    const Address start = memory.read(at + start_);
    const Address limit = memory.read(at + limit_);
    if (limit == 0) return;
    const std::uint64_t bytes = usedBytes(memory, at);
    if (start == 0 || start > limit || bytes > limit - start) throw InvalidObject("it is not a valid vector");
    Region words = storageAt(start, &word_, bytes / word_.size, limit - start - bytes);
    words.isRedundant = bytes == 0;
    tracer.reach(words);
  }

  [[nodiscard]] std::uint64_t selection(const Memory& memory, Address at) const override {
    return (memory.read(at + finish_) - memory.read(at + start_)) * CHAR_BIT + memory.read<unsigned>(at + extraBits_);
  }

 private:
  [[nodiscard]] std::uint64_t usedBytes(const Memory& memory, Address at) const {
    return alignUp(selection(memory, at), word_.size * CHAR_BIT) / CHAR_BIT;
  }

  const Plan& word_;
  std::uint64_t start_;
  std::uint64_t finish_;
  std::uint64_t limit_;
  std::uint64_t extraBits_;
};

}  // namespace

void describeVector(PlanBuilder& builder) {
  const Member self = builder.self();
  builder.useAllocator(1);
  if (self.argumentType(0).name == "bool") {
    const Plan& word = builder.planOf(self["_M_start"]["_M_p"].type().element);
    return builder.setRule(std::make_unique<BitVectorRule>(builder, word));
  }
  const Plan* const element = &builder.planOf(self.argument(0).type);
  const Offset startAt = builder.addPointer(self["_M_start"].asRawPointer());
  const Offset finishAt = builder.addPointer(self["_M_finish"], startAt);
  const Offset limitAt = builder.addPointer(self["_M_end_of_storage"], startAt);

  const auto trace = [=](const Memory& memory, Address at, Tracer& tracer) {
    const Address start = memory.read(at + startAt);
    const Address finish = memory.read(at + finishAt);
    const Address limit = memory.read(at + limitAt);
    if (limit == 0) return;
    if (element->size == 0) throw CopyError("its elements have an incomplete type");
    if (start == 0 || start > finish || finish > limit) throw InvalidObject("it is not a valid vector");
    Region elements = storageAt(start, element, (finish - start) / element->size, limit - finish);
    elements.isRedundant = start == finish;
    tracer.reach(elements);
  };
  builder.setRule({.shape = Shape::Sequence, .rowForm = {element, 3}}, trace);
}

void describeValarray(PlanBuilder& builder) {
  const Member self = builder.self();
  const Plan* const element = &builder.planOf(self.argument(0).type);
  const Offset dataAt = builder.addPointer(self["_M_data"]);
  const Offset sizeAt = builder.addSelector(self["_M_size"]);
  const auto trace = [=](const Memory& memory, Address at, Tracer& tracer) {
    Region elements = storageAt(memory.read(at + dataAt), element, memory.read(at + sizeAt));
    if (elements.address == 0 && elements.count != 0) throw InvalidObject("it is not a valid valarray");
    if (elements.address == 0) return;
    // An empty one may have a block too. That needs a byte, to have a place on a device.
    elements.isRedundant = elements.count == 0;
    elements.spare = elements.isRedundant ? 1 : 0;
    tracer.reach(elements);
  };
  builder.setRule({.shape = Shape::Sequence, .rowForm = {element, 1}}, trace);
}

/// A short string keeps its characters in an inline buffer. In a long one, those same bytes hold the capacity.
void describeString(PlanBuilder& builder) {
  const Member self = builder.self();
  builder.useAllocator(2);
  const Plan* const character = &builder.planOf(self.argument(0).type);
  const Offset dataAt = builder.addPointer(self["_M_p"].asRawPointer());
  const Offset lengthAt = builder.addSelector(self["_M_string_length"]);
  const Offset bufferAt = self["_M_local_buf"].offset();
  const std::uint64_t bufferCount = self["_M_local_buf"].type().count;

  const auto trace = [=](const Memory& memory, Address at, Tracer& tracer) {
    const Address data = memory.read(at + dataAt);
    if (data == 0) return;
    const bool isShort = data == at + bufferAt;
    const std::uint64_t count = memory.read(at + lengthAt) + 1;
    const std::uint64_t capacity = isShort ? bufferCount : memory.read(at + bufferAt) + 1;
    if (count == 0 || count > capacity) throw InvalidObject("it is not a valid string");
    Region text = storageAt(data, character, count, (capacity - count) * character->size);
    if (isShort) text.ownership = Ownership::Inline;
    text.isRedundant = !isShort && count <= bufferCount;
    tracer.reach(text);
  };
  builder.setRule({.shape = Shape::Text, .rowForm = {character, 1}}, trace);
}

}  // namespace rhizome::runtime
