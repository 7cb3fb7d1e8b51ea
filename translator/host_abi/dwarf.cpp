// Hides the differences between DWARF versions, and between g++'s and Clang's output.
#include "translator/host_abi/dwarf.hpp"

#include <climits>

namespace rhizome::translator {
namespace {

namespace dw = llvm::dwarf;

bool isDeclaredField(llvm::DWARFDie entry) {
  if (entry.getTag() == dw::DW_TAG_inheritance) return !entry.find(dw::DW_AT_virtuality);
  return entry.getTag() == dw::DW_TAG_member && !entry.find(dw::DW_AT_declaration) &&
         !dwarfIdentifierOf(entry).starts_with("_vptr");
}

}  // namespace

bool isDwarfClass(dw::Tag tag) {
  return tag == dw::DW_TAG_class_type || tag == dw::DW_TAG_structure_type || tag == dw::DW_TAG_union_type;
}

DwarfClasses dwarfClassesIn(llvm::DWARFContext& dwarf) {
  DwarfClasses classes;
  for (const auto& unit : dwarf.compile_units())
    for (const llvm::DWARFDebugInfoEntry& raw : unit->dies())
      if (const llvm::DWARFDie entry(unit.get(), &raw); isDwarfClass(entry.getTag()) && entry.find(dw::DW_AT_byte_size))
        classes[dwarfIdentifierOf(entry)].push_back(entry);
  return classes;
}

llvm::DWARFDie dwarfTypeOf(llvm::DWARFDie entry) {
  constexpr dw::Tag wrappers[] = {dw::DW_TAG_typedef, dw::DW_TAG_const_type, dw::DW_TAG_volatile_type,
                                  dw::DW_TAG_restrict_type, dw::DW_TAG_atomic_type};
  do entry = entry.getAttributeValueAsReferencedDie(dw::DW_AT_type);
  while (entry && llvm::is_contained(wrappers, entry.getTag()));
  return entry;
}

llvm::StringRef dwarfIdentifierOf(llvm::DWARFDie entry) {
  return llvm::StringRef(entry.getShortName()).split('<').first;
}

std::uint64_t dwarfNumberOf(llvm::DWARFDie entry, dw::Attribute attribute) {
  const std::optional<llvm::DWARFFormValue> value = entry.find(attribute);
  return value ? value->getRawUValue() : 0;
}

std::vector<llvm::DWARFDie> dwarfFieldsOf(llvm::DWARFDie record) {
  std::vector<llvm::DWARFDie> fields;
  llvm::copy_if(record.children(), std::back_inserter(fields), isDeclaredField);
  return fields;
}

std::vector<llvm::DWARFDie> dwarfArgumentsOf(llvm::DWARFDie record) {
  constexpr dw::Tag kinds[] = {dw::DW_TAG_template_type_parameter, dw::DW_TAG_template_value_parameter,
                               dw::DW_TAG_GNU_template_template_param};
  std::vector<llvm::DWARFDie> arguments;
  for (const llvm::DWARFDie entry : record.children()) {
    if (entry.getTag() == dw::DW_TAG_GNU_template_parameter_pack)
      llvm::append_range(arguments, dwarfArgumentsOf(entry));
    if (llvm::is_contained(kinds, entry.getTag())) arguments.push_back(entry);
  }
  return arguments;
}

std::string dwarfSymbolOf(llvm::DWARFDie variable, const llvm::object::ObjectFile& object) {
  if (const char* name = variable.getLinkageName()) return name;
  // g++ gives only the address of a local symbol, as an operand that the linker would relocate.
  std::optional<llvm::object::SectionedAddress> place;
  for (const llvm::DWARFAttribute& attribute : variable.attributes()) {
    const auto code = attribute.Attr == dw::DW_AT_location ? attribute.Value.getAsBlock() : std::nullopt;
    if (!code || code->size() != 1 + sizeof(void*) || code->front() != dw::DW_OP_addr) continue;
    std::uint64_t operand = attribute.Offset + attribute.ByteSize - sizeof(void*);
    place.emplace();
    place->Address =
        variable.getDwarfUnit()->getDebugInfoExtractor().getRelocatedAddress(&operand, &place->SectionIndex);
  }
  if (!place) return "";
  for (const llvm::object::SymbolRef symbol : object.symbols()) {
    if (llvm::cantFail(symbol.getType()) != llvm::object::SymbolRef::ST_Data) continue;
    const llvm::object::section_iterator section = llvm::cantFail(symbol.getSection());
    if (section != object.section_end() && section->getIndex() == place->SectionIndex &&
        llvm::cantFail(symbol.getValue()) == place->Address)
      return llvm::cantFail(symbol.getName()).str();
  }
  return "";
}

std::uint64_t dwarfPositionOf(llvm::DWARFDie field) {
  const auto number = [&](dw::Attribute attribute) { return dwarfNumberOf(field, attribute); };
  const std::uint64_t start = number(dw::DW_AT_data_member_location) * CHAR_BIT + number(dw::DW_AT_data_bit_offset);
  if (!field.find(dw::DW_AT_bit_offset)) return start;
  // Older versions count a bit-field from the high end of the word that holds it.
  return start + number(dw::DW_AT_byte_size) * CHAR_BIT - number(dw::DW_AT_bit_offset) - number(dw::DW_AT_bit_size);
}

}  // namespace rhizome::translator
