#include "runtime/types/path.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "rhizome/errors.hpp"
#include "runtime/types/numbers.hpp"

namespace rhizome::runtime {
namespace {

/// A path along a long chain keeps this many steps at each end.
constexpr std::size_t shownSteps = 64;

/// Empty bases and tail padding overlap their neighbours, so a part counts only if it has a value at that place.
bool hasContentAt(const Plan& plan, std::uint64_t offset, unsigned bit);

bool partHasContentAt(const Subobject& part, std::uint64_t offset, unsigned bit) {
  if (offset < part.offset || offset - part.offset >= std::max<std::uint64_t>(part.size(), 1)) return false;
  if (part.bitWidth != 0) return offset == part.offset && bit == part.bitOffset;
  return part.plan->size == 0 || hasContentAt(*part.plan, (offset - part.offset) % part.plan->size, bit);
}

const Subobject* partAt(const Plan& plan, std::uint64_t offset, unsigned bit) {
  const auto found =
      std::ranges::find_if(plan.parts, [&](const Subobject& part) { return partHasContentAt(part, offset, bit); });
  return found == plan.parts.end() ? nullptr : &*found;
}

bool hasContentAt(const Plan& plan, std::uint64_t offset, unsigned bit) {
  return plan.rule || plan.type->kind != format::Kind::Record || partAt(plan, offset, bit);
}

/// Names what is at `offset` in an object, down to a value or a slot. Returns the slot's rule, if it is one.
const Rule* enterParts(Expression& path, const Plan* plan, std::uint64_t offset, unsigned bit) {
  while (!plan->rule || offset != 0) {
    const Subobject* part = partAt(*plan, offset, bit);
    if (!part) break;
    offset -= part->offset;
    plan = part->plan;
    if (part->kind == Subobject::Kind::Member) path.member(part->name);
    if (part->kind == Subobject::Kind::TupleElement) path.get(part->count);
    if (part->kind == Subobject::Kind::Elements) {
      path.index(std::to_string(offset / plan->size));
      offset %= plan->size;
    }
  }
  return plan->rule;
}

/// The index by which `pointer` reaches the element of `array` that holds `address`.
std::string indexFrom(Address pointer, const Region& array, Address address) {
  const Address element = address - (address - array.address) % array.plan->size;
  return std::to_string(static_cast<std::int64_t>(element - pointer) / static_cast<std::int64_t>(array.plan->size));
}

/// Empty unless the object is a number or a string.
std::string literalOf(const Plan& plan, const Memory& memory, Address at) {
  if (isNumber(plan)) return Number(plan, memory.at(at, plan.size)).text();
  if (plan.rule && plan.rule->shape() == Rule::Shape::Text) return quoted(memory, Contents(*plan.rule, memory, at));
  return {};
}

}  // namespace

void throwRefusal(const std::string& path, const CopyError& error) {
  throw GraphError(fmt::format("cannot copy {}: {}", path.empty() ? "the object" : "'" + path + "'", error.what()));
}

std::string quoted(const Memory& memory, const Contents& text) {
  constexpr std::uint64_t shownCharacters = 200;
  if (text.count() == 0) return "\"\"";
  const Region& characters = text.regions().front();
  const std::uint64_t length = characters.count - 1;
  const std::uint64_t width = characters.plan->size;
  std::string result = "\"";
  for (std::uint64_t index = 0; index < std::min(length, shownCharacters); ++index) {
    std::uint64_t character = 0;
    std::memcpy(&character, memory.at(characters.address + index * width, width), width);
    if (character == '"' || character == '\\') result += '\\';
    const bool isPrintable = character >= ' ' && (width == 1 || character <= '~');
    result += isPrintable ? std::string(1, static_cast<char>(character)) : fmt::format("\\x{{{:x}}}", character);
  }
  return result + (length > shownCharacters ? fmt::format("\"... ({} characters)", length) : "\"");
}

void Expression::member(std::string_view name) {
  if (name.empty()) return;
  const bool isArrow = dereferences_ > 0 && !text_.empty();
  dereferences_ -= isArrow ? 1 : 0;
  bracket();
  if (!text_.empty()) text_ += isArrow ? "->" : ".";
  text_ += name;
}

void Expression::index(std::string_view index) {
  bracket();
  text_ += fmt::format("[{}]", index);
}

void Expression::get(std::uint64_t index) {
  text_ = fmt::format("std::get<{}>({})", index, text());
  dereferences_ = 0;
}

void Expression::skip(std::size_t steps) { member(fmt::format("/* {} more */", steps)); }

std::string Expression::text() const { return std::string(dereferences_, '*') + text_; }

void Expression::bracket() {
  if (dereferences_ > 0 && !text_.empty()) text_ = fmt::format("({})", text());
  dereferences_ = 0;
}

Expression Paths::to(std::uint32_t region, Address address, unsigned bit) const {
  std::vector<Step> steps{{region, address}};
  for (const Region* inner = &regions_[region]; inner->parent != format::none; inner = &regions_[inner->parent])
    if (!inner->isMemberArray)
      steps.push_back({inner->parent, inner->from});
    else
      steps.back().region = inner->parent;
  std::ranges::reverse(steps);

  Expression path;
  enterRoot(path, steps.front());
  const Rule* holder = nullptr;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (i == shownSteps && steps.size() > 2 * shownSteps) {
      if (holder) enterElement(path, *holder, steps[i]);
      path.skip(steps.size() - 2 * shownSteps);
      path.dereference();
      i = steps.size() - shownSteps;
      holder = nullptr;
    }
    const Region& current = regions_[steps[i].region];
    const Subobject part = holder ? enterElement(path, *holder, steps[i]) : Subobject{.plan = current.plan};
    const std::uint64_t offset = (steps[i].address - current.address) % std::max<std::uint64_t>(current.plan->size, 1);
    holder = enterParts(path, part.plan, offset - part.offset, i + 1 == steps.size() ? bit : 0);
  }
  return path;
}

std::optional<std::string> Paths::find(Address address, PathEnd wanted) const {
  // The best region truly holds the address. For a holder, it is then one that a kernel indexes, or the largest.
  const auto rankOf = [&](const Region& region) {
    const bool isHolder = wanted == PathEnd::Holder;
    return std::tuple(region.address <= address && address <= region.limit(), address < region.end(),
                      isHolder && region.isIndexed, !region.isBorrowed(), region.size());
  };
  const auto best = std::ranges::max_element(regions_, {}, rankOf);
  if (best == regions_.end() || !std::get<0>(rankOf(*best))) return std::nullopt;
  const std::uint32_t index = best - regions_.begin();
  if (wanted == PathEnd::Value && address < best->end()) return to(index, address).text();
  if (best->parent != format::none) return to(best->parent, best->from).text();
  Expression root;
  enterRoot(root, {index, best->address});
  return root.text();
}

void Paths::refuse(std::uint32_t region, Address address, const CopyError& error) const {
  throwRefusal(to(region, address).text(), error);
}

void Paths::refuseHolder(const Region& held, const CopyError& error) const {
  throwRefusal(held.parent == format::none ? "" : to(held.parent, held.from).text(), error);
}

Address Paths::pointerInto(const Region& array) const {
  const Region& holder = regions_[array.parent];
  const auto slot =
      std::ranges::find(holder.plan->slots, (array.from - holder.address) % holder.plan->size, &Slot::offset);
  const Contents contents(*slot->rule, memory_, array.from);
  return contents.regions().empty() ? array.address : contents.regions().front().address;
}

void Paths::enterRoot(Expression& path, const Step& step) const {
  const Region& root = regions_[step.region];
  if (root.ownership == Ownership::Variable) path.member(plans_.module().catalog().statics[root.from].name);
  if (!root.isIncludedByPointer || arrayNames_.empty()) return;
  const auto& [pointer, offset] = arrayNames_[root.from];
  path.member(pointer);
  path.index(indexFrom(root.address + offset, root, step.address));
}

Subobject Paths::enterElement(Expression& path, const Rule& rule, const Step& step) const {
  const Region& region = regions_[step.region];
  if (region.isIncludedByPointer) {
    path.index(indexFrom(pointerInto(region), region, step.address));
    return {.plan = region.plan};
  }
  // A container's allocator and comparator may lead to other things than its elements.
  if (region.isBookkeeping || (rule.shape() < Rule::Shape::Pointer && region.ownership == Ownership::Pointee))
    return {.plan = region.plan};
  switch (rule.shape()) {
    case Rule::Shape::Category:
    case Rule::Shape::Reference:
    case Rule::Shape::Holder: break;
    case Rule::Shape::Pointer:
    case Rule::Shape::Optional: path.dereference(); break;
    case Rule::Shape::Variant: path.get(rule.selection(memory_, region.from)); break;
    case Rule::Shape::Map:
    case Rule::Shape::UnorderedMap: {
      const Subobject key = partOfNode(*region.plan, "first");
      const Subobject value = partOfNode(*region.plan, "second");
      const std::string literal = literalOf(*key.plan, memory_, region.address + key.offset);
      if (!literal.empty() && step.address >= region.address + value.offset) {
        path.index(literal);
        return value;
      }
      [[fallthrough]];
    }
    default: path.index(std::to_string(positionOf(rule, step)));
  }
  return {.plan = region.plan};
}

std::uint64_t Paths::positionOf(const Rule& rule, const Step& step) const {
  const Contents contents(rule, memory_, regions_[step.region].from);
  // A piece of a batch numbers its kernels as the whole batch does.
  const Region& holder = regions_[regions_[step.region].parent];
  const bool isBatch = holder.plan->type->libraryName == "rhizome::detail::Each";
  std::uint64_t before = isBatch ? memory_.read(holder.address + holder.plan->type->fields.back().offset) : 0;
  for (const Region& run : contents.regions()) {
    if (step.address - run.address < run.size()) return before + (step.address - run.address) / run.plan->size;
    before += run.count;
  }
  return 0;
}

Subobject partOfNode(const Plan& node, std::string_view name) {
  const Subobject& pair = node.parts.front();
  const auto found = std::ranges::find(pair.plan->parts, name, &Subobject::name);
  if (found == pair.plan->parts.end()) return pair;
  return {.offset = pair.offset + found->offset, .plan = found->plan};
}

}  // namespace rhizome::runtime
