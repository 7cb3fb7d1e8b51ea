#include "runtime/split/mpi/rounds.hpp"

#include <algorithm>
#include <deque>

#include "rhizome/errors.hpp"
#include "runtime/split/part_request.hpp"
#include "runtime/support/phase_timer.hpp"

namespace rhizome::runtime::mpi {
namespace {

const std::string& keyOf(const TypeHandle& handle) { return handle.module->catalog().types[handle.type].key; }

/// For steps that must all happen, whatever fails: runs one, and keeps the first exception in `failure`.
void attempt(std::exception_ptr& failure, const auto& step) {
  try {
    step();
  } catch (...) {
    if (!failure) failure = std::current_exception();
  }
}

split::Delta serveRound(Channel& channel, const Device& device, const detail::Root* kernel, Round round,
                        std::optional<Channel::Signal>& stop) {
  std::exception_ptr failure;
  Message fields;
  Message bytes;
  attempt(failure, [&] { fields = channel.receive(0); });
  attempt(failure,
          [&] { bytes = channel.receive(round.kind == Round::Kind::WithSameUploads ? Channel::everyone : 0); });
  if (failure) std::rethrow_exception(failure);

  auto assignment = open<Assignment>(fields);
  const TypeHandle handle = findType(kernel);
  if (assignment.buildId != handle.module->buildId() || assignment.kernel != keyOf(handle))
    throw Error("rank " + std::to_string(channel.rank()) + " launched " + handle.program->name +
                ", but rank 0 launched another kernel, or runs another build of the program");
  if (!assignment.request) return {};
  std::vector<Upload> uploads;
  uploads.reserve(bytes.parts.size());
  for (std::size_t index = 0; index < bytes.parts.size(); ++index)
    uploads.push_back({assignment.uploadAddresses[index], bytes.parts[index]});
  split::Task task{*std::move(assignment.request), uploads};
  if (stop) task.isStopRequested = [&] { return stop->hasCome(); };
  return split::launchPart(device, handle, task);
}

}  // namespace

std::vector<split::Delta> RankWorkers::launch(const TypeHandle& handle, std::span<const split::Task* const> tasks) {
  std::vector<split::Delta> deltas(tasks.size());
  const std::stop_token token = (*std::ranges::find_if(tasks, std::identity()))->request.options.stop;
  bool owesSignal = token.stop_possible();
  const std::chrono::nanoseconds sending = timePhase("send", [&] { assign(handle, tasks, owesSignal); });
  const auto awaitReply = [&](int rank) {
    if (!owesSignal) return;
    pollUntil([&] { return token.stop_requested() || channel_.hasMessage(rank); });
    if (!token.stop_requested()) return;
    channel_.signalOthers();
    owesSignal = false;
  };

  std::exception_ptr failure;
  if (tasks.front()) attempt(failure, [&] { deltas.front() = split::launchPart(own_, handle, *tasks.front()); });
  timePhase("receive", [&] {
    for (int rank = 1; rank < channel_.size(); ++rank)
      attempt(failure, [&] {
        awaitReply(rank);
        Reply reply = openReply(channel_.receive(rank));
        if (reply.failure) reply.failure->raise();
        deltas[rank] = std::move(reply.delta);
      });
  });
  if (owesSignal) channel_.signalOthers();
  if (failure) std::rethrow_exception(failure);

  for (split::Delta& delta : deltas) delta.stats.upload += sending;
  const auto failed =
      std::ranges::find_if(deltas, [](const split::Delta& delta) { return delta.completion.hasFailed(); });
  if (failed != deltas.end()) failedPart_ = *failed;
  return deltas;
}

/// Everything is encoded first, so that nothing can fail once the round is announced.
void RankWorkers::assign(const TypeHandle& handle, std::span<const split::Task* const> tasks, bool hasStopToken) {
  std::deque<EncodedMessage> assignments;
  std::vector<std::vector<Bytes>> uploads(tasks.size());
  for (std::size_t rank = 0; rank < tasks.size(); ++rank) {
    Assignment assignment{std::nullopt, handle.module->buildId(), keyOf(handle), {}};
    if (tasks[rank]) {
      assignment.request = tasks[rank]->request;
      for (const Upload& upload : tasks[rank]->uploads) {
        assignment.uploadAddresses.push_back(upload.address);
        uploads[rank].push_back(upload.bytes);
      }
    }
    assignments.emplace_back(assignment);
  }
  const bool areSame = std::ranges::all_of(
      tasks, [&](const split::Task* task) { return task && task->uploads.data() == tasks.front()->uploads.data(); });

  channel_.broadcast(Round{areSame ? Round::Kind::WithSameUploads : Round::Kind::WithOwnUploads, hasStopToken});
  for (int rank = 1; rank < channel_.size(); ++rank) {
    channel_.send(rank, assignments[rank].parts());
    if (!areSame) channel_.send(rank, uploads[rank]);
  }
  if (areSame) channel_.send(Channel::everyone, uploads.front());
}

void serveRounds(Channel& channel, const Device& device, const detail::Root* kernel) {
  for (Round round; (round = channel.broadcast(round)).kind != Round::Kind::None;) {
    std::optional<Channel::Signal> stop;
    if (round.hasStopToken) stop.emplace(channel);
    Reply reply;
    std::optional<EncodedMessage> encoded;
    try {
      reply.delta = serveRound(channel, device, kernel, round, stop);
      encoded.emplace(reply);
    } catch (...) {
      reply = Reply();
      reply.failure = Failure::current();
      encoded.emplace(reply);
    }
    channel.send(0, encoded->parts());
  }
}

}  // namespace rhizome::runtime::mpi
