// What Rhizome throws. After any of these from an OpenCL launch the device is still usable.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace rhizome {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// No such device, a missing capability, a driver failure, a bad range, or a graph past the device's limit.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// An object that cannot be copied, or a damaged or mismatched `Image`.
class GraphError : public Error {
 public:
  using Error::Error;
};

/// The launch was stopped by `Options::timeout` or `Options::stop`.
class Cancelled : public Error {
 public:
  using Error::Error;
};

/// A function of the user's, and the line that it had reached.
struct StackFrame {
  std::string function;
  std::string file;
  unsigned line = 0;

  bool operator==(const StackFrame&) const = default;
};

/// A work-item did something that has no meaning, such as indexing past the end of a vector.
class KernelFault : public Error {
 public:
  KernelFault(const std::string& message, std::string file, unsigned line, std::size_t workItem,
              std::vector<StackFrame> trace = {});

  /// The user's own file and line, even if the fault lay in a library function called from there.
  const std::string& file() const noexcept { return file_; }
  unsigned line() const noexcept { return line_; }
  /// The item's linear id: x + width * (y + height * z).
  std::size_t workItem() const noexcept { return workItem_; }
  /// The calls from the kernel, which comes first, to the fault. Without `SANITIZE` it has only the last frame.
  const std::vector<StackFrame>& trace() const noexcept { return trace_; }

 private:
  std::string file_;
  unsigned line_;
  std::size_t workItem_;
  std::vector<StackFrame> trace_;
};

}  // namespace rhizome
