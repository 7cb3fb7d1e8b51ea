#include "runtime/backends/opencl/emulation.hpp"

#include <fmt/format.h>

#include <cstddef>

#include "format/heap.hpp"

namespace rhizome::runtime::opencl {
namespace {

// Items may run in lockstep, so the holder works and unlocks inside the loop in which the others wait. All take part in
// the unlocking, or a compiler could move the holder's part out of the loop.
//
// No device-wide fence is needed. A volatile access bypasses a GPU's caches. The holder reads the word back and
// branches on it, so that it cannot unlock before its write has landed. An unchanged value is not written, because
// `shared_ptr` reads its two 32-bit counts as one word.
constexpr const char* lockedUpdate = R"(
__attribute__((overloadable, always_inline)) static {type}
lockedUpdate(global uchar* heap, int operation, volatile {space} {type}* word,
             {type} operand, {type} replacement) {{
  volatile global uint* locks = (volatile global uint*)(heap + {locks});
  const uint bit = 1u << (size_t)word / 8 % 31;
  {type} old;
  uint held;
  do {{
    held = ~atomic_or(locks, bit) & bit;
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    old = *word;
    const {type} next = operation == '+' ? (ulong)old + (ulong)operand : operation == '&' ? old & operand
        : operation == '|' ? old | operand : operation == '^' ? old ^ operand : operation == '<' ? min(old, operand)
        : operation == '>' ? max(old, operand) : operation == '=' ? operand : old == operand ? replacement : old;
    if (held && next != old) {{
      *word = next;
      if (atomic_or((volatile {space} uint*)word, 0u) != (uint)next) *word = next;
    }}
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    atomic_and(locks, ~held);
  }} while (!held);
  return old;
}}
)";

constexpr const char* atomFunctions = R"(
#define atom_add(word, operand) lockedUpdate(heap, '+', word, operand, 0)
#define atom_sub(word, operand) lockedUpdate(heap, '+', word, -(operand), 0)
#define atom_and(word, operand) lockedUpdate(heap, '&', word, operand, 0)
#define atom_or(word, operand) lockedUpdate(heap, '|', word, operand, 0)
#define atom_xor(word, operand) lockedUpdate(heap, '^', word, operand, 0)
#define atom_min(word, operand) lockedUpdate(heap, '<', word, operand, 0)
#define atom_max(word, operand) lockedUpdate(heap, '>', word, operand, 0)
#define atom_xchg(word, operand) lockedUpdate(heap, '=', word, operand, 0)
#define atom_cmpxchg(word, expected, replacement) lockedUpdate(heap, '?', word, expected, replacement)
)";

}  // namespace

std::string longAtomicsSource() {
  std::string source;
  for (const char* space : {"global", "local"})
    for (const char* type : {"long", "ulong"})
      source += fmt::format(lockedUpdate, fmt::arg("space", space), fmt::arg("type", type),
                            fmt::arg("locks", format::headerAddress + offsetof(format::HeapHeader, locks)));
  return source + atomFunctions;
}

}  // namespace rhizome::runtime::opencl
