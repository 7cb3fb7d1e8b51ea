// Maps each access's points-to set back to the names of fields.
#include "translator/explain/fields.hpp"

#include <llvm/Demangle/Demangle.h>

#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/points_to.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral contentsMark = "[...]";

class FieldFinder {
 public:
  FieldFinder(llvm::Function& kernel, const format::Catalog& catalog, format::TypeId type)
      : pointsTo_(kernel, PointsTo::Effort::Whole),
        catalog_(catalog),
        type_(type),
        userFiles_(userFilesOf(*kernel.getParent())) {}

  FieldFindings run() {
    for (llvm::Function* function : pointsTo_.functions())
      for (llvm::Instruction& instruction : llvm::instructions(*function))
        for (const MemoryAccess& access : memoryAccessesOf(instruction)) note(instruction, access);
    // Reads of a container's own pointers are not listed if its contents are.
    std::erase_if(found_.reads, [&](const auto& read) {
      const std::string contents = read.first + contentsMark.str();
      return found_.reads.contains(contents) || found_.writes.contains(contents);
    });
    return std::move(found_);
  }

 private:
  void note(const llvm::Instruction& instruction, const MemoryAccess& access) {
    const PointsToSet targets = pointsTo_.of(*access.pointer);
    std::vector<std::string> names;
    for (const format::Place& place : targets.places(access.size)) addNames(place, *access.pointer, "", names);
    if (targets.isUnknown)
      names.emplace_back(access.isWrite ? "(an untraced pointer, so everything comes back)" : "(an untraced pointer)");
    for (const std::string& name : names)
      (access.isWrite ? found_.writes : found_.reads)[name].add(instruction, userFiles_);
  }

  void addNames(const format::Place& place, const llvm::Value& pointer, llvm::StringRef mark,
                std::vector<std::string>& names) const {
    const format::Origin& origin = pointsTo_.entries()[place.origin].origin;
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

  /// Adds the members between the offsets `start` and `end` of `type`. Arrays and library classes are named whole.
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

  PointsTo pointsTo_;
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
