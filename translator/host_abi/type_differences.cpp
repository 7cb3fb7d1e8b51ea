// Descends both types at once. Whatever the debug information leaves out counts as equal.
#include "translator/host_abi/type_differences.hpp"

#include "translator/host_abi/host_types.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

namespace dw = llvm::dwarf;

bool isOtherNumber(const format::Type& type, llvm::DWARFDie number) {
  const auto differs = [&](format::Kind kind) {
    return type.kind != format::Kind::Unsupported &&
           (type.kind != kind || type.size != dwarfNumberOf(number, dw::DW_AT_byte_size));
  };
  switch (dwarfNumberOf(number, dw::DW_AT_encoding)) {
    case dw::DW_ATE_boolean: return differs(format::Kind::Bool);
    case dw::DW_ATE_float: return differs(format::Kind::Float);
    case dw::DW_ATE_signed:
    case dw::DW_ATE_signed_char: return differs(format::Kind::Signed);
    case dw::DW_ATE_unsigned:
    case dw::DW_ATE_unsigned_char: return differs(format::Kind::Unsigned);
    default: return false;
  }
}

bool hasConstType(llvm::DWARFDie entry) {
  do entry = entry.getAttributeValueAsReferencedDie(dw::DW_AT_type);
  while (entry && llvm::is_contained({dw::DW_TAG_typedef, dw::DW_TAG_volatile_type}, entry.getTag()));
  return entry && entry.getTag() == dw::DW_TAG_const_type;
}

bool isOtherArgument(const ParsedSource& parsed, const format::TemplateArgument& argument, llvm::DWARFDie host) {
  const llvm::DWARFDie type = dwarfTypeOf(host);
  if (!type) return false;
  if (host.getTag() == dw::DW_TAG_template_type_parameter)
    return (type.getTag() != dw::DW_TAG_array_type && argument.isConst != hasConstType(host)) ||
           areDifferent(parsed, argument.type, type);

  // Compilers extend a negative value differently, so only the type's own bytes are compared.
  const std::optional<llvm::DWARFFormValue> value = host.find(dw::DW_AT_const_value);
  const bool isInteger =
      type.getTag() == dw::DW_TAG_enumeration_type ||
      (type.getTag() == dw::DW_TAG_base_type && dwarfNumberOf(type, dw::DW_AT_encoding) != dw::DW_ATE_float);
  if (!value || !isInteger || !value->isFormClass(llvm::DWARFFormValue::FC_Constant)) return false;
  const std::uint64_t bytes = dwarfNumberOf(type, dw::DW_AT_byte_size);
  return bytes <= 8 &&
         ((value->getRawUValue() ^ argument.value) & llvm::maskTrailingOnes<std::uint64_t>(8 * bytes)) != 0;
}

}  // namespace

bool areDifferent(const ParsedSource& parsed, format::TypeId id, llvm::DWARFDie host) {
  if (id == format::none || !host) return false;
  const format::Type& type = parsed.unit.types[id];
  if (host.getTag() == dw::DW_TAG_base_type) return isOtherNumber(type, host);
  if (type.kind == format::Kind::Pointer)
    return host.getTag() != dw::DW_TAG_pointer_type ? isDwarfClass(host.getTag())
                                                    : areDifferent(parsed, type.element, dwarfTypeOf(host));
  if (!isClass(type) || !isDwarfClass(host.getTag()) || parsed.origins[id].closure) return false;

  const llvm::StringRef name = parsed.origins[id].identifier;
  if (!name.empty() && !dwarfIdentifierOf(host).empty() && name != dwarfIdentifierOf(host)) return true;
  const std::vector<llvm::DWARFDie> arguments = dwarfArgumentsOf(host);
  return arguments.size() == type.arguments.size() &&
         llvm::any_of(llvm::zip(type.arguments, arguments),
                      [&](const auto& pair) { return isOtherArgument(parsed, std::get<0>(pair), std::get<1>(pair)); });
}

}  // namespace rhizome::translator
