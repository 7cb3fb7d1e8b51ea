#include "runtime/marshal/row_rules.hpp"

#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime {
namespace {

bool hasManyNodes(const NodeChain& chain, Address container) try {
  if (const std::optional<std::uint64_t> count = chain.count(container)) return *count >= fewestPackedObjects;
  Address node = 0;
  for (std::uint64_t count = 0; count < fewestPackedObjects; ++count)
    if (node = chain.next(container, node); node == 0) return false;
  return true;
} catch (const CopyError&) {
  return false;
}

}  // namespace

void giveUp() { throw CopyError("it cannot be packed"); }

bool isSimpleRow(const Plan& plan) {
  return plan.slots.empty() && !plan.isOpaque &&
         std::ranges::all_of(plan.words, [](const Word& word) { return word.kind == Word::Kind::Vtable; });
}

bool hasSimpleRows(const Region& array) {
  std::size_t wordCount = 0;
  for (const Slot& slot : array.plan->slots) {
    const RowForm form = slot.rule->rowForm();
    if (!form.element || slot.rule->plan()->allocator || !isSimpleRow(*form.element)) return false;
    wordCount += form.wordCount;
  }
  return array.ownership != Ownership::Inline && wordCount == array.plan->words.size();
}

bool isPartOf(const Region& target, const Plan& plan, AddressRange outer) {
  if (!outer.contains(target.bytes())) return false;
  if (plan.isPlain()) return target.plan->isPlain();
  const Address object = target.address - (target.address - outer.start) % plan.size;
  if (&plan == target.plan && object == target.address) return true;
  return std::ranges::any_of(plan.parts, [&](const Subobject& part) {
    return isPartOf(target, *part.plan, AddressRange::of(object + part.offset, part.size()));
  });
}

bool mayEndArray(const Region& target, const Plan& plan, Ownership ownership) {
  return target.plan->isFlat() || !plan.arrayEnds.empty() ||
         (&plan == target.plan && ownership != Ownership::Pointee && ownership != Ownership::Owned);
}

bool PackedRows::suits(const Region& holder, Rows rows) {
  const bool isArray = holder.ownership == Ownership::Storage || holder.ownership == Ownership::View;
  if (rows == Rows::Apart || holder.isBookkeeping || holder.isIncludedByPointer || holder.plan->isPlain()) return false;
  if (isArray && hasSimpleRows(holder)) return true;
  if (rows != Rows::Packed || holder.mayBeUninitialized || !holder.plan->arrayListers.empty()) return false;
  if (holder.ownership != Ownership::Inline) return isArray;
  const NodeChain* const chain = holder.plan->rule ? holder.plan->rule->chain() : nullptr;
  return !chain || hasManyNodes(*chain, holder.address);
}

}  // namespace rhizome::runtime
