// Turns the record that a failed work-item left into the exception that the caller gets.
#pragma once

#include "format/heap.hpp"
#include "rhizome/errors.hpp"
#include "rhizome/range.hpp"
#include "runtime/graph/module.hpp"
#include "runtime/graph/transfers.hpp"

namespace rhizome::opencl {

class Fault {
 public:
  /// Throws `DeviceError` if the record makes no sense. `size` is the launch's.
  Fault(const format::FaultRecord& record, const graph::Subject& subject, const Extent& size);

  [[nodiscard]] format::Reason::Kind kind() const { return reason().kind; }
  /// Whether the launch only ran out of room.
  [[nodiscard]] bool isLack() const;

  /// With the user's line and the work-item.
  [[nodiscard]] KernelFault saying(std::string_view message) const;
  /// Throws a `GraphError` if a pointer left its guarded range. `pathTo` names the pointer to a device address.
  void refuseIfOutOfRange(const std::function<std::optional<std::string>(std::uint64_t)>& pathTo) const;
  /// Throws the kernel's own exception, or a `KernelFault`. The buffer ends at `end`.
  [[noreturn]] void raise(const std::function<std::exception_ptr(std::uint64_t)>& exceptionAt,
                          const graph::Outcome& outcome, std::uint64_t end) const;

 private:
  [[nodiscard]] const format::Reason& reason() const { return catalog_.reasons[record_.reason]; }

  format::FaultRecord record_;
  const format::Catalog& catalog_;
  const format::Program& program_;
  Extent size_;
};

}  // namespace rhizome::opencl
