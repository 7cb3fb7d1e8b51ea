// The derived copies in one buffer ("format/derived.hpp"), and what keeps them consistent with their originals.
//
// They are a write-back cache. The buffer reports each read and write of its memory, and the launch loop each kernel.
// A column that a kernel has written goes back to its array before anything else sees that, and a column whose sources
// may change is dropped. One that is dropped after little use waits longer before it is built again.
#pragma once

#include <map>

#include "runtime/launch/column_kernel.hpp"

namespace rhizome::runtime {

class DeviceBuffer;

/// Where in a buffer the copies may go.
class BufferSpace {
 public:
  virtual ~BufferSpace() = default;
  /// The first address after all that is allocated.
  [[nodiscard]] virtual Address top() const = 0;
  /// Sizes are multiples of 16.
  virtual AddressRange allocate(std::uint64_t size) = 0;
  virtual void free(AddressRange allocation) = 0;
};

/// What a kernel may do to the buffer.
class KernelReach {
 public:
  virtual ~KernelReach() = default;
  [[nodiscard]] virtual bool mayAccess(AddressRange part) const = 0;
  [[nodiscard]] virtual bool mayWrite(AddressRange part) const = 0;
};

/// One of a kernel's `format::DerivedArray`s, in a launch.
struct LaunchArray {
  const format::DerivedArray* table;
  AddressRange elements;
  bool usesCopies = false;

  [[nodiscard]] ColumnKey keyOf(const format::Column& column) const {
    return {elements.start, elements.size() / table->stride, table->stride, column.source};
  }
};

class DerivedCopies {
 public:
  DerivedCopies(DeviceBuffer& buffer, const DeviceInfo& device) : buffer_(buffer), device_(device) {}

  /// Counts a launch that could use the array's columns. Returns whether they have gone undisturbed for long enough.
  bool want(const LaunchArray& array);
  [[nodiscard]] bool areBuilt(const LaunchArray& array) const;
  /// Builds those that are missing. Returns false if the device has no room for them.
  bool build(const LaunchArray& array, const ColumnKernel& kernel, BufferSpace& space, bool interleavesRows);
  /// Fills in the inputs of the array's columns, which must be built, and returns their switches.
  format::Switches describe(const LaunchArray& array, std::span<std::uint64_t> inputs) const;

  /// Just before any kernel starts. `arrays` is empty unless it runs without overlap.
  void noteKernel(std::span<const LaunchArray> arrays, const KernelReach& reach);
  void noteRead(AddressRange part);
  void noteWrite(AddressRange part);
  /// Frees the memory of the columns that were dropped. No kernel may be about to use them.
  void freeDropped(BufferSpace& space);

 private:
  enum class Form : std::uint8_t { Original, Copied, CopiedAsBytes, Computed };

  struct Entry {
    std::uint32_t backoff = 1;  ///< How many launches it waits after a disturbance.
    std::uint32_t waited = 0;
    bool isBuilt = false;
    bool isDirty = false;                      ///< Before it is built, this says that it would be.
    std::uint32_t launches = 0;                ///< That have used it.
    std::uint32_t unsavedLaunches = 0;         ///< That have written it since it was last written back.
    std::uint32_t singleLaunchWriteBacks = 0;  ///< In a row.

    Form form = Form::Original;
    ColumnSummary summary = {};
    AddressRange storage = {};
    std::uint64_t sliceBytes = 0;
    std::vector<AddressRange> pointees = {};  ///< The memory outside the array that its values came from.
  };

  bool buildColumn(const LaunchArray& array, const format::Column& column, BufferSpace& space, Address working,
                   bool interleavesRows);
  void buildRows(const ColumnKey& key, Entry& rows, const Entry& pointers, const Entry& lengths, BufferSpace& space);
  /// Gives an empty range if there is no room.
  AddressRange allocate(std::uint64_t size, BufferSpace& space);
  void noteFieldAccesses(const ColumnKey& key, Entry& entry, const LaunchArray& array);
  void writeBack(const ColumnKey& key, Entry& entry);
  void drop(const ColumnKey& key, Entry& entry);

  DeviceBuffer& buffer_;
  const DeviceInfo& device_;
  std::optional<ColumnKernel> kernel_;  ///< Once a column has been built.
  std::map<ColumnKey, Entry> columns_;
  std::vector<AddressRange> dropped_;
};

}  // namespace rhizome::runtime
