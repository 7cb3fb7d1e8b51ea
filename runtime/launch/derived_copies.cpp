#include "runtime/launch/derived_copies.hpp"

#include "runtime/launch/device_buffer.hpp"

namespace rhizome::runtime {
namespace {

using format::Column;
using ColumnKind = format::ColumnSource::Kind;

/// A column must serve about so many launches to repay its building.
constexpr std::uint32_t launchesToRepay = 4;
constexpr std::uint32_t longestBackoff = 1024;
/// Past this many, the records of columns that are only waiting are forgotten.
constexpr std::size_t mostColumns = 256;
/// Interleaved rows are padded to the longest, and may take this many times the original's memory.
constexpr std::uint64_t mostPadding = 4;
constexpr std::uint64_t copyAlignment = 256;

/// The bytes of each element that a column depends on.
AddressRange bytesInElement(const format::ColumnSource& source) {
  const bool isHeader = source.kind == ColumnKind::Length || source.kind == ColumnKind::Rows;
  const std::uint64_t direct = isHeader ? 2 * sizeof(Address) : source.size;
  return AddressRange::of(source.path.front(), source.path.size() > 1 ? sizeof(Address) : direct);
}

/// The memory that is read `offset` bytes from each of some pointers, which may be anything.
AddressRange pointeesOf(const ColumnSummary& pointers, std::int64_t offset, std::uint64_t size) {
  if (pointers.greatest == 0) return {};
  const AddressRange range{pointers.leastNonzero + offset, pointers.greatest + offset + size};
  return range.empty() || range.size() < pointers.greatest - pointers.leastNonzero ? allAddresses : range;
}

Address alignedStart(AddressRange storage) { return alignUp(storage.start, copyAlignment); }

}  // namespace

bool DerivedCopies::want(const LaunchArray& array) {
  bool isDue = true;
  for (const Column& column : array.table->columns) {
    const ColumnKey key = array.keyOf(column);
    Entry& entry = columns_[key];
    if (entry.singleLaunchWriteBacks > 1) drop(key, entry);
    isDue &= entry.isBuilt || entry.waited++ >= entry.backoff;
  }
  return isDue;
}

bool DerivedCopies::areBuilt(const LaunchArray& array) const {
  return std::ranges::all_of(array.table->columns,
                             [&](const Column& column) { return columns_.at(array.keyOf(column)).isBuilt; });
}

bool DerivedCopies::build(const LaunchArray& array, const ColumnKernel& kernel, BufferSpace& space,
                          bool interleavesRows) {
  kernel_ = kernel;
  for (auto& [key, entry] : columns_)
    if (entry.isBuilt) writeBack(key, entry);
  const AddressRange working = allocate(ColumnKernel::workingBytes, space);
  if (!working.empty()) dropped_.push_back(working);
  const bool hasRoom = !working.empty() && std::ranges::all_of(array.table->columns, [&](const Column& column) {
    return buildColumn(array, column, space, alignedStart(working), interleavesRows);
  });
  if (hasRoom) return true;
  for (const Column& column : array.table->columns) {
    Entry& entry = columns_.at(array.keyOf(column));
    if (!entry.isBuilt) entry = {.backoff = longestBackoff};
  }
  return false;
}

bool DerivedCopies::buildColumn(const LaunchArray& array, const Column& column, BufferSpace& space, Address working,
                                bool interleavesRows) {
  const ColumnKey key = array.keyOf(column);
  const format::ColumnSource& source = column.source;
  if (columns_.at(key).isBuilt) return true;
  const auto earlier = [&](std::uint32_t index) -> const Entry& {
    return columns_.at(array.keyOf(array.table->columns[index]));
  };
  Entry entry{.backoff = columns_.at(key).backoff, .isBuilt = true};
  if (source.path.size() > 1) {
    entry.pointees = earlier(column.pointer).pointees;
    entry.pointees.push_back(pointeesOf(earlier(column.pointer).summary, source.path.back(), source.size));
  }
  const auto copy = [&](std::uint64_t width, std::uint64_t base) {
    entry.storage = allocate(key.count * width, space);
    if (entry.storage.empty()) return false;
    buffer_.use([&](DeviceMemory& memory) { kernel_->gather(memory, key, alignedStart(entry.storage), width, base); });
    entry.form = width == 1 && source.size != 1 ? Form::CopiedAsBytes : Form::Copied;
    return true;
  };

  if (source.kind == ColumnKind::Field) {
    if (!copy(source.size, 0)) return false;
  } else if (source.kind == ColumnKind::Rows) {
    if (interleavesRows) buildRows(key, entry, earlier(column.pointer), earlier(column.length), space);
  } else {
    const ColumnSummary& values = entry.summary;
    buffer_.use([&](DeviceMemory& memory) { entry.summary = kernel_->summarize(memory, key, working); });
    const std::uint64_t spread = values.greatest - values.least();
    const bool isEven = values.isUneven == 0 && (source.kind == ColumnKind::Pointer || values.step == 0);
    if (source.kind != ColumnKind::Range && isEven)
      entry.form = Form::Computed;
    else if (source.kind != ColumnKind::Range && source.mayCopy && spread <= UINT32_MAX)
      copy(spread <= UINT8_MAX ? 1 : sizeof(std::uint32_t), values.least());
  }
  columns_.at(key) = std::move(entry);
  return true;
}

void DerivedCopies::buildRows(const ColumnKey& key, Entry& rows, const Entry& pointers, const Entry& lengths,
                              BufferSpace& space) {
  if (lengths.summary.greatest > UINT32_MAX) return;
  const std::uint64_t unit = key.source.lengthUnit;
  const std::uint64_t longest =
      alignUp(unit == 0 ? lengths.summary.greatest : (lengths.summary.greatest + 1) * unit, key.source.size);
  const std::uint64_t original = lengths.summary.sum * std::max<std::uint64_t>(unit, 1) + key.elements().size();
  if (longest == 0 || longest > mostPadding * original / key.count) return;
  rows.sliceBytes = longest * format::rowsPerSlice;
  rows.storage = allocate(alignUp(key.count, format::rowsPerSlice) * longest, space);
  if (rows.storage.empty()) return;
  buffer_.use(
      [&](DeviceMemory& memory) { kernel_->interleave(memory, key, alignedStart(rows.storage), rows.sliceBytes); });
  rows.pointees.push_back(pointeesOf(pointers.summary, 0, longest));
  rows.form = Form::Copied;
}

AddressRange DerivedCopies::allocate(std::uint64_t size, BufferSpace& space) {
  size = alignUp(size, copyAlignment) + copyAlignment;
  // Copies only save time, so they leave room for scratch memory, and for the old buffer while this one grows.
  const Address end = space.top() + size;
  if (end > std::min(device_.maxAllocation / 4 * 3, device_.globalMemory / 4)) return {};
  try {
    buffer_.reserve(end, /*kept=*/space.top());
  } catch (const DriverError&) {
    return {};  // Others have taken the device's memory. The buffer is as it was.
  }
  return space.allocate(size);
}

format::Switches DerivedCopies::describe(const LaunchArray& array, std::span<std::uint64_t> inputs) const {
  format::Switches switches = 0;
  for (const Column& column : array.table->columns) {
    const Entry& entry = columns_.at(array.keyOf(column));
    const std::span own = inputs.subspan(column.firstInput, Column::InputCount);
    own[Column::Address] = alignedStart(entry.storage);
    own[Column::Base] = entry.form == Form::Computed ? entry.summary.first : entry.summary.least();
    own[Column::Step] = column.source.kind == ColumnKind::Rows ? entry.sliceBytes : entry.summary.step;
    own[Column::Least] = entry.summary.least();
    own[Column::Greatest] = entry.summary.greatest;
    const auto turnOn = [&](Column::Switch which) { switches |= format::Switches{1} << (column.firstSwitch + which); };
    if (entry.form != Form::Original) turnOn(entry.form == Form::Computed ? Column::IsComputed : Column::IsCopied);
    if (entry.form == Form::CopiedAsBytes) turnOn(Column::IsByte);
  }
  return switches;
}

void DerivedCopies::noteKernel(std::span<const LaunchArray> arrays, const KernelReach& reach) {
  for (const LaunchArray& array : arrays)
    if (array.usesCopies)
      for (const Column& column : array.table->columns) ++columns_.at(array.keyOf(column)).launches;
  for (auto& [key, entry] : columns_) {
    const auto traced = std::ranges::find_if(arrays, [&, &key = key](const LaunchArray& array) {
      return array.table->isWritten && array.elements == key.elements() && array.table->stride == key.stride;
    });
    if (traced != arrays.end())
      noteFieldAccesses(key, entry, *traced);
    else if (reach.mayWrite(key.elements()))
      drop(key, entry);
    else if (entry.isDirty && reach.mayAccess(key.elements()))
      writeBack(key, entry);
    if (std::ranges::any_of(entry.pointees, [&](AddressRange part) { return reach.mayWrite(part); })) drop(key, entry);
  }
  if (columns_.size() > mostColumns) std::erase_if(columns_, [](const auto& one) { return !one.second.isBuilt; });
}

/// The kernel accesses only the bytes of its own columns, in their copies or else in the array.
void DerivedCopies::noteFieldAccesses(const ColumnKey& key, Entry& entry, const LaunchArray& array) {
  const std::vector<Column>& columns = array.table->columns;
  const auto own = std::ranges::find(columns, key.source, &Column::source);
  if (own != columns.end() && (array.usesCopies || !entry.isBuilt)) {
    if (array.usesCopies && own->isWritten && !entry.isBuilt) throw std::logic_error("a column in use was dropped");
    entry.isDirty |= own->isWritten;
    entry.unsavedLaunches += own->isWritten ? 1 : 0;
    return;
  }
  for (const Column& column : columns)
    if (bytesInElement(column.source).meets(bytesInElement(key.source)))
      column.isWritten ? drop(key, entry) : writeBack(key, entry);
}

void DerivedCopies::noteRead(AddressRange part) {
  for (auto& [key, entry] : columns_)
    if (key.elements().meets(part)) writeBack(key, entry);
}

void DerivedCopies::noteWrite(AddressRange part) {
  for (auto& [key, entry] : columns_)
    if (key.elements().meets(part) || std::ranges::any_of(entry.pointees, std::bind_front(&AddressRange::meets, part)))
      drop(key, entry);
}

void DerivedCopies::freeDropped(BufferSpace& space) {
  for (const AddressRange& storage : std::exchange(dropped_, {})) space.free(storage);
}

void DerivedCopies::writeBack(const ColumnKey& key, Entry& entry) {
  if (!entry.isDirty) return;
  if (entry.isBuilt) {
    buffer_.use([&](DeviceMemory& memory) { kernel_->scatter(memory, key, alignedStart(entry.storage)); });
    entry.singleLaunchWriteBacks = entry.unsavedLaunches == 1 ? entry.singleLaunchWriteBacks + 1 : 0;
  }
  entry.isDirty = false;
  entry.unsavedLaunches = entry.waited = 0;
}

void DerivedCopies::drop(const ColumnKey& key, Entry& entry) {
  writeBack(key, entry);
  if (!entry.storage.empty()) dropped_.push_back(entry.storage);
  std::uint32_t backoff = entry.backoff;
  if (entry.isBuilt) backoff = entry.launches < launchesToRepay ? std::min(2 * backoff, longestBackoff) : 1;
  entry = {.backoff = backoff};
}

}  // namespace rhizome::runtime
