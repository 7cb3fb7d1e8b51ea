// A device's queue. A driver may accept a command and fail it later, and need say so only in the command's event, so
// each event is kept until it is seen to have succeeded.
#pragma once

#include <boost/circular_buffer.hpp>
#include <cstdint>
#include <span>

#include "runtime/backends/opencl/api.hpp"

namespace rhizome::runtime::opencl {

/// Commands run in order. Failures are thrown as `cl::Error`, after which nothing is left running. It never allocates.
class Queue {
 public:
  /// Counts the commands so far.
  using Mark = std::uint64_t;

  Queue(const cl::Context& context, const cl::Device& device);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  [[nodiscard]] const cl::Context& context() const { return context_; }
  [[nodiscard]] const cl::Device& device() const { return device_; }

  /// These do not wait, and the memory that they are given must last until they have been waited for.
  void write(const cl::Buffer& to, std::uint64_t address, std::span<const std::byte> bytes);
  void copy(const cl::Buffer& from, std::uint64_t source, const cl::Buffer& to, std::uint64_t target,
            std::uint64_t size);
  void zero(const cl::Buffer& buffer, std::uint64_t address, std::uint64_t size);
  void unmap(const cl::Buffer& buffer, std::byte* mapped);
  cl::Event run(const cl::Kernel& kernel, const cl::NDRange& offset, const cl::NDRange& items,
                const cl::NDRange& group);

  /// With `waits`, it is like the next two.
  void read(const cl::Buffer& from, std::uint64_t address, std::span<std::byte> bytes, bool waits = false);

  /// These wait for all that came before.
  std::byte* map(const cl::Buffer& buffer, cl_map_flags access, std::uint64_t address, std::uint64_t size);
  void finish() { await(issued_); }

  /// Whether the events of later commands have times. A change waits for the earlier ones.
  void setProfiling(bool isWanted);

  /// Has the device start on the commands so far.
  Mark flush();
  void await(Mark mark);

 private:
  struct Command {
    const char* name;
    cl::Event event;
  };

  template <class Enqueue>
  void issue(const char* name, Enqueue enqueue);
  void abandon() noexcept;

  cl::Context context_;
  cl::Device device_;
  cl::CommandQueue queue_;
  cl::CommandQueue otherQueue_;  ///< Idle. Only one of the two profiles.
  bool isProfiling_ = true;
  boost::circular_buffer<Command> unchecked_;
  Mark issued_ = 0;
};

/// Host memory that a device's copy engine reaches directly. It is slow to get, so it stays mapped until the process
/// ends.
class PinnedMemory {
 public:
  PinnedMemory(Queue& queue, std::size_t size)
      : buffer_(queue.context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size),
        bytes_(queue.map(buffer_, CL_MAP_READ | CL_MAP_WRITE, 0, size)) {}

  [[nodiscard]] std::byte* bytes() const { return bytes_; }

 private:
  cl::Buffer buffer_;
  std::byte* bytes_;
};

}  // namespace rhizome::runtime::opencl
