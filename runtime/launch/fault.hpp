// Turns the record that a failed work-item left into the exception that the caller gets.
#pragma once

#include "format/heap.hpp"
#include "rhizome/errors.hpp"
#include "rhizome/range.hpp"
#include "runtime/launch/launch.hpp"
#include "runtime/marshal/device_view.hpp"
#include "runtime/types/module.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime {

/// An indirect call led to code that only the host can run.
class HostOnlyFault : public KernelFault {
 public:
  explicit HostOnlyFault(const KernelFault& fault) : KernelFault(fault) {}
};

class Fault {
 public:
  /// Throws `DeviceError` if the record makes no sense. `size` is the launch's.
  Fault(const format::FaultRecord& record, const TypeHandle& handle, const Extent& size);

  [[nodiscard]] format::Reason::Kind kind() const { return reason().kind; }
  /// Whether the launch only ran out of scratch memory.
  [[nodiscard]] bool isOutOfScratch() const;

  /// With the user's line and the work-item.
  [[nodiscard]] KernelFault saying(std::string_view message) const;
  /// Names what the graph has at a device address: empty for the kernel object, and nothing if it is not known.
  using PathTo = std::function<std::optional<std::string>(Address, PathEnd)>;
  /// Throws the kernel's own exception, a `GraphError` if a pointer left its guarded range, or else a `KernelFault`.
  [[noreturn]] void raise(const DeviceView& device, const Completion& completion, const PathTo& pathTo) const;

 private:
  [[noreturn]] void raiseOutOfRange(const std::optional<std::string>& path) const;
  [[noreturn]] void raiseThrown(const DeviceView& device, Address end) const;
  [[noreturn]] void rethrow(const std::exception_ptr& exception) const;
  [[nodiscard]] std::string message(const DeviceView& device, const Completion& completion, const PathTo& pathTo) const;
  [[nodiscard]] std::vector<StackFrame> trace() const;
  [[nodiscard]] std::size_t workItem() const;
  [[nodiscard]] const format::Reason& reason() const { return catalog_.reasons[record_.reason]; }

  format::FaultRecord record_;
  const format::Catalog& catalog_;
  const format::Program& program_;
  Extent size_;
};

}  // namespace rhizome::runtime
