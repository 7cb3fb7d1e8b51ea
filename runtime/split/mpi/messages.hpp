// What the ranks tell one another. A call goes in rounds, each of which is a `Round` to everyone, an `Assignment` to
// each rank, the uploads, and each rank's `Reply`. After `Round::None`, a `Notice` has the outcome.
//
// A letter's fields are its message's first part. Large runs of bytes follow as parts of their own, uncopied.
#pragma once

#include <cereal/types/array.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/optional.hpp>

#include "format/encoding.hpp"
#include "runtime/split/mpi/channel.hpp"
#include "runtime/split/mpi/failure.hpp"

namespace rhizome::runtime::mpi {

enum class Round : std::uint8_t { None, WithSameUploads, WithOwnUploads };

/// What rank 0 needs to know of a rank's device, or why it has none.
struct Introduction {
  DeviceInfo device;
  std::optional<Failure> failure;
};

struct Assignment {
  std::optional<split::PartRequest> request;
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
class EncodedMessage {
 public:
  template <class Fields>
  explicit EncodedMessage(const Fields& fields)
      : fields_(format::encode(fields)), parts_{std::as_bytes(std::span(fields_))} {}
  explicit EncodedMessage(Reply& reply);
  EncodedMessage(const EncodedMessage&) = delete;
  EncodedMessage& operator=(const EncodedMessage&) = delete;

  [[nodiscard]] std::span<const Bytes> parts() const { return parts_; }

 private:
  std::string fields_;
  std::vector<Bytes> parts_;
};

template <class Fields>
Fields open(const Message& message) {
  const Bytes fields = message.parts.front();
  return format::decode<Fields>({reinterpret_cast<const char*>(fields.data()), fields.size()});
}

Reply openReply(const Message& message);

}  // namespace rhizome::runtime::mpi

namespace cereal {

template <class Archive>
void serialize(Archive& archive, rhizome::Stats& stats) {
  archive(stats.bytesToDevice, stats.bytesFromDevice, stats.build, stats.serialize, stats.upload, stats.execute,
          stats.download, stats.deserialize, stats.total, stats.version);
}

template <class Archive>
void serialize(Archive& archive, rhizome::runtime::AddressRange& range) {
  archive(range.start, range.end);
}

template <class Archive>
void serialize(Archive& archive, rhizome::runtime::Wave& box) {
  archive(box.firstGroup, box.groups);
}

template <class Archive>
void serialize(Archive& archive, rhizome::runtime::split::PartRequest& request) {
  archive(request.version, request.isGuarded, request.size, request.portion.group, request.portion.boxes,
          request.options.allocationBytes, request.options.stackBytes, request.self, request.inputs, request.end,
          request.zeroed, request.wanted, request.marked);
}

template <class Archive>
void serialize(Archive& archive, rhizome::runtime::mpi::Introduction& fields) {
  rhizome::DeviceInfo& device = fields.device;
  archive(device.name, device.type, device.computeUnits, device.maxAllocation, device.maxGroupSize,
          device.maxGroupExtent, fields.failure);
}

template <class Archive>
void serialize(Archive& archive, rhizome::runtime::mpi::Assignment& fields) {
  archive(fields.request, fields.buildId, fields.kernel, fields.uploadAddresses);
}

template <class Archive>
void serialize(Archive& archive, rhizome::runtime::mpi::Reply& fields) {
  rhizome::runtime::Completion& completion = fields.delta.completion;
  archive(binary_data(&completion.fault, sizeof completion.fault), completion.printed, completion.arena, completion.end,
          fields.delta.stats, fields.runAddresses, fields.failure);
}

template <class Archive>
void serialize(Archive& archive, rhizome::runtime::mpi::Notice& fields) {
  archive(fields.stats, fields.shares, fields.failure, fields.rangeOfThrown);
}

}  // namespace cereal
