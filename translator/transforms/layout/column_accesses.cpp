// Every load that this adds is valid whichever way its switch is set, so nothing depends on a driver removing it.
#include "translator/transforms/layout/column_accesses.hpp"

#include "translator/analysis/bounds.hpp"
#include "translator/analysis/memory_access.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/layout/access_splitting.hpp"

namespace rhizome::translator {
namespace {

using format::Column;

/// Makes the code for one use of a column, just before the original access.
class ColumnBuilder : public llvm::IRBuilder<> {
 public:
  ColumnBuilder(const ColumnUse& use, const format::DerivedArray& array)
      : llvm::IRBuilder<>(use.pointerLoad ? use.pointerLoad : use.instruction), use_(use), index_(use.index) {
    if (array.end == format::none) index_ = CreateAdd(index_, readInput(*this, array.count, "elementsBefore"));
  }

  void redirectField(const PlannedColumn& field) {
    redirect(field, CreateGEP(getIntNTy(8 * field.column.source.size), input(field, Column::Address), index_));
    if (!field.column.isWritten) markReadOnly(*use_.instruction);
  }

  /// Reads the copy as soon as the element is known, so that the load need not wait for a virtual call's target.
  void readPointeeField(const PlannedColumn& field) {
    llvm::Instruction& original = *use_.instruction;
    llvm::Value* isCopied = isOn(field, Column::IsCopied);
    llvm::Value* copy = loadCopy(field, original.getType(), isCopied, use_.pointerLoad->getOperand(0));
    SetInsertPoint(original.getNextNode());
    llvm::Value* value = CreateSelect(isCopied, copy, &original);
    original.replaceUsesWithIf(value, [&](const llvm::Use& use) { return use.getUser() != value; });
  }

  void redirectRow(const PlannedColumn& rows) {
    const std::uint64_t word = rows.column.source.size;
    llvm::Value* slice = CreateUDiv(index_, getInt64(format::rowsPerSlice));
    llvm::Value* lane = CreateURem(index_, getInt64(format::rowsPerSlice));
    llvm::Value* start = CreateAdd(CreateMul(slice, input(rows, Column::Step)), CreateMul(lane, getInt64(word)));
    llvm::Value* inWord = accessSize(*use_.instruction) == word ? getInt64(0) : CreateAnd(use_.rowOffset, word - 1);
    llvm::Value* distance = CreateMul(CreateSub(use_.rowOffset, inWord), getInt64(format::rowsPerSlice));
    redirect(rows, CreatePtrAdd(CreatePtrAdd(input(rows, Column::Address), start), CreateAdd(distance, inWord)));
  }

  /// The pointer that the original has `distance` bytes from the use's address.
  llvm::Value* readPointer(const PlannedColumn& pointers, std::int64_t distance = 0) {
    return decode(pointers, loadOriginal(getPtrTy(), distance), distance);
  }

  llvm::Value* readLength(const PlannedColumn& lengths) {
    if (lengths.column.source.lengthUnit != 0) return decode(lengths, loadOriginal(getInt64Ty(), 0));
    llvm::Value* end = loadOriginal(getPtrTy(), 0);
    return decode(lengths, CreatePtrDiff(getInt8Ty(), end, loadOriginal(getPtrTy(), -8)));
  }

 private:
  llvm::Value* input(const PlannedColumn& planned, Column::Input which) {
    constexpr std::array names{"copy", "base", "step"};
    const bool isPointer = which == Column::Address ||
                           (which == Column::Base && planned.column.source.kind == format::ColumnSource::Kind::Pointer);
    return readInput(*this, planned.column.firstInput + which, camelCase(planned.name, names.at(which)),
                     isPointer ? getPtrTy() : nullptr);
  }

  llvm::Value* isOn(const PlannedColumn& planned, Column::Switch which) {
    const bool isField = planned.column.source.kind == format::ColumnSource::Kind::Field;
    const std::uint32_t index = planned.column.firstSwitch + which;
    const char* const state = std::array{"isCopied", "isComputed", "isByte"}.at(which);
    return readSwitch(*this, index, isField ? "areFieldsCopied" : camelCase(planned.name, state));
  }

  static llvm::Value* markReadOnly(llvm::Instruction& load) {
    load.setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(load.getContext(), {}));
    return &load;
  }

  llvm::Value* originalAddress(std::int64_t distance = 0) {
    llvm::Value* address = llvm::getLoadStorePointerOperand(use_.instruction);
    return distance == 0 ? address : CreateInBoundsPtrAdd(address, getInt64(distance));
  }

  llvm::Value* loadOriginal(llvm::Type* type, std::int64_t distance) {
    return markReadOnly(*CreateLoad(type, originalAddress(distance)));
  }

  /// Reads from `harmless` instead, unless `isThere`.
  llvm::Value* loadCopy(const PlannedColumn& planned, llvm::Type* type, llvm::Value* isThere, llvm::Value* harmless) {
    llvm::Value* copy = CreateGEP(type, input(planned, Column::Address), index_);
    return markReadOnly(*CreateLoad(type, CreateSelect(isThere, copy, harmless)));
  }

  void redirect(const PlannedColumn& planned, llvm::Value* address) {
    llvm::Instruction& access = *use_.instruction;
    access.setOperand(llvm::isa<llvm::StoreInst>(access) ? 1 : 0,
                      CreateSelect(isOn(planned, Column::IsCopied), address, originalAddress()));
    // The original may have claimed more, as the first field of an aligned struct.
    const llvm::Align alignment(accessSize(access));
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access))
      load->setAlignment(alignment);
    else
      llvm::cast<llvm::StoreInst>(access).setAlignment(alignment);
  }

  llvm::Value* decode(const PlannedColumn& planned, llvm::Value* value, std::int64_t distance = 0) {
    const bool isPointer = value->getType()->isPointerTy();
    llvm::Value* base = input(planned, Column::Base);
    const auto fromBase = [&](llvm::Value* more) {
      return isPointer ? CreatePtrAdd(base, more) : CreateAdd(base, more);
    };
    if (planned.column.source.mayCopy) {
      llvm::Value* isCopied = isOn(planned, Column::IsCopied);
      llvm::Value* isByte = isOn(planned, Column::IsByte);
      llvm::Value* byte = loadCopy(planned, getInt8Ty(), isByte, originalAddress(distance));
      llvm::Value* word = loadCopy(planned, getInt32Ty(), CreateXor(isCopied, isByte), originalAddress(distance));
      llvm::Value* offset = CreateSelect(isByte, CreateZExt(byte, getInt32Ty()), word);
      value = CreateSelect(isCopied, fromBase(CreateZExt(offset, getInt64Ty())), value);
    }
    llvm::Value* computed = isPointer ? fromBase(CreateMul(index_, input(planned, Column::Step))) : base;
    value = CreateSelect(isOn(planned, Column::IsComputed), computed, value);
    markRange(llvm::cast<llvm::Instruction>(*value), planned.column.firstInput + Column::Least);
    return value;
  }

  const ColumnUse& use_;
  llvm::Value* index_;
};

/// Makes `end - begin` the length itself, whose range is known.
void replaceDifferences(const ColumnUse& end, llvm::ArrayRef<ColumnUse> begins, llvm::Value* length) {
  namespace match = llvm::PatternMatch;
  for (llvm::User* address : end.instruction->users())
    for (llvm::User* difference : address->users())
      for (const ColumnUse& begin : begins)
        if (begin.index == end.index &&
            match::match(difference, match::m_Sub(match::m_PtrToInt(match::m_Specific(end.instruction)),
                                                  match::m_PtrToInt(match::m_Specific(begin.instruction)))) &&
            difference->getType() == length->getType())
          difference->replaceAllUsesWith(length);
}

}  // namespace

void useColumns(llvm::ArrayRef<PlannedColumn> columns, const format::DerivedArray& array) {
  using Kind = format::ColumnSource::Kind;
  // Backwards, so that lengths see the loads of their pointers before those are replaced.
  for (const PlannedColumn& planned : llvm::reverse(columns)) {
    for (const ColumnUse& use : planned.uses) {
      llvm::Instruction& access = *use.instruction;
      if (planned.column.source.kind == Kind::Range) {
        markRange(access, planned.column.firstInput + Column::Least);
        continue;
      }
      ColumnBuilder builder(use, array);
      if (planned.column.source.kind == Kind::Field) {
        use.pointerLoad ? builder.readPointeeField(planned) : builder.redirectField(planned);
      } else if (planned.column.source.kind == Kind::Rows) {
        builder.redirectRow(planned);
      } else if (planned.column.source.kind == Kind::Pointer) {
        access.replaceAllUsesWith(builder.readPointer(planned));
      } else if (llvm::Value* length = builder.readLength(planned); !access.getType()->isPointerTy()) {
        access.replaceAllUsesWith(length);
      } else {
        const PlannedColumn& pointers = columns[planned.column.pointer];
        replaceDifferences(use, pointers.uses, length);
        access.replaceAllUsesWith(builder.CreatePtrAdd(builder.readPointer(pointers, -8), length));
      }
    }
  }
}

}  // namespace rhizome::translator
