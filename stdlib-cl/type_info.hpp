// The run-time type information that Clang emits, as the Itanium C++ ABI lays it out.
#pragma once

#include "stdlib-cl/device.hpp"

namespace rhizome::device {

/// The program holds one for each type, so equal types have equal addresses.
struct TypeInfo {
  const void* kind;
  const char* name;
};

struct PointerTypeInfo : TypeInfo {
  std::uint32_t qualifiers;
  const TypeInfo* pointee;
};

bool isPointer(const TypeInfo* type);

/// Finds the one public base `wanted` of the `object` of class `type`, which may be `wanted` itself or null.
bool convertToBase(const TypeInfo* type, const TypeInfo* wanted, std::byte*& object);

}  // namespace rhizome::device
