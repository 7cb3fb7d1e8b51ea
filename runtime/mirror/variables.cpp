#include "runtime/mirror/variables.hpp"

namespace rhizome::runtime::mirror {

Region Variable::region(const Plans& plans) const {
  const Plan& plan = type == format::none ? plans.byte() : plans.of(type);
  return {.address = bytes.start, .plan = &plan, .count = bytes.size() / plan.size, .ownership = Ownership::View};
}

Variable* Variables::holding(AddressRange host) {
  const auto after = byStart_.upper_bound(host.start);
  Variable* const before = after == byStart_.begin() ? nullptr : &std::prev(after)->second;
  return before && before->bytes.contains(host) ? before : nullptr;
}

Variables::List Variables::overlapping(AddressRange host) {
  List found;
  auto next = byStart_.upper_bound(host.start);
  if (next != byStart_.begin()) --next;
  for (; next != byStart_.end() && next->first < host.end; ++next)
    if (next->second.bytes.meets(host)) found.push_back(&next->second);
  return found;
}

void Variables::add(Variable added) {
  for (const Variable* old : overlapping(added.bytes)) {
    if (!added.bytes.contains(old->bytes)) {
      const AddressRange both{std::min(added.bytes.start, old->bytes.start), std::max(added.bytes.end, old->bytes.end)};
      added.seen.insert(added.seen.begin(), added.bytes.start - both.start, std::byte());
      added.seen.resize(both.size());
      added.bytes = both;
      if (old->type != added.type) added.type = format::none;
    }
    std::ranges::copy_if(old->texts, std::back_inserter(added.texts),
                         [&](Address text) { return std::ranges::count(added.texts, text) == 0; });
    std::ranges::copy(old->seen, added.seenAt(old->bytes.start));
  }
  remove(added.bytes);
  byStart_.emplace(added.bytes.start, std::move(added));
}

void Variables::remove(AddressRange host) {
  for (const Variable* variable : overlapping(host)) byStart_.erase(Address{variable->bytes.start});
}

void Variables::refresh(AddressRange host) {
  for (Variable* variable : overlapping(host)) {
    const AddressRange part = variable->bytes.within(host);
    std::memcpy(variable->seenAt(part.start), hostBytes(part.start), part.size());
  }
}

std::string joinPaths(const std::string& first, const std::string& rest) {
  if (first.empty() || rest.empty()) return first + rest;
  if (rest.starts_with('*')) return '*' + joinPaths(first, rest.substr(1));
  if (!first.starts_with('*')) return first + (rest.starts_with('[') ? "" : ".") + rest;
  return rest.starts_with('[') ? '(' + first + ')' + rest : first.substr(1) + "->" + rest;
}

}  // namespace rhizome::runtime::mirror
