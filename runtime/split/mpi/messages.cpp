#include "runtime/split/mpi/messages.hpp"

namespace rhizome::runtime::mpi {

EncodedMessage::EncodedMessage(Reply& reply) : parts_(1) {
  reply.runAddresses.clear();
  for (const auto& [address, run] : reply.delta.flips) {
    reply.runAddresses.push_back(address);
    parts_.emplace_back(run);
  }
  fields_ = format::encode(reply);
  parts_.front() = std::as_bytes(std::span(fields_));
}

Reply openReply(const Message& message) {
  auto reply = open<Reply>(message);
  for (std::size_t index = 0; index < reply.runAddresses.size(); ++index)
    reply.delta.flips[reply.runAddresses[index]].assign(message.parts[index + 1].begin(),
                                                        message.parts[index + 1].end());
  return reply;
}

}  // namespace rhizome::runtime::mpi
