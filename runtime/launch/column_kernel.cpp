#include "runtime/launch/column_kernel.hpp"

#include <array>

namespace rhizome::runtime {
namespace {

// All operations are in one kernel, so that a device builds just one program.
constexpr const char* columnSource = R"(
enum { Summarize, Combine, Gather, Scatter, Interleave };
enum { RowsPerSlice = 32 };

typedef struct { ulong leastNonzero, greatest, sum, first, step; uint hasZero, isUneven; } Summary;
typedef struct { ulong limit, start, count, stride, depth, path[3], size, isLength, lengthUnit; } Column;

static ulong load(global const uchar* heap, ulong limit, ulong address, ulong size) {
  if (address > limit - size || (address & (size - 1)) != 0) return 0;
  global const uchar* from = heap + address;
  if (size == 8) return *(global const ulong*)from;
  if (size == 4) return *(global const uint*)from;
  return size == 2 ? *(global const ushort*)from : *from;
}

static void store(global uchar* to, ulong size, ulong value) {
  if (size == 8) *(global ulong*)to = value;
  else if (size == 4) *(global uint*)to = value;
  else if (size == 2) *(global ushort*)to = value;
  else *to = value;
}

static ulong addressIn(Column column, ulong index) { return column.start + index * column.stride + column.path[0]; }

static ulong lengthAt(global const uchar* heap, Column column, ulong header) {
  ulong second = load(heap, column.limit, header + 8, 8);
  return column.lengthUnit != 0 ? second : second - load(heap, column.limit, header, 8);
}

static ulong follow(global const uchar* heap, Column column, ulong address, ulong offset) {
  ulong pointer = load(heap, column.limit, address, 8);
  return pointer == 0 ? column.limit : pointer + offset;
}

static ulong valueAt(global const uchar* heap, Column column, ulong index) {
  ulong address = addressIn(column, index);
  if (column.isLength) return lengthAt(heap, column, address);
  if (column.depth > 1) address = follow(heap, column, address, column.path[1]);
  if (column.depth > 2) address = follow(heap, column, address, column.path[2]);
  return load(heap, column.limit, address, column.size);
}

// Of `length` elements, from `index` on and `spacing` apart.
static Summary summarize(global const uchar* heap, Column column, ulong index, ulong length, ulong spacing) {
  Summary all = {ULONG_MAX, 0, 0, valueAt(heap, column, 0), 0, 0, 0};
  if (column.count > 1) all.step = valueAt(heap, column, 1) - all.first;
  for (; length > 0 && index < column.count; --length, index += spacing) {
    ulong value = valueAt(heap, column, index);
    all.leastNonzero = value == 0 ? all.leastNonzero : min(all.leastNonzero, value);
    all.greatest = max(all.greatest, value);
    all.sum += value;
    all.hasZero |= value == 0;
    all.isUneven |= value != all.first + index * all.step;
  }
  return all;
}

static Summary combine(global const Summary* parts, ulong count) {
  Summary all = parts[0];
  for (ulong index = 1; index < count; ++index) {
    all.leastNonzero = min(all.leastNonzero, parts[index].leastNonzero);
    all.greatest = max(all.greatest, parts[index].greatest);
    all.sum += parts[index].sum;
    all.hasZero |= parts[index].hasZero;
    all.isUneven |= parts[index].isUneven;
  }
  return all;
}

static void interleave(global uchar* heap, Column rows, ulong index, ulong copy, ulong sliceBytes) {
  ulong header = addressIn(rows, index);
  ulong row = load(heap, rows.limit, header, 8);
  ulong length = lengthAt(heap, rows, header);
  ulong bytes = rows.lengthUnit != 0 ? (length + 1) * rows.lengthUnit : length;
  global uchar* to = heap + copy + index / RowsPerSlice * sliceBytes + index % RowsPerSlice * rows.size;
  for (ulong offset = 0; offset < bytes; offset += rows.size)
    store(to + offset * RowsPerSlice, rows.size, load(heap, rows.limit, row + offset, rows.size));
}

kernel void deriveColumn(global uchar* heap, ulong operation, ulong items, ulong target, ulong first, ulong second,
                         ulong limit, ulong start, ulong count, ulong stride, ulong depth, ulong path0, ulong path1,
                         ulong path2, ulong size, ulong isLength, ulong lengthUnit) {
  ulong item = get_global_id(0);
  if (item >= items) return;
  Column column = {limit, start, count, stride, depth, {path0, path1, path2}, size, isLength, lengthUnit};
  global Summary* summaries = (global Summary*)(heap + target);
  if (operation == Summarize) summaries[item] = summarize(heap, column, second == 1 ? item * first : item, first, second);
  if (operation == Combine) summaries[item] = combine((global const Summary*)(heap + first) + item * second, second);
  if (operation == Gather) store(heap + target + item * first, first, valueAt(heap, column, item) - second);
  if (operation == Scatter) store(heap + addressIn(column, item), size, load(heap, limit, target + item * size, size));
  if (operation == Interleave) interleave(heap, column, item, target, first);
}
)";
static_assert(format::rowsPerSlice == 32);

const format::Code& columnCode() {
  // Never destroyed: a launch may come from a static destructor.
  static const auto& code =
      *new format::Code{.entry = "deriveColumn",
                        .source = columnSource,
                        .arguments = {},
                        .needs = {},
                        .dimensions = 0,  // Its arguments are not listed, so it cannot be launched blindly.
                        .withBufferHeap = {},
                        .sharedVariables = {}};
  return code;
}

}  // namespace

ColumnKernel::ColumnKernel(DeviceContext& device, const TypeHandle& user, PhaseTimer& timer)
    : compiled_(&device.compile(user, columnCode(), 0)),
      timer_(&timer),
      isOnCpu_(device.info().type == DeviceType::Cpu) {}

ColumnSummary ColumnKernel::summarize(DeviceMemory& memory, const ColumnKey& column, Address working) const {
  // Each work-item summarizes some elements, and two further rounds combine up to `fanIn` summaries each.
  constexpr std::uint64_t fanIn = 256;
  static_assert((fanIn * fanIn + fanIn + 1) * sizeof(ColumnSummary) <= workingBytes);
  const std::uint64_t sets = std::clamp<std::uint64_t>(column.count / (16 * fanIn), 1, fanIn);
  const std::uint64_t items = sets * fanIn;
  const Address bySet = working + items * sizeof(ColumnSummary);
  const Address total = bySet + sets * sizeof(ColumnSummary);
  // A core wants its elements side by side, and a GPU those of neighbouring work-items.
  enqueue(memory, Operation::Summarize, column, items, working, (column.count + items - 1) / items,
          isOnCpu_ ? 1 : items);
  enqueue(memory, Operation::Combine, column, sets, bySet, working, fanIn);
  enqueue(memory, Operation::Combine, column, 1, total, bySet, sets);
  ColumnSummary summary;
  memory.download(std::array{Download{total, std::as_writable_bytes(std::span(&summary, 1))}}, {});
  return summary;
}

void ColumnKernel::gather(DeviceMemory& memory, const ColumnKey& column, Address copy, std::uint64_t width,
                          std::uint64_t base) const {
  enqueue(memory, Operation::Gather, column, column.count, copy, width, base);
}

void ColumnKernel::scatter(DeviceMemory& memory, const ColumnKey& column, Address copy) const {
  enqueue(memory, Operation::Scatter, column, column.count, copy);
}

void ColumnKernel::interleave(DeviceMemory& memory, const ColumnKey& rows, Address copy,
                              std::uint64_t sliceBytes) const {
  enqueue(memory, Operation::Interleave, rows, rows.count, copy, sliceBytes);
}

void ColumnKernel::enqueue(DeviceMemory& memory, Operation operation, const ColumnKey& column, std::uint64_t items,
                           Address target, std::uint64_t first, std::uint64_t second) const {
  const format::ColumnSource& source = column.source;
  const auto offset = [&](std::size_t depth) -> std::uint64_t {
    return depth < source.path.size() ? source.path[depth] : 0;
  };
  const std::uint64_t isLength = source.kind == format::ColumnSource::Kind::Length ? 1 : 0;
  std::vector<KernelArgument> arguments;
  for (const std::uint64_t value : std::initializer_list<std::uint64_t>{
           static_cast<std::uint64_t>(operation), items, target, first, second, memory.size(), column.start,
           column.count, column.stride, source.path.size(), offset(0), offset(1), offset(2), source.size, isLength,
           source.lengthUnit})
    arguments.push_back({value});
  const std::size_t group = std::min<std::size_t>(128, compiled_->maxGroupSize);
  compiled_->enqueue(memory, arguments, {{}, {(items + group - 1) / group, 1, 1}}, {group, 1, 1}, true, *timer_);
}

}  // namespace rhizome::runtime
