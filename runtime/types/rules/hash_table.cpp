// The rule for the table inside `std::unordered_map`, `std::unordered_set` and their `multi` forms.
#include "runtime/types/rules/nodes.hpp"

namespace rhizome::runtime {
namespace {

/// All nodes are on one list, and each bucket points to the node before its first.
class HashTableRule final : public AssociationRule {
 public:
  HashTableRule(PlanBuilder& builder, const Member& head)
      : AssociationRule(builder, Shape::UnorderedMap, Shape::UnorderedSet),
        node_(nodePlan(builder, head.typeId(), builder.self().argument(1).type, cachesHashes(builder))),
        bucket_(builder.synthesize(sizeof(Address), alignof(Address),
                                   [](PlanBuilder& bucket) { bucket.addWord(0, Word::Kind::Object); })),
        first_(builder.addPointer(head["_M_nxt"])),
        count_(builder.addSelector(builder.self()["_M_element_count"])),
        buckets_(builder.addPointer(builder.self()["_M_buckets"])),
        bucketCount_(builder.addSelector(builder.self()["_M_bucket_count"])),
        singleBucket_(builder.self()["_M_single_bucket"].offset()) {
    addLinks(builder, builder.self()["_M_rehash_policy"]);
  }

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    const Address buckets = memory.read(at + buckets_);
    if (buckets == 0) return;
    const std::uint64_t count = memory.read(at + count_);
    if (count > 0) requireMovableKeys();
    tracer.reach({.address = buckets,
                  .plan = &bucket_,
                  .count = memory.read(at + bucketCount_),
                  .ownership = buckets == at + singleBucket_ ? Ownership::Inline : Ownership::Storage,
                  .isBookkeeping = true});
    Address link = at + first_;
    for (std::uint64_t index = 0; index < count; ++index) {
      link = memory.read(link);
      tracer.reach({.address = link, .plan = &node_, .ownership = Ownership::Storage});
    }
  }

 private:
  static bool cachesHashes(const PlanBuilder& builder) {
    constexpr std::size_t traits = 9;
    return Member(builder.types(), builder.self().argument(traits).type).argument(0).value != 0;
  }

  const Plan& node_;
  const Plan& bucket_;
  std::uint64_t first_;
  std::uint64_t count_;
  std::uint64_t buckets_;
  std::uint64_t bucketCount_;
  std::uint64_t singleBucket_;
};

}  // namespace

void describeHashTable(PlanBuilder& builder) {
  constexpr std::size_t allocator = 2;
  constexpr std::size_t equality = 4;
  constexpr std::size_t hash = 5;
  builder.self().requireStandardAllocator(allocator);
  builder.addFunctor(equality);
  builder.addFunctor(hash);
  builder.setRule(std::make_unique<HashTableRule>(builder, builder.self()["_M_before_begin"]));
}

}  // namespace rhizome::runtime
