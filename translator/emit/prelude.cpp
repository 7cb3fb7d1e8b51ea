// The text that precedes a program's functions. Only the parts that the program uses are written.
#include "translator/emit/prelude.hpp"

#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// A C++ fence orders all memory, and OpenCL's only the address spaces that its flags name.
constexpr llvm::StringLiteral deviceFenceMacro = R"(
#define ALL_MEMORY (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#if __OPENCL_C_VERSION__ < 200
#define deviceFence() mem_fence(ALL_MEMORY)
#elif __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_order_seq_cst)
#define deviceFence() atomic_work_item_fence(ALL_MEMORY, memory_order_seq_cst, memory_scope_device)
#else
#define deviceFence() atomic_work_item_fence(ALL_MEMORY, memory_order_acq_rel, memory_scope_device)
#endif
)";

constexpr const char* fenceQueryMacro = R"(#ifdef {0}
#define hasDeviceFence() false
#else
#define hasDeviceFence() true
#endif
)";

constexpr llvm::StringLiteral bodyMacro = R"(
// PoCL compiles three copies of whatever is inlined into a kernel.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define KERNEL_BODY __attribute__((noinline))
#else
#define KERNEL_BODY __attribute__((always_inline))
#endif
)";

/// llvmpipe 25.0 may lose an argument if it leaves this a call.
constexpr const char* atomicSumFunction = R"(
__attribute__((always_inline)) static {0} {1}({6}volatile {2} {0}* sum, {0} term) {{
{3}  volatile {2} {4}* bits = (volatile {2} {4}*)sum;
  {4} expected, seen = {5}_add(bits, ({4})0);
  do {{
    expected = seen;
    seen = {5}_cmpxchg(bits, expected, as_{4}(as_{0}(expected) + term));
  } while (seen != expected);
  return as_{0}(seen);
}
)";
constexpr const char* nvidiaSum = R"ptx(#ifdef cl_nv_pragma_unroll
  if ({0}) {{
    {1} old;
    __asm__ volatile("atom.global.add.f{2} %0, [%1], %2;" : "={3}"(old) : "l"(sum), "{3}"(term) : "memory");
    return old;
  }
#endif
)ptx";

struct SpaceSpelling {
  const char* qualifier;
  const char* macro;
};

SpaceSpelling spellingOfSpace(unsigned space) {
  if (space == heapSpace) return {"global", "at"};
  if (space == globalSpace) return {"global", "atGlobal"};
  return space == groupSpace ? SpaceSpelling{"local", "atLocal"} : SpaceSpelling{"private", "atPrivate"};
}

InternalError noOpenclType(const llvm::Type* type) {
  return InternalError(llvm::formatv("OpenCL C has no type like {0}", *type));
}

std::string integerName(const llvm::Type* type, Sign sign) {
  const std::string lead = sign == Sign::Signed ? "" : "u";
  switch (bitsOf(type)) {
    case 1: return "bool";
    case 8: return lead + "char";
    case 16: return lead + "short";
    case 32: return lead + "int";
    case 64: return lead + "long";
    default: throw noOpenclType(type);
  }
}

/// "uint" gives "UInt".
std::string aliasOf(llvm::StringRef scalar) {
  const std::size_t capitals = scalar.starts_with("u") ? 2 : 1;
  return scalar.take_front(capitals).upper() + scalar.drop_front(capitals).str();
}

}  // namespace

bool isIntegral(const llvm::Type* type) {
  return type->isIntegerTy() || (type->isPointerTy() && type->getPointerAddressSpace() == heapSpace);
}

unsigned bitsOf(const llvm::Type* type) { return type->isPointerTy() ? 64 : type->getIntegerBitWidth(); }

Sign usualSign(const llvm::Type* type) {
  if (!isIntegral(type)) return Sign::None;
  return type->isIntegerTy(32) ? Sign::Signed : Sign::Unsigned;
}

std::string Prelude::typeName(llvm::Type* type, Sign sign) {
  if (isIntegral(type)) return integerName(type, sign);
  if (type->isPointerTy()) return std::string(spellingOfSpace(type->getPointerAddressSpace()).qualifier) + " uchar*";
  if (type->isAggregateType()) return structName(type);
  if (type->isVoidTy()) return "void";
  if (type->isFloatTy()) return "float";
  if (!type->isDoubleTy()) throw noOpenclType(type);
  needs.doubles = true;
  return "double";
}

std::string Prelude::structName(llvm::Type* type) {
  if (const auto known = structNames_.find(type); known != structNames_.end()) return known->second;
  std::string members;
  for (unsigned index = 0; llvm::Type* member = llvm::ExtractValueInst::getIndexedType(type, index); ++index)
    members += llvm::formatv("{0} m{1}; ", typeName(member), index);
  // The namer gives out nothing that ends in "_t".
  const std::string name = llvm::formatv("tuple{0}_t", structNames_.size() + 1);
  structs_ += "typedef struct { " + (members.empty() ? "char unused; " : members) + "} " + name + ";\n";
  return structNames_[type] = name;
}

Expression Prelude::pointerTo(llvm::Type* type, Sign sign, AccessMode mode, unsigned space, Expression address) {
  if (type->isIntegerTy(1) || !(isIntegral(type) || type->isFloatingPointTy()))
    throw InternalError(llvm::formatv("a {0} in memory was not legalised", *type));
  const std::string scalar = typeName(type, sign);
  aliases_.insert(scalar);
  spaces_.insert(space);
  usesReadOnlyPointer_ |= mode == AccessMode::ReadOnly;
  return callOf(
      mode == AccessMode::ReadOnly ? "in" : spellingOfSpace(space).macro,
      {named((mode == AccessMode::Volatile ? "volatile " : "") + aliasOf(scalar)), withoutSuffix(std::move(address))});
}

std::string Prelude::atomicSum(llvm::Type* type, unsigned space) {
  const bool isDouble = type->isDoubleTy();
  const std::string scalar = typeName(type);
  const char* qualifier = spellingOfSpace(space).qualifier;
  std::string name = llvm::formatv("atomic_add_{0}_{1}", qualifier, scalar);
  // NVIDIA's instruction flushes `float` denormals, which cannot matter beside a term of this size.
  const char* isExact = isDouble ? "true" : "fabs(term) >= 0x1p-100f";
  const std::string shortcut =
      space != heapSpace ? "" : llvm::formatv(nvidiaSum, isExact, scalar, isDouble ? 64 : 32, scalar[0]).str();
  functions_.insert(llvm::formatv(atomicSumFunction, scalar, name, qualifier, shortcut, isDouble ? "ulong" : "uint",
                                  isDouble ? "atom" : "atomic", isDouble ? "global uchar* heap, " : ""));
  return name;
}

std::string Prelude::text(bool fastMath) const {
  std::string text;
  if (needs.doubles) text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  if (needs.longAtomics)
    text +=
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
        "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n";
  if (!fastMath && (needs.floats || needs.doubles)) text += "#pragma OPENCL FP_CONTRACT OFF\n";
  if (needs.deviceFence) text += deviceFenceMacro;
  if (asksForFence) text += llvm::formatv(fenceQueryMacro, format::noDeviceFenceMacro);
  if (hasBodyFunction) text += bodyMacro;

  if (!spaces_.empty()) text += '\n';
  for (const unsigned space : spaces_) {
    const auto [qualifier, macro] = spellingOfSpace(space);
    if (space == heapSpace) text += "// A C++ pointer is an offset into `heap`, the one buffer.\n";
    text += llvm::formatv("#define {0}(Type, address) (({1} Type*)({2}))\n", macro, qualifier,
                          space == heapSpace ? "heap + (address)" : "address");
  }
  if (usesReadOnlyPointer_)
    text +=
        "// `readOnly` is the same buffer, for reading what the launch does not write.\n"
        "#define in(Type, address) ((global const Type*)(readOnly + (address)))\n";
  for (const std::string& scalar : aliases_)
    text += llvm::formatv("typedef {0} __attribute__((may_alias)) {1};\n", scalar, aliasOf(scalar));
  return text + structs_ + llvm::join(functions_, "");
}

}  // namespace rhizome::translator
