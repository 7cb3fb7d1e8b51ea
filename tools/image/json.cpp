// Goes through the values twice. The first time finds the path of each, so that the second can say where pointers lead.
#include "tools/image/json.hpp"

#include <bit>
#include <climits>
#include <cmath>
#include <unordered_map>

#include "runtime/image/read/value_parser.hpp"

namespace rhizome::tools {
namespace {

using namespace runtime::image;

/// A value that lies deeper is listed by itself, so that a long list needs no deep stack.
constexpr int mostDepth = 48;

constexpr std::array kindNames{"bool",   "signed",  "unsigned", "float", "union",    "array",
                               "record", "choice",  "string",   "bits",  "sequence", "box",
                               "shared", "pointer", "view",     "name",  "opaque"};

std::string hexOf(std::span<const std::byte> bytes) {
  std::string text = "0x";
  for (const std::byte byte : bytes)
    for (const int shift : {4, 0}) text += "0123456789abcdef"[std::to_integer<int>(byte) >> shift & 15];
  return text;
}

std::string textOf(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Json numberOf(const StoredType& type, const std::byte* bytes) {
  if (type.size > sizeof(std::uint64_t)) {
    std::vector<std::byte> reversed(bytes, bytes + type.size);
    std::ranges::reverse(reversed);
    return hexOf(reversed);
  }
  if (type.kind == Kind::Float) {
    const double real = type.size == 8   ? runtime::load<double>(bytes)
                        : type.size == 4 ? runtime::load<float>(bytes)
                                         : static_cast<float>(runtime::load<_Float16>(bytes));
    return std::isfinite(real) ? Json(real) : Json(std::to_string(real));
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, type.size);
  const unsigned unused = 64 - type.size * CHAR_BIT;
  if (type.kind == Kind::Signed) bits = static_cast<std::int64_t>(bits << unused) >> unused;
  if (const auto named = std::ranges::find(type.enumerators, bits, &Enumerator::value); named != type.enumerators.end())
    return named->name;
  return type.kind == Kind::Bool     ? Json(bits != 0)
         : type.kind == Kind::Signed ? Json(static_cast<std::int64_t>(bits))
                                     : Json(bits);
}

void appendNumbers(const StoredType& type, std::span<const std::byte> bytes, Json& list) {
  for (; !bytes.empty(); bytes = bytes.subspan(type.size)) list.push_back(numberOf(type, bytes.data()));
}

Json describeType(const StoredType& type, const Schema& schema) {
  Json described{{"name", type.name}, {"kind", kindNames.at(static_cast<std::size_t>(type.kind))}, {"size", type.size}};
  if (type.element != format::none) described["element"] = schema[type.element].name;
  for (const StoredMember& member : type.members)
    described["members"].push_back(
        {{"name", member.name}, {"type", schema[member.type].name}, {"offset", member.offset}});
  for (const auto& [name, value] : type.enumerators)
    described["enumerators"][name] = type.kind == Kind::Signed ? Json(static_cast<std::int64_t>(value)) : Json(value);
  return described;
}

class Describer {
 public:
  explicit Describer(const ValueTree& tree) : tree_(tree), schema_(tree.file().schema) {}

  Json describe() {
    Json image{{"version", formatVersion}, {"type", schema_[0].name}, {"types", Json::array()}};
    for (const StoredType& type : schema_) image["types"].push_back(describeType(type, schema_));
    if (tree_.file().hasPlaces) objects();
    knowsPaths_ = true;
    image.update(objects());
    return image;
  }

 private:
  Json objects() {
    const Place root = tree_.file().root;
    const Value& rootRegion = tree_.region(root.region);
    const auto isRoot = [&](const Value& block) {
      return block.children.size() == 1 && block.children.data() == &rootRegion && rootRegion.number == 1;
    };
    Json all{{"root", nullptr}};
    for (const Value& block : tree_.blocks()) {
      if (isRoot(block))
        all["root"] = object(block, "root");
      else
        all["blocks"].push_back(
            object(block, "blocks[" + std::to_string(all.contains("blocks") ? all["blocks"].size() : 0) + "]"));
    }
    for (std::size_t index = 0; const Value& shared : tree_.sharedObjects())
      all["shared"].push_back(object(shared, "shared[" + std::to_string(index++) + "]"));
    for (std::size_t index = 0; index < deep_.size(); ++index) {
      Json next = value(*deep_[index], "deep[" + std::to_string(index) + "]", 0);
      all["deep"].push_back(std::move(next));
    }
    deep_.clear();
    if (std::ranges::none_of(tree_.blocks(), isRoot)) all["root"] = referenceTo(root, schema_.data());
    return all;
  }

  /// A block or a shared object. Most have one run, of one object.
  Json object(const Value& object, const std::string& path) {
    if (object.children.size() == 1) return run(object.children[0], path);
    Json runs;
    for (const Value& one : object.children) runs.push_back(run(one, path + "[" + std::to_string(runs.size()) + "]"));
    return runs;
  }

  Json run(const Value& run, const std::string& path) {
    if (run.children.empty()) {
      paths_[&run] = {path, run.type, false};
      return {{"$unused", run.number}, {"$type", run.type->name}};
    }
    return run.number == 1 ? only(run, path, 0, /*namesType=*/true) : elements(run, *run.type, path, 0);
  }

  /// The one object of a box, a choice or a run.
  Json only(const Value& holder, const std::string& path, int depth, bool namesType) {
    const Value& held = holder.children.front();
    notePath(holder, {path, held.type, true});
    Json described = value(held, path, depth + 1);
    if (!namesType) return described;
    Json named{{"$type", held.type->name}};
    held.type->kind == Kind::Record&& depth < mostDepth ? named.update(described)
                                                        : static_cast<void>(named["$value"] = std::move(described));
    return named;
  }

  Json elements(const Value& container, const StoredType& type, const std::string& path, int depth) {
    notePath(container, {path, &type, false});
    Json list = Json::array();
    for (const Value& child : container.children) {
      if (type.isNumber())
        appendNumbers(type, child.bytes, list);
      else
        list.push_back(value(child, path + "[" + std::to_string(list.size()) + "]", depth + 1));
    }
    return list;
  }

  Json value(const Value& value, const std::string& path, int depth) {
    const StoredType& type = *value.type;
    if (depth > mostDepth) {
      deep_.push_back(&value);
      return {{"$ref", "deep[" + std::to_string(deep_.size() - 1) + "]"}};
    }
    const StoredType* const element = type.element == format::none ? nullptr : &schema_[type.element];
    switch (type.kind) {
      case Kind::Union: return hexOf(value.bytes);
      case Kind::Array: return elements(value, *element, path, depth);
      case Kind::Sequence:
        return type.isNullable && value.number == 0 ? Json() : elements(value, *element, path, depth);
      case Kind::Record: return record(value, path, depth);
      case Kind::Choice:
        return value.children.empty() ? Json() : only(value, path, depth, type.family == "std::variant");
      case Kind::Box:
        return value.children.empty() ? Json() : only(value, path, depth, value.children[0].type != element);
      case Kind::String:
      case Kind::Bits: return text(value, *element, path);
      case Kind::Name:
        if (!value.place) return value.bytes.empty() ? Json() : Json(textOf(value.bytes));
        [[fallthrough]];
      case Kind::Shared:
      case Kind::Pointer:
      case Kind::View: return pointer(value, element);
      default: return numberOf(type, value.bytes.data());
    }
  }

  Json record(const Value& record, const std::string& path, int depth) {
    Json members = Json::object();
    for (std::size_t index = 0; index < record.children.size(); ++index) {
      const std::string& name = record.type->members[index].name;
      Json member = value(record.children[index], std::string(path).append(".").append(name), depth + 1);
      members[name] = std::move(member);
    }
    return members;
  }

  Json text(const Value& value, const StoredType& element, const std::string& path) {
    notePath(value, {path, &element, false});
    Json list = Json::array();
    if (value.type->kind == Kind::String && element.size == 1) return textOf(value.bytes);
    if (value.type->kind == Kind::String) appendNumbers(element, value.bytes, list);
    for (std::uint64_t bit = 0; value.type->kind == Kind::Bits && bit < value.number; ++bit)
      list.push_back((std::to_integer<int>(value.bytes[bit / CHAR_BIT]) >> bit % CHAR_BIT & 1) != 0);
    return list;
  }

  Json pointer(const Value& value, const StoredType* pointee) const {
    const Kind kind = value.type->kind;
    if (kind == Kind::Shared && static_cast<Share>(value.number % 4) == Share::Own)
      return {{"$ref", "shared[" + std::to_string((value.number >> 2) - 1) + "]"}};
    if (!value.place) return kind == Kind::View ? Json::array() : Json();
    Place place = *value.place;
    if (pointee && value.type->family.find("iterator") != std::string::npos) place.offset *= pointee->size;
    Json reference = referenceTo(place, pointee);
    if (kind == Kind::View) reference["$length"] = value.number;
    return reference;
  }

  [[nodiscard]] Json referenceTo(const Place& place, const StoredType* pointee) const {
    const auto found = paths_.find(&tree_.region(place.region));
    if (found == paths_.end()) return {{"$ref", "?"}};
    auto [path, type, isOne] = found->second;
    std::uint64_t offset = place.offset;
    for (int depth = 0; depth < mostDepth; ++depth) {
      const std::uint64_t size = std::max<std::uint64_t>(type->size, 1);
      if (!isOne || offset >= size) path += "[" + std::to_string(offset / size) + "]";
      offset %= size;
      if (offset == 0 && (!pointee || type->name == pointee->name)) break;
      const auto member = std::ranges::find_if(
          type->members, [&](const StoredMember& one) { return offset - one.offset < schema_[one.type].size; });
      isOne = type->kind == Kind::Record;
      if (isOne ? member == type->members.end() : type->kind != Kind::Array) break;
      if (isOne) path += "." + member->name;
      offset -= isOne ? member->offset : 0;
      type = &schema_[isOne ? member->type : type->element];
    }
    return {{"$ref", offset == 0 ? path : path + " + " + std::to_string(offset) + " bytes"}};
  }

  struct RegionPath {
    std::string path;
    const StoredType* element;
    bool isOne;
  };

  void notePath(const Value& region, RegionPath path) {
    if (!knowsPaths_) paths_[&region] = std::move(path);
  }

  const ValueTree& tree_;
  const Schema& schema_;
  std::unordered_map<const Value*, RegionPath> paths_;
  bool knowsPaths_ = false;
  std::vector<const Value*> deep_;
};

}  // namespace

Json describeImage(std::span<const std::byte> bytes) {
  const ValueTree tree(bytes);
  return Describer(tree).describe();
}

}  // namespace rhizome::tools
