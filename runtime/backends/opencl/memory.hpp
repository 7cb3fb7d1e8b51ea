// A buffer on an OpenCL device.
#pragma once

#include "runtime/backends/opencl/on_driver.hpp"
#include "runtime/backends/opencl/transfer_engine.hpp"

namespace rhizome::runtime::opencl {

class OpenclMemory final : public DeviceMemory {
 public:
  OpenclMemory(const DeviceInfo& device, TransferEngine& engine, std::uint64_t size)
      : device_(device), engine_(engine), size_(size), buffer_(engine.allocate(size)) {}

  /// A device is only ever given memory that it allocated.
  static const cl::Buffer& bufferOf(DeviceMemory& memory) { return static_cast<OpenclMemory&>(memory).buffer_; }

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  void upload(std::span<const Upload> uploads, std::span<const Stream> streams) override {
    onDriver(device_, [&] { engine_.upload(buffer_, uploads, streams); });
  }
  void download(std::span<const Download> downloads, std::span<const Stream> streams) override {
    onDriver(device_, [&] { engine_.download(buffer_, downloads, streams); });
  }
  void copyTo(AddressRange source, DeviceMemory& target, Address address) override {
    onDriver(device_, [&] { engine_.queue().copy(buffer_, source.start, bufferOf(target), address, source.size()); });
  }
  void zero(AddressRange part) override {
    onDriver(device_, [&] { engine_.queue().zero(buffer_, part.start, part.size()); });
  }

 private:
  const DeviceInfo& device_;
  TransferEngine& engine_;
  std::uint64_t size_;
  cl::Buffer buffer_;
};

}  // namespace rhizome::runtime::opencl
