#include "runtime/image/named_values.hpp"

#include <fmt/format.h>

#include "runtime/image/file_format.hpp"
#include "runtime/support/standard_streams.hpp"
#include "runtime/types/library_objects.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime::image {
namespace {

constexpr std::string_view symbolMark = " #";
constexpr std::uint64_t nullDataMember = ~std::uint64_t{0};
/// In the order of the descriptions that the rule of a pointer to a resource gives.
constexpr std::array<std::string_view, 3> resourceNames{"new_delete_resource", "null_memory_resource", "arena"};

std::string_view withoutSymbol(std::string_view name) { return name.substr(0, name.find(symbolMark)); }
/// A member of a repeated base has primes after its name.
std::string_view withoutPrimes(std::string_view name) { return name.substr(0, name.find_last_not_of('\'') + 1); }

/// `void (*)()` is the usual type for keeping a pointer to any function.
bool mayPointTo(const Codec& pointer, std::string_view function) {
  const std::string& signature = pointer.type->signature;
  return signature == "void ()" || withoutSymbol(function).ends_with(": " + signature);
}

const format::NamedValue* memberNamed(const Codec& pointer, std::string_view name) {
  const auto found = std::ranges::find(pointer.type->namedValues, name, &format::NamedValue::name);
  return found == pointer.type->namedValues.end() ? nullptr : &*found;
}

std::string nameOfMember(const Codec& pointer, std::uint64_t value) {
  const auto found = std::ranges::find(pointer.type->namedValues, value, &format::NamedValue::value);
  if (found == pointer.type->namedValues.end()) throw CopyError("it selects no member that its class has");
  return found->name;
}

std::span<const StandardStream> streamsFor(const Codec& pointer, std::span<const StandardStream> all) {
  return pointer.stored->detail == "FILE" ? all.subspan(consoles.size()) : all.first(consoles.size());
}

}  // namespace

void NamedValues::Directory::add(const std::string& name, const std::string& symbol, Address address) {
  if (name.empty() || address == 0) return;
  const std::string unique = name + std::string(symbolMark) + symbol;
  names_.emplace(address, std::pair(name, unique));
  addresses_[unique] = address;
  if (const auto [known, isNew] = addresses_.try_emplace(name, address); known->second != address) known->second = 0;
}

std::vector<std::string> NamedValues::Directory::namesOf(Address address) const {
  std::vector<std::string> names;
  for (auto [next, end] = names_.equal_range(address); next != end; ++next)
    names.push_back(find(next->second.first) != 0 ? next->second.first : next->second.second);
  std::ranges::sort(names);
  return names;
}

Address NamedValues::Directory::find(std::string_view name) const {
  const auto found = addresses_.find(name);
  return found == addresses_.end() ? 0 : found->second;
}

NamedValues::NamedValues(const Module& module) {
  const format::Catalog& catalog = module.catalog();
  for (const format::Function& function : catalog.functions)
    functions_.add(function.name, catalog.symbols[function.symbol], addressOf(module.address(function.symbol)));
  const auto [generic, system, stream] = standardCategories();
  categories_.add("std::generic_category", "", generic);
  categories_.add("std::system_category", "", system);
  categories_.add("std::iostream_category", "", stream);
  for (const format::Type& type : catalog.types)
    for (const format::NamedValue& value : type.namedValues)
      if (value.variable != format::none)
        categories_.add(value.name, catalog.symbols[value.variable], addressOf(module.address(value.variable)));
}

std::string NamedValues::nameOf(const Codec& codec, Address at) const {
  const Address value = load(hostBytes(at));
  if (codec.variety == Variety::DataMemberPointer) return value == nullDataMember ? "" : nameOfMember(codec, value);
  if (value == 0) return "";
  switch (codec.variety) {
    case Variety::FunctionPointer: return nameOfFunction(codec, value);
    case Variety::MethodPointer: return nameOfMethod(codec, at);
    case Variety::Category: {
      const std::vector<std::string> names = categories_.namesOf(value);
      return names.empty() ? std::string(nameOfPlace) : names.front();
    }
    case Variety::ResourcePointer: {
      const std::optional<std::uint64_t> description = codec.plan->rule->describeForRestoring(at);
      return std::string(description ? resourceNames.at(*description) : nameOfPlace);
    }
    default: break;
  }
  const std::array all = standardStreams();
  for (const StandardStream& stream : streamsFor(codec, all))
    if (addressOf(stream.address) == value) return stream.name;
  throw CopyError("it points to a file other than stdout or stderr");
}

std::string NamedValues::nameOfFunction(const Codec& codec, Address function) const {
  const std::vector<std::string> names = functions_.namesOf(function);
  if (names.empty()) throw CopyError("no translated file takes the address of its function");
  for (const std::string& name : names)
    if (mayPointTo(codec, name)) return name;
  throw CopyError("it points to '" + names.front() + "', which has another type; keep it in a void (*)()");
}

std::string NamedValues::nameOfMethod(const Codec& codec, Address at) const {
  const Address function = load(hostBytes(at));
  const std::uint64_t adjustment = load(hostBytes(at + sizeof(Address))) << format::adjustmentShift;
  if (isVirtualCall(Word::Kind::MemberFunction, function)) return nameOfMember(codec, adjustment | function);
  const std::vector<std::string> names = functions_.namesOf(function);
  if (names.empty()) throw CopyError("no translated file takes the address of its function");
  for (const std::string& name : names)
    for (const format::NamedValue& member : codec.type->namedValues)
      if (member.value == adjustment && withoutPrimes(member.name) == withoutSymbol(name))
        return member.name + name.substr(withoutSymbol(name).size());
  throw CopyError("it selects no member that its class has");
}

void NamedValues::assign(const Codec& codec, Address at, std::string_view name, CopyResource& resource) const {
  if (name.empty()) {
    require(!codec.needsObject, "a reference is null");
    return store(hostBytes(at), codec.variety == Variety::DataMemberPointer ? nullDataMember : 0);
  }
  if (codec.variety == Variety::MethodPointer) {
    if (assignMethod(codec, at, name)) return;
  } else if (codec.variety == Variety::DataMemberPointer) {
    if (const format::NamedValue* member = memberNamed(codec, name)) return store(hostBytes(at), member->value);
  } else if (codec.variety == Variety::ResourcePointer) {
    if (const auto* const known = std::ranges::find(resourceNames, name); known != resourceNames.end())
      return codec.plan->rule->restore(at, known - resourceNames.begin(), resource);
  } else if (const Address address = addressNamed(codec, name)) {
    return store(hostBytes(at), address);
  }
  throw FormatError(
      fmt::format("a '{}' points to '{}', which this program lacks, has twice, or never takes the address of",
                  codec.type->name, name));
}

bool NamedValues::assignMethod(const Codec& codec, Address at, std::string_view name) const {
  const std::string_view plain = withoutSymbol(name);
  const format::NamedValue* const member = memberNamed(codec, plain);
  if (!member) return false;
  const std::uint64_t slot = member->value % (std::uint64_t{1} << format::adjustmentShift);
  const Address function =
      slot != 0 ? slot : functions_.find(std::string(withoutPrimes(plain)).append(name.substr(plain.size())));
  store(hostBytes(at), function);
  store(hostBytes(at + sizeof(Address)), member->value >> format::adjustmentShift);
  return function != 0;
}

Address NamedValues::addressNamed(const Codec& codec, std::string_view name) const {
  if (codec.variety == Variety::FunctionPointer) return mayPointTo(codec, name) ? functions_.find(name) : 0;
  if (codec.variety == Variety::Category) {
    const Address category = categories_.find(name);
    if (category != 0 && load(hostBytes(category)) == 0)
      throw FormatError(
          fmt::format("the error category '{}' is not constructed yet; use it once before loading", name));
    return category;
  }
  const std::array all = standardStreams();
  for (const StandardStream& stream : streamsFor(codec, all))
    if (stream.name == name) return addressOf(stream.address);
  return 0;
}

}  // namespace rhizome::runtime::image
