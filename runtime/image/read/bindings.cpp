#include "runtime/image/read/bindings.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "runtime/image/read/defaults.hpp"

namespace rhizome::runtime::image {
namespace {

/// Errors that start like this name the member that is at fault.
constexpr std::string_view memberPrefix = "member '";
/// Many types may repeat one error, whose names are the image's to choose.
constexpr std::size_t longestError = 1000;

std::string aboutMember(const Codec& record, const StoredMember& member, std::string_view fault) {
  return fmt::format("{}{}' of '{}' {}", memberPrefix, member.name, record.stored->name, fault);
}

bool isWidening(const StoredType& from, const StoredType& to) {
  if (from.family == "enum") return to.isInteger() && (from.size == to.size || std::max(from.size, to.size) <= 8);
  if (from.kind == Kind::Unsigned && to.kind == Kind::Signed) return from.size < to.size;
  return from.kind == to.kind && from.size <= to.size;
}

bool haveOneForm(const StoredType& from, const Codec& host, const Schema& schema) {
  const StoredType& to = *host.stored;
  if (from.family != to.family || from.detail != to.detail || (host.isMatchedByName && from.name != to.name))
    return false;
  if (from.isNumber()) return isWidening(from, to) && (from.isInteger() || from.kind == to.kind);
  if (from.kind != to.kind || from.count != to.count || from.hasAllocator != to.hasAllocator ||
      from.isNullable != to.isNullable || (from.element == format::none) != (to.element == format::none) ||
      (from.hashes != StoredHashes::None && host.variety != Variety::HashTable))
    return false;
  if (from.kind == Kind::String || from.kind == Kind::Bits) return schema[from.element].size == host.element->size;
  return from.kind != Kind::Union || from.size == to.size;
}

void matchEnumerators(Codec& codec, const StoredType& now) {
  std::map<std::uint64_t, std::optional<std::uint64_t>> values;
  std::unordered_map<std::string_view, std::uint64_t> byName;
  for (const auto& [name, value] : now.enumerators) byName.emplace(name, value);
  // Of two names for one value, the first that still exists counts.
  for (const auto& [name, value] : codec.stored->enumerators)
    if (std::optional<std::uint64_t>& renumbered = values[value]; !renumbered && byName.contains(name))
      renumbered = byName.at(name);
  if (codec.size > sizeof(std::uint64_t) ||
      std::ranges::all_of(values, [](const auto& one) { return one.first == one.second; }))
    return;
  codec.renumbering.emplace(values.begin(), values.end());
  codec.mayChangeOrder = true;
}

/// A base that only has functions may come and go.
bool holdsNothing(const Codec& base, int levels = 3) {
  const auto isEmptyBase = [&](const CodecMember& member) {
    return member.stored->isBase && levels > 0 && holdsNothing(*member.type, levels - 1);
  };
  return base.stored->kind == Kind::Record && base.transients.empty() && base.members.size() <= 8 &&
         std::ranges::all_of(base.members, isEmptyBase);
}

/// Whether a direct base of `record` has a member of this name.
bool isInBase(const Codec& record, const std::string& name) {
  return std::ranges::any_of(record.members, [&](const CodecMember& base) {
    return base.stored->isBase &&
           std::ranges::any_of(base.type->members, [&](const CodecMember& one) { return one.stored->name == name; });
  });
}

bool isUsersClass(const Codec& codec) {
  return (codec.stored->kind == Kind::Record || codec.stored->kind == Kind::Union) && codec.stored->family.empty();
}

}  // namespace

Bindings::Bindings(const HostTypes& host, const ImageInput& input, const Codec& root)
    : host_(host), input_(input), pointees_(input.file().schema.size()), named_(pointees_.size()) {
  root_ = pointees_[0] = &bind(0, root);
  finish();
  if (root_->error.starts_with(memberPrefix)) throw FormatError(root_->error);
  if (!root_->error.empty() && root_->stored->name == root.stored->name) throw FormatError(root_->error);
  if (!root_->error.empty()) throw FormatError("it holds a '" + root_->stored->name + "'");
  // Classes come first, since their pointers say what has become of the others.
  for (const bool wantsClasses : {true, false})
    for (const StoredPart& part : input.file().parts)
      for (const TypeIndex type : part.types)
        if (!named_[type] && (!wantsClasses || isUsersClass(input.skipping(type)))) bindNamed(type);
}

Codec& Bindings::bind(TypeIndex stored, const Codec& host) {
  Codec*& known = pairs_[{stored, host.index}];
  if (known) return *known;
  known = unfinished_.emplace_back(&codecs_.emplace_back(host));
  known->stored = &input_.file().schema[stored];
  known->isSummarized = false;
  known->members.clear();
  return *known;
}

void Bindings::bindNamed(TypeIndex type) {
  std::string whyNot;
  const Codec* codec = pointees_[type];
  if (const Codec* const host = codec ? nullptr : findByName(input_.file().schema[type], whyNot)) {
    codec = &bind(type, *host);
    finish();
  }
  if (codec && codec->error.empty()) {
    named_[type] = codec;
    return;
  }
  Codec& skipped = codecs_.emplace_back(input_.skipping(type));
  skipped.error = codec ? codec->error : whyNot;
  named_[type] = &skipped;
}

const Codec* Bindings::findByName(const StoredType& stored, std::string& whyNot) const {
  std::vector<const Codec*> found = host_.named(stored.name);
  const bool isAmbiguous = found.size() > 1 || !stored.key.empty();
  // The key of a type that is local to its file ends with a hash of paths, which counts only if the rest does not tell.
  for (const char end : {'.', '\0'}) {
    const auto start = [end](std::string_view key) { return key.substr(0, key.find(end)); };
    if (isAmbiguous && (end == '.' || found.size() > 1))
      std::erase_if(found, [&](const Codec* one) { return !one->type || start(one->type->key) != start(stored.key); });
  }
  if (found.size() == 1) return found.front();
  whyNot = isAmbiguous ? fmt::format("it holds a '{}', and nothing says which type of that name it is", stored.name)
                       : fmt::format("it holds a '{}', and this program has no such type", stored.name);
  return nullptr;
}

void Bindings::finish() {
  for (std::size_t next = 0; next < unfinished_.size();) {
    Codec& codec = *unfinished_[next++];
    match(codec, host_[codec.index]);
    if (!codec.error.empty()) {
      codec.kind = Kind::Opaque;
      codec.members.clear();
    }
    if (codec.kind == Kind::Opaque) continue;
    if (codec.element) uses_[codec.element].push_back({&codec, nullptr});
    for (const CodecMember& member : codec.members) uses_[member.type].push_back({&codec, &member});
  }
  const std::vector<Codec*> fresh = std::exchange(unfinished_, {});
  for (const Codec* codec : fresh) summarize(*codec);
  spreadChanges(fresh);
  for (Codec* codec : fresh) {
    if (codec->kind == Kind::Union && !codec->isUnchanged)
      codec->error =
          fmt::format("the union '{}' has changed, and nothing says which member is active", codec->stored->name);
    if (codec->variety == Variety::Heap && codec->mayChangeOrder && !codec->keys.function)
      codec->error = fmt::format("the elements of a '{}' may compare differently now", codec->stored->name);
  }
  spreadErrors(fresh);
  uses_ = {};
}

void Bindings::match(Codec& codec, const Codec& host) {
  const StoredType& stored = *codec.stored;
  // A type that either side could not describe is an error only if the image has a value of it.
  if ((stored.kind == Kind::Opaque || host.kind == Kind::Opaque) && stored.name == host.stored->name) {
    codec.kind = Kind::Opaque;
    return;
  }
  if (!haveOneForm(stored, host, input_.file().schema)) {
    codec.error = fmt::format("a '{}' has become {} '{}'", stored.name,
                              stored.name == host.stored->name ? "another kind of" : "a", host.stored->name);
    return;
  }
  if (stored.isInteger()) matchEnumerators(codec, *host.stored);
  codec.mayChangeHash = codec.renumbering || (stored.isNumber() && stored.size != host.size);
  if (host.element) {
    codec.element = &bind(stored.element, *host.element);
    const bool isPointer = host.kind >= Kind::Shared;
    if (isPointer && !pointees_[stored.element]) pointees_[stored.element] = codec.element;
  }
  matchMembers(codec, host);
}

void Bindings::matchMembers(Codec& codec, const Codec& host) {
  const auto fail = [&](const StoredMember& member, std::string_view fault) {
    codec.error = isUsersClass(codec) ? aboutMember(codec, member, fault)
                                      : fmt::format("a '{}' has become a '{}'", codec.stored->name, host.stored->name);
  };
  const bool mayDiffer = isUsersClass(codec) && codec.kind == Kind::Record;
  std::vector<bool> isMatched(host.members.size());
  std::size_t last = 0;
  const Codec& before = input_.skipping(codec.stored - input_.file().schema.data());
  for (const StoredMember& member : codec.stored->members) {
    std::size_t index = 0;
    while (index < host.members.size() && (isMatched[index] || host.members[index].stored->name != member.name ||
                                           host.members[index].stored->isBase != member.isBase))
      ++index;
    if (index == host.members.size()) {
      const Codec& skipped = input_.skipping(member.type);
      if (member.isBase ? codec.kind != Kind::Record || !holdsNothing(skipped) : !mayDiffer)
        return fail(member, member.isBase ? "is a base that it no longer has" : "is gone");
      if (isInBase(host, member.name) && !isInBase(before, member.name)) return fail(member, "has moved into a base");
      codec.members.push_back({&member, &skipped});
      dropsMembers_ = true;
      codec.mayChangeOrder = codec.mayChangeOrder || !member.isBase;
      continue;
    }
    CodecMember now = host.members[index];
    if (now.bitWidth != 0 && (member.bitWidth == 0 || member.bitWidth > now.bitWidth))
      return fail(member, "has fewer bits now");
    if (codec.kind == Kind::Choice && index != codec.members.size()) return fail(member, "has moved");
    now.stored = &member;
    now.type = &bind(member.type, *now.type);
    codec.members.push_back(now);
    isMatched[index] = true;
    codec.mayChangeOrder = codec.mayChangeOrder || (codec.kind == Kind::Record && index < std::exchange(last, index));
  }
  for (std::size_t index = 0; index < host.members.size(); ++index) {
    const CodecMember& member = host.members[index];
    if (isMatched[index] || codec.kind == Kind::Union || (member.stored->isBase && holdsNothing(*member.type)))
      continue;
    if (!mayDiffer || member.stored->isBase) return fail(*member.stored, "is a base that it did not have");
    if (isInBase(before, member.stored->name) && !isInBase(host, member.stored->name))
      return fail(*member.stored, "has moved out of a base");
    if (const std::string why = whyNoDefault(host_, member); !why.empty())
      return fail(*member.stored, "is new, and " + why);
    codec.added.push_back(member);
  }
  codec.mayChangeHash = codec.mayChangeHash || codec.mayChangeOrder || !codec.added.empty();
}

/// A comparator may follow a pointer to an enum, but the order of members matters only to an object's own `<=>`.
void Bindings::spreadChanges(std::span<Codec* const> fresh) {
  const auto spread = [&](bool Codec::* change, const auto& startsAt, bool crossesPointers) {
    std::vector<const Codec*> pending;
    std::unordered_set<const Codec*> reached;
    for (const Codec* codec : fresh) {
      if (startsAt(*codec)) pending.push_back(codec);
      for (const CodecMember& member : codec->members)
        if (startsAt(*member.type)) pending.push_back(member.type);
      if (codec->element && startsAt(*codec->element)) pending.push_back(codec->element);
    }
    while (!pending.empty()) {
      const Codec* const changed = pending.back();
      pending.pop_back();
      if (!reached.insert(changed).second) continue;
      for (const auto& [user, member] : uses_[changed])
        if (crossesPointers || user->kind < Kind::Box) {
          user->*change = true;
          pending.push_back(user);
        }
    }
  };
  spread(&Codec::mayChangeOrder, [](const Codec& codec) { return codec.mayChangeOrder; }, false);
  spread(&Codec::mayChangeOrder, [](const Codec& codec) { return codec.renumbering.has_value(); }, true);
  spread(&Codec::mayChangeHash, [](const Codec& codec) { return codec.mayChangeHash; }, true);
}

void Bindings::spreadErrors(std::span<Codec* const> fresh) {
  std::deque<const Codec*> pending;
  for (const Codec* codec : fresh) {
    if (!codec->error.empty()) pending.push_back(codec);
    if (codec->element && !codec->element->error.empty()) pending.push_back(codec->element);
    for (const CodecMember& member : codec->members)
      if (!member.type->error.empty()) pending.push_back(member.type);
  }
  for (std::unordered_set<const Codec*> done; !pending.empty(); pending.pop_front()) {
    const Codec& failed = *pending.front();
    if (!done.insert(&failed).second) continue;
    for (const auto& [user, member] : uses_[&failed]) {
      if (!user->error.empty()) continue;
      const std::string& now = host_[failed.index].stored->name;
      const std::string cause = failed.error.substr(0, longestError);
      if (cause.starts_with(memberPrefix) || !member || !isUsersClass(*user))
        user->error = cause;
      else if (failed.stored->name != now)
        user->error =
            aboutMember(*user, *member->stored,
                        fmt::format("was a '{}', and is now a '{}'", failed.stored->name.substr(0, longestError), now));
      else
        user->error = aboutMember(*user, *member->stored, "cannot be converted: " + cause);
      pending.push_back(user);
    }
  }
}

}  // namespace rhizome::runtime::image
