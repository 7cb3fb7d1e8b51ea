// A message is its number of parts and of bytes, and then each part's size and bytes.
#include "runtime/split/mpi/channel.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "rhizome/errors.hpp"
#include "runtime/support/log.hpp"

namespace rhizome::runtime::mpi {
namespace {

/// MPI counts in `int`.
constexpr std::size_t chunkBytes = 64 << 20;
/// Messages have the tag 0.
constexpr int signalTag = 1;

bool isRunning() {
  int hasStarted = 0;
  int hasEnded = 0;
  MPI_Initialized(&hasStarted);
  MPI_Finalized(&hasEnded);
  return hasStarted != 0 && hasEnded == 0;
}

}  // namespace

void checkThreadLevel() {
  int level = MPI_THREAD_SINGLE;
  int isMain = 0;
  MPI_Query_thread(&level);
  MPI_Is_thread_main(&isMain);
  if (level >= (isMain != 0 ? MPI_THREAD_FUNNELED : MPI_THREAD_SERIALIZED)) return;
  static std::array<std::once_flag, 2> warned;
  std::call_once(warned[isMain != 0], [&] {
    logger().warn(isMain != 0 ? "launches start threads, so a Cluster needs MPI_Init_thread with MPI_THREAD_FUNNELED"
                              : "a Cluster outside MPI's main thread needs MPI_Init_thread with MPI_THREAD_SERIALIZED");
  });
}

Channel::Channel(MPI_Comm communicator) : drain_(std::make_unique_for_overwrite<std::byte[]>(chunkBytes)) {
  if (!isRunning()) throw Error("a Cluster needs MPI: make it between MPI_Init and MPI_Finalize");
  if (communicator == MPI_COMM_NULL) throw Error("a Cluster cannot be made of MPI_COMM_NULL");
  int isInter = 0;
  MPI_Comm_test_inter(communicator, &isInter);
  if (isInter != 0)
    throw Error("a Cluster cannot be made of an inter-communicator; join its groups with MPI_Intercomm_merge");
  MPI_Comm_dup(communicator, &communicator_);
  // After a failed transfer the ranks could not agree on what had happened.
  MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(communicator_, &rank_);
  MPI_Comm_size(communicator_, &size_);
}

Channel::~Channel() {
  if (isRunning()) MPI_Comm_free(&communicator_);
}

int Channel::rankOnNode() const {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
  int place = 0;
  MPI_Comm_rank(node, &place);
  MPI_Comm_free(&node);
  return place;
}

void Channel::send(int to, std::span<const Bytes> parts) {
  std::array<std::size_t, 2> totals{parts.size(), 0};
  for (const Bytes part : parts) totals[1] += part.size();
  transfer(to, true, totals.data(), sizeof totals);
  for (const Bytes part : parts) {
    std::size_t size = part.size();
    transfer(to, true, &size, sizeof size);
    for (std::size_t done = 0; done < size; done += chunkBytes)
      transfer(to, true, const_cast<std::byte*>(&part[done]), std::min(chunkBytes, size - done));
  }
}

Message Channel::receive(int from) {
  std::array<std::size_t, 2> totals{};
  transfer(from, false, totals.data(), sizeof totals);
  Message message;
  std::exception_ptr failure;
  try {
    message.parts.reserve(totals[0]);
    message.storage = pooledBytes(totals[1]);
  } catch (const std::bad_alloc&) {
    failure = std::current_exception();
  }
  for (std::size_t part = 0, start = 0; part < totals[0]; ++part) {
    std::size_t size = 0;
    transfer(from, false, &size, sizeof size);
    for (std::size_t done = 0; done < size; done += chunkBytes)
      transfer(from, false, failure ? drain_.get() : &message.storage[start + done], std::min(chunkBytes, size - done));
    if (!failure) message.parts.emplace_back(message.storage.get() + start, size);
    start += size;
  }
  if (failure) std::rethrow_exception(failure);
  return message;
}

bool Channel::hasMessage(int from) const {
  int hasArrived = 0;
  MPI_Iprobe(from, 0, communicator_, &hasArrived, MPI_STATUS_IGNORE);
  return hasArrived != 0;
}

Channel::Signal::Signal(const Channel& channel) {
  MPI_Irecv(nullptr, 0, MPI_BYTE, 0, signalTag, channel.communicator_, &request_);
}

Channel::Signal::~Signal() { MPI_Wait(&request_, MPI_STATUS_IGNORE); }

bool Channel::Signal::hasCome() {
  int isDone = 0;
  MPI_Test(&request_, &isDone, MPI_STATUS_IGNORE);
  return isDone != 0;
}

void Channel::signalOthers() const {
  for (int rank = 1; rank < size_; ++rank) MPI_Send(nullptr, 0, MPI_BYTE, rank, signalTag, communicator_);
}

void Channel::transfer(int peer, bool isSending, void* bytes, std::size_t size) {
  const auto count = static_cast<int>(size);
  if (peer == everyone)
    MPI_Bcast(bytes, count, MPI_BYTE, 0, communicator_);
  else if (isSending)
    MPI_Send(bytes, count, MPI_BYTE, peer, 0, communicator_);
  else
    MPI_Recv(bytes, count, MPI_BYTE, peer, 0, communicator_, MPI_STATUS_IGNORE);
}

}  // namespace rhizome::runtime::mpi
