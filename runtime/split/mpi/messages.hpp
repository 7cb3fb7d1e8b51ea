// The messages between ranks. A call goes in rounds. In each, rank 0 broadcasts a `Round`, sends each rank an
// `Assignment` and the uploads, and gets a `Reply`. After the last, it broadcasts the outcome as a `Notice`.
//
// The encoded fields are a message's first part. Large runs of bytes follow as parts of their own, uncopied.
#pragma once

#include <cereal/types/array.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/optional.hpp>

#include "format/encoding.hpp"
#include "rhizome/report.hpp"
#include "runtime/split/mpi/channel.hpp"
#include "runtime/split/mpi/failure.hpp"

namespace rhizome::runtime::mpi {

struct Round {
  enum class Kind : std::uint8_t { None, WithSameUploads, WithOwnUploads };

  Kind kind = Kind::None;
  /// If so, rank 0 sends each rank one `Channel::Signal`: when its token asks for a stop, or else after the replies.
  bool hasStopToken = false;
};

/// What rank 0 needs to know of a rank's device, or why it has none.
struct Introduction {
  DeviceInfo device;
  std::optional<Failure> failure;

  void serialize(auto& archive) {
    archive(device.name, device.type, device.computeUnits, device.maxAllocation, device.maxGroupSize,
            device.maxGroupExtent, failure);
  }
};

struct Assignment {
  std::optional<split::PartRequest> request;
  std::uint64_t buildId = 0;
  std::string kernel;  ///< Its type's key.
  std::vector<std::uint64_t> uploadAddresses;

  void serialize(auto& archive) { archive(request, buildId, kernel, uploadAddresses); }
};

/// The delta's runs of bytes are not encoded with the fields, but follow as parts.
struct Reply {
  split::Delta delta;
  std::vector<std::uint64_t> runAddresses;
  std::optional<Failure> failure;

  void serialize(auto& archive) {
    Completion& completion = delta.completion;
    archive(cereal::binary_data(&completion.fault, sizeof completion.fault), completion.passedCap, completion.printed,
            completion.arena, completion.end, completion.groupBlocks, delta.stats, runAddresses, failure,
            completion.cancelled);
    archive(cereal::binary_data(&completion.generators, sizeof completion.generators));
  }
};

struct Notice {
  Stats stats;
  std::vector<double> shares;
  std::optional<Failure> failure;
  std::optional<Extent> rangeOfThrown;  ///< Set if a `Reply` follows, with the exception of the kernel's own.

  void serialize(auto& archive) { archive(stats, shares, failure, rangeOfThrown); }
};

/// The `Report` of a `verify`, which follows a `Notice` without a failure.
struct Verdict {
  std::vector<Difference> differences;
  std::size_t count = 0;
  std::uint64_t largestUlps = 0;

  void serialize(auto& archive) { archive(differences, count, largestUlps); }
};

/// A message that is ready to send. Its parts may point into the `Reply` that it was made from.
class EncodedMessage {
 public:
  template <class Fields>
  explicit EncodedMessage(const Fields& fields)
      : fields_(format::encode(fields)), parts_{std::as_bytes(std::span(fields_))} {}
  explicit EncodedMessage(Reply& reply) : parts_(1) {
    reply.runAddresses.clear();
    for (const auto& [address, run] : reply.delta.flips) {
      reply.runAddresses.push_back(address);
      parts_.emplace_back(run);
    }
    fields_ = format::encode(reply);
    parts_.front() = std::as_bytes(std::span(fields_));
  }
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

inline Reply openReply(const Message& message) {
  auto reply = open<Reply>(message);
  for (std::size_t index = 0; index < reply.runAddresses.size(); ++index)
    reply.delta.flips[reply.runAddresses[index]].assign(message.parts[index + 1].begin(),
                                                        message.parts[index + 1].end());
  return reply;
}

}  // namespace rhizome::runtime::mpi

namespace cereal {

void serialize(auto& archive, rhizome::Stats& stats) {
  archive(stats.bytesToDevice, stats.bytesFromDevice, stats.build, stats.serialize, stats.upload, stats.execute,
          stats.download, stats.deserialize, stats.total, stats.version, stats.derivedArrays, stats.provedChecks,
          stats.deviceBytes);
}

void serialize(auto& archive, rhizome::Difference& difference) {
  archive(difference.path, difference.expected, difference.actual);
}

void serialize(auto& archive, rhizome::StackFrame& frame) { archive(frame.function, frame.file, frame.line); }
void serialize(auto& archive, rhizome::ThrowSite& site) { archive(site.workItem, site.file, site.line, site.trace); }
void serialize(auto& archive, rhizome::runtime::AddressRange& range) { archive(range.start, range.end); }
void serialize(auto& archive, rhizome::runtime::KnownBlock& block) { archive(block.bytes, block.use, block.isOwned); }
void serialize(auto& archive, rhizome::runtime::Wave& box) { archive(box.firstGroup, box.groups); }

void serialize(auto& archive, rhizome::runtime::split::PartRequest& request) {
  archive(request.version, request.isGuarded, request.size, request.portion.group, request.portion.boxes,
          request.options.allocationBytes, request.options.stackBytes, request.self, request.inputs, request.arrays,
          request.blocks, request.end, request.zeroed, request.wanted, request.marked, request.hostStreams);
  archive(request.options.timeout, request.elapsed);
  archive(binary_data(&request.environment, sizeof request.environment));
}

}  // namespace cereal
