// What Rhizome throws. After any of these from an OpenCL launch the device is still usable.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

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

/// A work-item did something that has no meaning, such as indexing past the end of a vector.
class KernelFault : public Error {
 public:
  KernelFault(const std::string& message, std::string file, unsigned line, std::size_t workItem);

  /// The user's own file and line, even if the fault lay in a library function called from there.
  const std::string& file() const noexcept { return file_; }
  unsigned line() const noexcept { return line_; }
  /// The item's linear id: x + width * (y + height * z).
  std::size_t workItem() const noexcept { return workItem_; }

 private:
  std::string file_;
  unsigned line_;
  std::size_t workItem_;
};

}  // namespace rhizome
