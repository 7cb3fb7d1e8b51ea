// One version of a kernel: its OpenCL C, and how to launch it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace rhizome::format {

/// One argument of an OpenCL kernel, after the buffer. All but `StopFlag` and `Input` are `ulong`.
struct Argument {
  enum class Kind : std::uint8_t {
    Self,           ///< The device address of the kernel object.
    GlobalSize,     ///< In dimension `index`, as asked for.
    GroupCount,     ///< In dimension `index`, of the whole launch.
    FirstGroup,     ///< In dimension `index`: where this wave starts. Its global offset is that group's first item.
    GroupBlocks,    ///< The device address of the first group's block.
    Stacks,         ///< The device address of the first item's stack.
    StackBytes,     ///< The distance between the stacks of two items.
    Lanes,          ///< How many neighbouring items access memory together: a power of two, and 1 on a CPU.
    Arena,          ///< The device address of an `ArenaHeader`, past every block that the host made.
    ItemHeaps,      ///< The device address of the item heaps ("format/item_memory.hpp").
    ItemHeapBytes,  ///< The size of each.
    ItemHeapLanes,  ///< How many of them are interleaved; a power of two.
    ItemArena,      ///< 0, or the arena that takes the place of the item heaps.
    Output,         ///< The device address of the room for what the kernel prints.
    OutputBytes,
    PrintedBytes,  ///< The device address of `HeapHeader::printedBytes`.
    HostStreams,   ///< Word `index` of the `HostStreams` ("format/console.hpp").
    MarkedStart,   ///< The range whose atomic operations are marked ("format/marks.hpp").
    MarkedBytes,
    Marks,  ///< The device address of its marks.
    Step,   ///< In a launch in steps: the code of this one.
    WorkingMemory,
    Environment,  ///< The device address of an `Environment` ("format/environment.hpp").
    Returned,     ///< The device address of `HeapHeader::returned`.
    Shadow,       ///< The address of the `ShadowLayout` ("format/shadow.hpp").
    StopFlag,     ///< A second buffer, whose first word the host sets to stop the kernel.
    MostTurns,    ///< How many turns of loops each item may make.
    Input,        ///< `Effects::inputs[index]`, which has `size` bytes.
  };

  Kind kind = Kind::Self;
  std::uint64_t index = 0;
  std::uint32_t size = sizeof(std::uint64_t);

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, index, size);
  }
};

/// What a kernel asks of a device beyond OpenCL 1.2's minimum.
struct Needs {
  bool floats = false;         ///< Arithmetic on `float`, where denormals vary.
  bool floatDivision = false;  ///< Or square roots. Their rounding varies.
  bool doubles = false;
  bool longAtomics = false;
  bool deviceFence = false;  ///< To be built as OpenCL C 2.0 or 3.0.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(floats, floatDivision, doubles, longAtomics, deviceFence);
  }
};

/// The first of the user's lines that needs each thing, as "file:line:column". It is empty if none is known.
struct NeedingLines {
  std::string doubles;
  std::string sharedMemory;
  /// Set only if the kernel's atomic operations may hand data from one item to another, which takes the device's fence.
  std::optional<std::string> ordering = {};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(doubles, sharedMemory, ordering);
  }
};

/// Defined for a device that cannot order memory between groups.
inline constexpr const char* noDeviceFenceMacro = "NO_DEVICE_FENCE";

inline constexpr std::uint64_t mostNarrowIds = std::uint64_t{1} << 31;

/// Specialization constants, one in each bit, which a launch gives to the driver's compiler as this macro. With none
/// set, a version is right wherever its premise holds. Each says that a check is proved, or that a column is there.
using Switches = std::uint64_t;
/// The last says that the groups cover the range exactly, so that no item is surplus.
inline constexpr std::uint32_t wholeGroupsSwitch = 63;
/// The one before it chooses the forms of the device library that suit a CPU.
inline constexpr std::uint32_t cpuSwitch = 62;
inline constexpr const char* switchesMacro = "SWITCHES";

/// What a version of a kernel takes for granted. Each includes those before it.
enum class Premise : std::uint8_t {
  None,
  /// Nothing writes an `Access::Kind::ReadOnly`, nor the memory of another scope. No dimension passes `mostNarrowIds`.
  NoOverlap,
  NoFailure,  ///< Each of `Proof::failures` is empty.
};

/// A `RHIZOME_SHARED` variable in a group's block.
struct SharedVariable {
  std::string name;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::vector<std::uint64_t> strides;  ///< Of an array's dimensions, in bytes.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, offset, size, strides);
  }
};

struct Code {
  Premise premise = Premise::None;
  std::string entry;  ///< The OpenCL kernel function.
  std::string source;
  std::vector<Argument> arguments;
  Needs needs;
  NeedingLines lines = {};
  bool isLarge = false;  ///< On PoCL its body is a function of its own, which keeps the build short.
  /// How many dimensions the kernel guards against surplus items. A launch may be rounded up to whole groups in
  /// these; in the others the group size must divide the range.
  std::uint32_t dimensions = 1;
  /// The stack that each item needs for locals whose address escapes. If it is not 0, a large launch runs in waves,
  /// each item of a wave having a stack of its own.
  std::uint64_t stackBytes = 0;
  bool growsStack = false;  ///< It recurses or has variable-length arrays, so `stackBytes` is only the least it needs.
  /// Of the private variables that a CPU driver must keep for each item while the group waits at a barrier.
  std::uint64_t barrierPrivateBytes = 0;
  bool hasItemHeap = false;  ///< It allocates blocks that stay with their work-item.
  /// If that heap is in private memory: its size, and the one code that has it in the buffer instead.
  std::uint64_t privateHeapBytes = 0;
  std::vector<Code> withBufferHeap;
  std::uint64_t sharedBytes = 0;  ///< Of OpenCL's local memory.
  /// What each group of a wave needs in the buffer, for shared variables whose address escapes.
  std::uint64_t groupBlockBytes = 0;
  std::vector<SharedVariable> sharedVariables;  ///< Those, in sanitized code.
  bool synchronizes = false;  ///< It is sanitized, and has barriers or atomic operations that order other accesses.
  bool mayFail = true;
  /// The one code that a launch with a timeout or a stop token runs instead. Empty unless a loop may be long.
  std::vector<Code> stoppable = {};
  Switches switches = 0;  ///< Those that it has.
  /// If not 0, it cannot fail once these are all set.
  Switches safeSwitches = 0;
  bool takesBufferTwice = false;  ///< The second is a `restrict` pointer, for reading what the launch does not write.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(entry, source, arguments, needs, dimensions, stackBytes, growsStack, sharedBytes, groupBlockBytes, mayFail,
            premise, takesBufferTwice, barrierPrivateBytes, switches, safeSwitches, hasItemHeap, privateHeapBytes,
            withBufferHeap, stoppable, sharedVariables, synchronizes, lines, isLarge);
  }
};

}  // namespace rhizome::format
