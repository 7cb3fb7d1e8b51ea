// Rules for containers that own one block of elements.
#include <climits>

#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {
namespace {

class VectorRule final : public Rule {
 public:
  explicit VectorRule(PlanBuilder& builder)
      : Rule(Shape::Sequence),
        element_(builder.planOf(builder.self().argument(0).type)),
        start_(builder.addPointer(builder.self()["_M_start"])),
        finish_(builder.addPointer(builder.self()["_M_finish"], start_)),
        limit_(builder.addPointer(builder.self()["_M_end_of_storage"], start_)) {}

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    const Address start = memory.read(at + start_);
    const Address finish = memory.read(at + finish_);
    const Address limit = memory.read(at + limit_);
    if (limit == 0) return;
    if (element_.size == 0) throw CopyError("its elements have an incomplete type");
    if (start == 0 || start > finish || finish > limit) throw InvalidObject("it is not a valid vector");
    tracer.reach({.address = start,
                  .plan = &element_,
                  .count = (finish - start) / element_.size,
                  .spare = limit - finish,
                  .ownership = Ownership::Storage,
                  .isRedundant = start == finish});
  }

  [[nodiscard]] RowForm rowForm() const override { return {&element_, 3}; }

  void normalize(Address at, ImageEditor& image) const override { image.set(at + limit_, Memory().read(at + finish_)); }

 private:
  const Plan& element_;
  std::uint64_t start_;
  std::uint64_t finish_;
  std::uint64_t limit_;
};

class BitVectorRule final : public Rule {
 public:
  explicit BitVectorRule(PlanBuilder& builder)
      : Rule(Shape::Bits),
        word_(builder.planOf(builder.self()["_M_start"]["_M_p"].type().element)),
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
    tracer.reach({.address = start,
                  .plan = &word_,
                  .count = bytes / word_.size,
                  .spare = limit - start - bytes,
                  .ownership = Ownership::Storage,
                  .isRedundant = bytes == 0});
  }

  [[nodiscard]] std::uint64_t selection(const Memory& memory, Address at) const override {
    return (memory.read(at + finish_) - memory.read(at + start_)) * CHAR_BIT + memory.read<unsigned>(at + extraBits_);
  }

  [[nodiscard]] RowForm rowForm() const override { return {&word_, 3}; }

  void normalize(Address at, ImageEditor& image) const override {
    const Memory host;
    image.set(at + limit_, host.read(at + start_) + usedBytes(host, at));
    const Address last = host.read(at + finish_);
    if (const auto bits = host.read<unsigned>(at + extraBits_))
      image.set(last, host.read(last) & ((std::uint64_t{1} << bits) - 1));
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

/// A short string lies in a buffer of its own, whose bytes otherwise hold the capacity.
class StringRule final : public Rule {
 public:
  explicit StringRule(PlanBuilder& builder)
      : Rule(Shape::Text),
        letter_(builder.planOf(builder.self().argument(0).type)),
        data_(builder.addPointer(builder.self()["_M_p"])),
        length_(builder.addSelector(builder.self()["_M_string_length"])),
        buffer_(builder.self()["_M_local_buf"].offset()),
        bufferCount_(builder.self()["_M_local_buf"].type().count) {}

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    const Address data = memory.read(at + data_);
    if (data == 0) return;
    const bool isShort = data == at + buffer_;
    const std::uint64_t count = memory.read(at + length_) + 1;
    const std::uint64_t room = isShort ? bufferCount_ : memory.read(at + buffer_) + 1;
    if (count == 0 || count > room) throw InvalidObject("it is not a valid string");
    tracer.reach({.address = data,
                  .plan = &letter_,
                  .count = count,
                  .spare = (room - count) * letter_.size,
                  .ownership = isShort ? Ownership::Inline : Ownership::Storage,
                  .isRedundant = !isShort && count <= bufferCount_});
  }

  [[nodiscard]] RowForm rowForm() const override { return {&letter_, 1}; }

  void normalize(Address at, ImageEditor& image) const override {
    const Address data = Memory().read(at + data_);
    const std::uint64_t length = Memory().read(at + length_);
    if (data == 0 || data == at + buffer_) return;
    if (length < bufferCount_)
      image.fold(data, at + buffer_);
    else
      image.set(at + buffer_, length);
  }

 private:
  const Plan& letter_;
  std::uint64_t data_;
  std::uint64_t length_;
  std::uint64_t buffer_;
  std::uint64_t bufferCount_;
};

}  // namespace

void describeVector(PlanBuilder& builder) {
  builder.self().requireStandardAllocator(1);
  if (builder.self().argumentType(0).name == "bool")
    builder.setRule(std::make_unique<BitVectorRule>(builder));
  else
    builder.setRule(std::make_unique<VectorRule>(builder));
}

void describeString(PlanBuilder& builder) {
  builder.self().requireStandardAllocator(2);
  builder.setRule(std::make_unique<StringRule>(builder));
}

}  // namespace rhizome::runtime
