#include "runtime/types/allocators.hpp"

#include <bit>

#include "runtime/types/library_objects.hpp"

namespace rhizome::runtime {
namespace {

constexpr std::uint8_t pageBits = 12;
/// An allocation with at most this much more than a block holds only that block, and a header of the allocator's.
constexpr std::uint64_t mostHeaderBytes = 128;

/// "a::b" for "a::b<c>".
std::string_view templateOf(std::string_view name) {
  if (!name.ends_with('>')) return name;
  std::size_t end = name.size();
  for (int depth = 0; end-- > 0;)
    if (depth += name[end] == '>' ? 1 : name[end] == '<' ? -1 : 0; depth == 0) break;
  return name.substr(0, end);
}

std::optional<std::uint64_t> pointerInPolymorphicAllocator(const Member& allocator) {
  if (allocator.type().libraryName != "std::pmr::polymorphic_allocator") return std::nullopt;
  return allocator["_M_resource"].offset();
}

class AllocatorRule final : public Rule {
 public:
  AllocatorRule(std::unique_ptr<Rule> plain, const Allocator& allocator, const Plans& plans)
      : Rule(withoutChain(plain->traits())), plain_(std::move(plain)), allocator_(allocator), plans_(plans) {}

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    BlockTracer blocks(*this, memory, at, tracer);
    plain_->trace(memory, at, blocks);
  }
  [[nodiscard]] std::uint64_t selection(const Memory& memory, Address at) const override {
    return plain_->selection(memory, at);
  }

 private:
  struct BlockTracer final : Tracer {
    BlockTracer(const AllocatorRule& rule, const Memory& memory, Address owner, Tracer& next)
        : rule(rule), memory(memory), owner(owner), next(next) {}

    void reach(const Region& region) override {
      Region block = region;
      if (block.ownership == Ownership::Storage && !noteSourceOf(block, rule.allocator_, memory, owner)) {
        next.reach(rule.pooledBytesOf(block, memory));
        block.ownership = Ownership::Inline;
        block.isRedundant = false;
      }
      next.reach(block);
    }

    const AllocatorRule& rule;
    const Memory& memory;
    Address owner;
    Tracer& next;
  };

  /// Packed rows do not record where their blocks came from.
  static Traits withoutChain(Traits traits) {
    traits.chain.reset();
    return traits;
  }

  [[nodiscard]] Region pooledBytesOf(const Region& block, const Memory& memory) const {
    const AddressRange bytes{block.address, block.limit()};
    Region pooled{.address = bytes.start, .plan = &plans_.byte(), .count = bytes.size()};
    pooled.ownership = plans_.isOwnedOnly() ? Ownership::UnusedView : Ownership::View;
    pooled.allocatorAlignmentBits = std::min<int>(std::countr_zero(bytes.start), pageBits);
    pooled.isBookkeeping = pooled.hasAllocator = pooled.isPooled = true;

    const std::optional<HeapAllocation> around = memory.heapBlockAround(bytes.start);
    if (!around || !around->bytes.contains(bytes)) return pooled;
    const bool isByHand = isAlignedByHand(bytes, around->bytes);
    if (isByHand && around->isNew) throw CopyError(alignedByHand);
    if (!isByHand && (bytes.start == around->bytes.start || around->bytes.size() - bytes.size() > mostHeaderBytes))
      return pooled;
    pooled.address = around->bytes.start;
    pooled.count = around->bytes.size();
    pooled.form = around->form.source;
    if (!isByHand) pooled.allocatorAlignmentBits = around->form.alignmentBits;
    pooled.isWhole = !isByHand;
    return pooled;
  }

  std::unique_ptr<Rule> plain_;
  Allocator allocator_;
  const Plans& plans_;
};

}  // namespace

std::optional<Member> stateOfAllocator(const Member& container, const format::Type& allocator) {
  const std::optional<Member> found = container.find([&](const format::Field&, const format::Type& type) {
    return templateOf(type.name) == templateOf(allocator.name);
  });
  if (found) return found->type().fields.empty() ? std::nullopt : found;
  if (allocator.size != 1) throw CopyError("its allocator '" + allocator.name + "' rebinds to another template");
  return std::nullopt;
}

bool mayStartContainer(std::span<const format::Type> types, const format::Type& type) {
  constexpr std::pair<std::string_view, std::size_t> arguments[] = {
      {"std::vector", 1},       {"std::deque", 1},     {"std::list", 1},     {"std::forward_list", 1},
      {"std::basic_string", 2}, {"std::_Rb_tree", 3},  {"std::_Rb_tree", 4}, {"std::_Hashtable", 2},
      {"std::_Hashtable", 4},   {"std::_Hashtable", 5}};
  for (const format::Type& container : types)
    for (const auto& [name, index] : arguments)
      if (container.libraryName == name && index < container.arguments.size() &&
          templateOf(types[container.arguments[index].type].name) == templateOf(type.name))
        return true;
  return false;
}

std::optional<std::uint64_t> resourcePointerIn(const Member& allocator) {
  if (const std::optional<std::uint64_t> own = pointerInPolymorphicAllocator(allocator)) return own;
  if (allocator.type().libraryName != "std::scoped_allocator_adaptor") return std::nullopt;
  const std::optional<Member> outer = allocator.find([](const format::Field&, const format::Type&) { return true; });
  return pointerInPolymorphicAllocator(*outer);
}

bool isByteArray(const Plan& plan) {
  if (plan.parts.empty()) return false;
  const Plan& inner = *plan.parts[0].plan;
  if (plan.type->libraryName == "std::array" && inner.type->kind == format::Kind::Array) return isByteArray(inner);
  return plan.type->kind == format::Kind::Array && inner.size == 1;
}

void markBuffers(Plan& arena) {
  for (Subobject& part : arena.parts)
    if (isByteArray(*part.plan)) part.isBookkeeping = true;
}

std::unique_ptr<Rule> withAllocator(std::unique_ptr<Rule> rule, const Allocator& allocator, const Plans& plans) {
  return std::make_unique<AllocatorRule>(std::move(rule), allocator, plans);
}

bool noteSourceOf(Region& block, const Allocator& allocator, const Memory& memory, Address owner) {
  block.hasAllocator = true;
  if (const Address pointer = allocator.resourceAt ? memory.read(owner + *allocator.resourceAt) : 0) {
    if (const Address resource = memory.onHost(pointer); isStandardResource(resource)) {
      block.resource = resource;
      return true;
    }
  }
  const std::optional<HeapAllocation> around = memory.heapBlockAround(block.address);
  if (!around || around->bytes.start != block.address || around->bytes.end < block.limit()) return false;
  // `aligned_alloc` wants a multiple of the alignment.
  const std::uint64_t step = std::max<std::uint64_t>(std::uint64_t{1} << around->form.alignmentBits, 16);
  if (around->bytes.end - block.limit() >= step) return false;
  block.spare = around->bytes.end - block.end();
  block.form = around->form.source;
  block.allocatorAlignmentBits = around->form.alignmentBits;
  return true;
}

bool isAlignedByHand(AddressRange block, AddressRange allocation) {
  const std::uint64_t extra = allocation.size() - block.size();
  const std::uint64_t alignment = std::bit_floor(extra + 1);
  constexpr std::uint64_t mallocAlignment = 16;
  return alignment > mallocAlignment && alignment <= 1U << pageBits && extra <= alignment + mallocAlignment &&
         block.start % alignment == 0 && block.start != allocation.start;
}

}  // namespace rhizome::runtime
