// A device whose memory is a vector, and whose kernels are functions of the test.
#pragma once

#include <gmock/gmock.h>

#include "runtime/launch/device_context.hpp"

namespace rhizome::runtime::testing {

class FakeMemory final : public DeviceMemory {
 public:
  FakeMemory(std::uint64_t size, int& transfers) : bytes(size, std::byte{0xEE}), transfers_(transfers) {}

  [[nodiscard]] std::uint64_t size() const override { return bytes.size(); }
  void upload(std::span<const Upload> uploads, std::span<const Stream> streams) override {
    for (const Upload& one : uploads) std::ranges::copy(one.bytes, windowOf(one.onDevice()).begin());
    pass(streams, uploads.size());
  }
  void download(std::span<const Download> downloads, std::span<const Stream> streams) override {
    for (const Download& one : downloads) std::ranges::copy(windowOf(one.onDevice()), one.bytes.begin());
    pass(streams, downloads.size());
  }
  void copyTo(AddressRange source, DeviceMemory& target, Address address) override {
    std::ranges::copy(windowOf(source),
                      static_cast<FakeMemory&>(target).windowOf(AddressRange::of(address, source.size())).begin());
  }
  void zero(AddressRange part) override { std::ranges::fill(windowOf(part), std::byte()); }

  std::vector<std::byte> bytes;

 private:
  std::span<std::byte> windowOf(AddressRange part) {
    if (part.end > bytes.size()) throw DriverError("outside the buffer");
    return {&bytes[part.start], part.size()};
  }
  /// In small windows, which cut through rows and elements.
  void pass(std::span<const Stream> streams, std::size_t others) {
    transfers_ += static_cast<int>(streams.size() + others);
    for (const Stream& stream : streams)
      for (Address next = stream.onDevice.start; next < stream.onDevice.end; next += 1000)
        stream.copy(next, windowOf(AddressRange::of(next, 1000).within(stream.onDevice)));
  }

  int& transfers_;
};

class FakeKernel final : public CompiledKernel {
 public:
  using Body = std::function<void(std::byte* buffer, std::span<const KernelArgument> arguments)>;

  FakeKernel(const format::Code& built, const Body& body) : CompiledKernel(built, 256), body_(body) {}

  void checkGroup(std::size_t /*items*/) const override {}
  void enqueue(DeviceMemory& buffer, std::span<const KernelArgument> arguments, const Wave& /*wave*/,
               const Extent& /*group*/, bool /*isFirstWave*/, PhaseTimer& /*timer*/) override {
    body_(static_cast<FakeMemory&>(buffer).bytes.data(), arguments);
  }
  [[nodiscard]] std::chrono::nanoseconds duration() const override { return std::chrono::nanoseconds(1); }

 private:
  const Body& body_;
};

class FakeDevice final : public DeviceContext {
 public:
  FakeDevice() : DeviceContext(describe()) {}

  CompiledKernel& compile(const TypeHandle& /*kernel*/, const format::Code& code,
                          format::Switches /*switches*/) override {
    wasLockedWhileCompiling = !mutex().try_lock();
    if (!wasLockedWhileCompiling) mutex().unlock();
    return kernel_ && &kernel_->code == &code ? *kernel_ : kernel_.emplace(code, body);
  }
  [[nodiscard]] std::unique_ptr<DeviceMemory> allocate(std::uint64_t bytes) override {
    ++allocations;
    return std::make_unique<FakeMemory>(bytes, transfers);
  }
  void finish() override {}

  FakeKernel::Body body = [](std::byte*, std::span<const KernelArgument>) {};
  int allocations = 0;
  int transfers = 0;
  bool wasLockedWhileCompiling = false;

 private:
  static DeviceInfo describe() {
    DeviceInfo info;
    info.name = "fake";
    info.type = DeviceType::Cpu;
    info.computeUnits = 1;
    info.maxGroupSize = 256;
    info.maxGroupExtent = {256, 256, 256};
    info.maxAllocation = 64 << 20;
    info.globalMemory = 1 << 30;
    return info;
  }

  std::optional<FakeKernel> kernel_;
};

}  // namespace rhizome::runtime::testing
