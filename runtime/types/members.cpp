#include "runtime/types/members.hpp"

#include <fmt/format.h>

#include <deque>

#include "runtime/types/rule.hpp"

namespace rhizome::runtime {

std::optional<Member> Member::find(const Test& test) const {
  for (std::deque<Member> pending{*this}; !pending.empty(); pending.pop_front()) {
    for (const format::Field& field : pending.front().type().fields) {
      const Member part(types_, field.type, pending.front().offset_ + field.offset);
      if (test(field, part.type())) return part;
      const bool isAnonymous = field.name.empty() && field.role == format::Field::Role::Member;
      if (isAnonymous || !part.type().libraryName.empty()) pending.push_back(part);
    }
  }
  return std::nullopt;
}

Member Member::operator[](std::string_view name) const {
  const auto found = find([&](const format::Field& field, const format::Type&) { return field.name == name; });
  if (!found) reject();
  return *found;
}

Member Member::tupleElement(std::uint64_t index) const {
  const auto head = find([&](const format::Field&, const format::Type& type) {
    return type.libraryName == "std::_Head_base" && type.arguments.at(0).value == index;
  });
  if (!head) reject();
  return {types_, head->argument(1).type, head->offset_};
}

const format::TemplateArgument& Member::argument(std::size_t index) const {
  if (index >= type().arguments.size()) reject();
  return type().arguments[index];
}

bool Member::hasStandardAllocator(std::size_t index) const {
  // An allocator that the program never completes has a name and no other description.
  return argumentType(index).libraryName == "std::allocator" || argumentType(index).name.starts_with("std::allocator<");
}

Member Member::asRawPointer() const {
  if (type().kind != format::Kind::Pointer)
    throw CopyError("it holds a '" + type().name + "' in place of a raw pointer");
  return *this;
}

void Member::reject() const {
  throw CopyError(fmt::format("'{}' is not the libstdc++ class that Rhizome knows", type().name));
}

}  // namespace rhizome::runtime
