// What the ranks tell one another. A call goes in rounds, each of which is a `Round` to everyone, an `Assignment` to
// each rank, the uploads, and each rank's `Reply`. After `Round::None`, a `Notice` has the outcome.
//
// A letter's fields are its message's first part. Large runs of bytes follow as parts of their own, uncopied.
#pragma once

#include <cereal/types/array.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/optional.hpp>

#include "format/encoding.hpp"
#include "runtime/mpi/channel.hpp"
#include "runtime/mpi/failure.hpp"

namespace rhizome::mpi {

enum class Round : std::uint8_t { None, WithSameUploads, WithOwnUploads };

/// What rank 0 needs to know of a rank's device, or why it has none.
struct Introduction {
  DeviceInfo device;
  std::optional<Failure> failure;
};

struct Assignment {
  std::optional<split::Order> order;
  std::uint64_t buildId = 0;
  std::string kernel;  ///< Its type's key.
  std::vector<std::uint64_t> uploadAddresses;
};

/// The delta's runs are not among the fields.
struct Reply {
  split::Delta delta;
  std::vector<std::uint64_t> runAddresses;
  std::optional<Failure> failure;
};

struct Notice {
  Stats stats;
  std::vector<double> shares;
  std::optional<Failure> failure;
  std::optional<Extent> rangeOfThrown;  ///< Set if a `Reply` follows, with the exception of the kernel's own.
};

/// The parts of a letter, which refer to it.
class Envelope {
 public:
  template <class Letter>
  explicit Envelope(const Letter& letter)
      : fields_(format::encode(letter)), parts_{std::as_bytes(std::span(fields_))} {}
  explicit Envelope(Reply& reply);
  Envelope(const Envelope&) = delete;
  Envelope& operator=(const Envelope&) = delete;

  [[nodiscard]] std::span<const Bytes> parts() const { return parts_; }

 private:
  std::string fields_;
  std::vector<Bytes> parts_;
};

template <class Letter>
Letter open(const Message& message) {
  const Bytes fields = message.parts.front();
  return format::decode<Letter>({reinterpret_cast<const char*>(fields.data()), fields.size()});
}

Reply openReply(const Message& message);

}  // namespace rhizome::mpi

namespace cereal {

template <class Archive>
void serialize(Archive& archive, rhizome::Stats& stats) {
  archive(stats.bytesToDevice, stats.bytesFromDevice, stats.build, stats.serialize, stats.upload, stats.execute,
          stats.download, stats.deserialize, stats.total, stats.version);
}

template <class Archive>
void serialize(Archive& archive, rhizome::graph::Stretch& stretch) {
  archive(stretch.address, stretch.size);
}

template <class Archive>
void serialize(Archive& archive, rhizome::opencl::Wave& box) {
  archive(box.firstGroup, box.groups);
}

template <class Archive>
void serialize(Archive& archive, rhizome::split::Order& order) {
  archive(order.version, order.isGuarded, order.size, order.portion.group, order.portion.boxes,
          order.options.allocationBytes, order.options.stackBytes, order.self, order.inputs, order.end, order.wanted,
          order.marked);
}

template <class Archive>
void serialize(Archive& archive, rhizome::mpi::Introduction& letter) {
  rhizome::DeviceInfo& device = letter.device;
  archive(device.name, device.type, device.computeUnits, device.maxAllocation, device.maxGroupSize,
          device.maxGroupExtent, letter.failure);
}

template <class Archive>
void serialize(Archive& archive, rhizome::mpi::Assignment& letter) {
  archive(letter.order, letter.buildId, letter.kernel, letter.uploadAddresses);
}

template <class Archive>
void serialize(Archive& archive, rhizome::mpi::Reply& letter) {
  rhizome::split::Delta& delta = letter.delta;
  archive(binary_data(&delta.fault, sizeof delta.fault), delta.printed, delta.arenaAddress, delta.end, delta.stats,
          letter.runAddresses, letter.failure);
}

template <class Archive>
void serialize(Archive& archive, rhizome::mpi::Notice& letter) {
  archive(letter.stats, letter.shares, letter.failure, letter.rangeOfThrown);
}

}  // namespace cereal
