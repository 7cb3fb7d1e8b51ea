#include "translator/explain/fields.hpp"

#include <llvm/Demangle/Demangle.h>

#include "translator/analysis/origins.hpp"
#include "translator/analysis/touches.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral contentsMark = "[...]";

class FieldFinder {
 public:
  FieldFinder(llvm::Function& kernel, const format::Catalog& catalog, format::TypeId type)
      : origins_(kernel, Origins::Effort::Whole),
        catalog_(catalog),
        type_(type),
        userFiles_(userFilesOf(*kernel.getParent())) {}

  FieldFindings run() {
    for (llvm::Function* function : origins_.functions())
      for (llvm::Instruction& instruction : llvm::instructions(*function))
        for (const Touch& touch : touchesOf(instruction)) note(instruction, touch);
    // Reading a container's own words is only the way to its contents.
    std::erase_if(found_.reads, [&](const auto& read) {
      const std::string contents = read.first + contentsMark.str();
      return found_.reads.contains(contents) || found_.writes.contains(contents);
    });
    return std::move(found_);
  }

 private:
  void note(const llvm::Instruction& instruction, const Touch& touch) {
    const Targets targets = origins_.of(*touch.pointer);
    std::vector<std::string> names;
    for (const format::Place& place : targets.places(touch.size)) addNames(place, *touch.pointer, "", names);
    if (targets.isUnknown)
      names.emplace_back(touch.isWrite ? "(an untraced pointer, so everything comes back)" : "(an untraced pointer)");
    for (const std::string& name : names)
      (touch.isWrite ? found_.writes : found_.reads)[name].add(instruction, userFiles_);
  }

  void addNames(const format::Place& place, const llvm::Value& pointer, llvm::StringRef mark,
                std::vector<std::string>& names) const {
    const format::Origin& origin = origins_.entries()[place.origin].origin;
    if (origin.kind == format::Origin::Kind::Self) {
      const std::int64_t end = place.isBounded() ? place.offset + static_cast<std::int64_t>(place.size) : INT64_MAX;
      addMembers(type_, place.offset, end, "", mark, names);
    } else if (origin.kind == format::Origin::Kind::Variables) {
      const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(&pointer));
      if (variable && mark.empty())
        names.push_back(llvm::demangle(variable->getName().split('.').first));
      else
        names.emplace_back("(a variable of the program)");
    } else {
      addNames(origin.holder, pointer, contentsMark, names);
    }
  }

  /// Those that lie from `start` to `end` of a `type`, down to arrays and the library's classes.
  void addMembers(format::TypeId type, std::int64_t start, std::int64_t end, const std::string& path,
                  llvm::StringRef mark, std::vector<std::string>& names) const {
    const format::Type& record = catalog_.types[type];
    if (!path.empty() && (record.kind != format::Kind::Record || !record.libraryName.empty())) {
      const bool isNumber = record.kind <= format::Kind::Float;
      if (mark.empty() || !isNumber) names.push_back(path + mark.str());
      return;
    }
    for (const format::Field& field : record.fields) {
      const auto offset = static_cast<std::int64_t>(field.offset);
      const std::uint64_t size =
          field.bitWidth != 0 ? llvm::divideCeil(field.bitOffset + field.bitWidth, 8) : catalog_.types[field.type].size;
      if (offset >= end || offset + static_cast<std::int64_t>(size) <= start) continue;
      const std::string inner = path.empty() || field.name.empty() ? path + field.name : path + "." + field.name;
      addMembers(field.type, start - offset, end - offset, inner, mark, names);
    }
  }

  Origins origins_;
  const format::Catalog& catalog_;
  format::TypeId type_;
  llvm::StringSet<> userFiles_;
  FieldFindings found_;
};

}  // namespace

FieldFindings findFields(llvm::Function& kernel, const format::Catalog& catalog, format::TypeId type) {
  return FieldFinder(kernel, catalog, type).run();
}

}  // namespace rhizome::translator
