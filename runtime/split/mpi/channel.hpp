// Sends messages of any size between MPI ranks, on a private duplicate of the user's communicator.
#pragma once

#include <mpi.h>

#include <memory>
#include <span>
#include <vector>

#include "runtime/support/pooled_memory.hpp"

namespace rhizome::runtime::mpi {

using Bytes = std::span<const std::byte>;

/// A received message: a list of byte ranges, which lie in `storage`.
struct Message {
  std::vector<Bytes> parts;
  PooledBytes storage;
};

/// Warns, once, if MPI was started with too low a thread level for a launch from this thread. It is no error, since
/// common MPI libraries work all the same.
void checkThreadLevel();

class Channel {
 public:
  /// Collective. Throws `Error` if MPI is not running, or `communicator` is not one group of ranks.
  explicit Channel(MPI_Comm communicator);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// Collective: this rank's place among those that share its memory.
  [[nodiscard]] int rankOnNode() const;

  /// As a destination or source: a broadcast from rank 0 to all ranks.
  static constexpr int everyone = -1;

  /// Collective: returns rank 0's value. Like `send`, it does not allocate.
  template <class Value>
  Value broadcast(Value value) {
    transfer(everyone, rank_ == 0, &value, sizeof value);
    return value;
  }

  void send(int to, std::span<const Bytes> parts);
  /// If there is no memory for the message, it is still drained, so that its sender goes on, before this throws.
  Message receive(int from);
  /// Whether a message from `from` has begun to arrive.
  [[nodiscard]] bool hasMessage(int from) const;

  /// An empty message from rank 0, which may overtake the others. The destructor waits for it.
  class Signal {
   public:
    explicit Signal(const Channel& channel);
    Signal(const Signal&) = delete;
    Signal& operator=(const Signal&) = delete;
    ~Signal();

    [[nodiscard]] bool hasCome();

   private:
    MPI_Request request_ = MPI_REQUEST_NULL;
  };
  /// On rank 0. Every other rank must expect one.
  void signalOthers() const;

 private:
  /// Sends or receives at most `chunkBytes`.
  void transfer(int peer, bool isSending, void* bytes, std::size_t size);

  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::unique_ptr<std::byte[]> drain_;  ///< Untouched unless memory runs out.
};

}  // namespace rhizome::runtime::mpi
