#include "runtime/mpi/rounds.hpp"

#include <algorithm>
#include <deque>

#include "rhizome/errors.hpp"
#include "runtime/core/stopwatch.hpp"
#include "runtime/split/perform.hpp"

namespace rhizome::mpi {
namespace {

const std::string& keyOf(const graph::Subject& subject) { return subject.module->catalog().types[subject.type].key; }

/// Runs steps that must all happen, and keeps the first one's failure.
class Steps {
 public:
  template <class Step>
  void take(Step step) {
    try {
      step();
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
    }
  }

  void finish() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::exception_ptr failure_;
};

split::Delta serveRound(Channel& channel, const Device& device, const detail::Root* kernel, Round round) {
  Steps steps;
  Message letter;
  Message bytes;
  steps.take([&] { letter = channel.receive(0); });
  steps.take([&] { bytes = channel.receive(round == Round::WithSameUploads ? Channel::everyone : 0); });
  steps.finish();

  auto assignment = open<Assignment>(letter);
  const graph::Subject subject = graph::findSubject(kernel);
  if (assignment.buildId != subject.module->buildId() || assignment.kernel != keyOf(subject))
    throw Error("rank " + std::to_string(channel.rank()) + " launched " + subject.program->name +
                ", but rank 0 launched another kernel, or runs another build of the program");
  if (!assignment.order) return {};
  std::vector<graph::Upload> uploads;
  uploads.reserve(bytes.parts.size());
  for (std::size_t index = 0; index < bytes.parts.size(); ++index)
    uploads.push_back({assignment.uploadAddresses[index], bytes.parts[index]});
  return split::perform(device, subject, {*std::move(assignment.order), uploads});
}

}  // namespace

std::vector<split::Delta> RankCrew::perform(const graph::Subject& subject, std::span<const split::Task* const> tasks) {
  std::vector<split::Delta> deltas(tasks.size());
  core::Stopwatch stopwatch;
  assign(subject, tasks);
  const std::chrono::nanoseconds sending = stopwatch.lap("send");

  Steps steps;
  if (tasks.front()) steps.take([&] { deltas.front() = split::perform(own_, subject, *tasks.front()); });
  stopwatch.lap();
  for (int rank = 1; rank < channel_.size(); ++rank)
    steps.take([&] {
      Reply reply = openReply(channel_.receive(rank));
      if (reply.failure) reply.failure->raise();
      deltas[rank] = std::move(reply.delta);
    });
  stopwatch.lap("receive");
  steps.finish();

  for (split::Delta& delta : deltas) delta.stats.upload += sending;
  const auto failed = std::ranges::find_if(deltas, [](const split::Delta& delta) { return delta.fault.claimed != 0; });
  if (failed != deltas.end()) failedPart_ = *failed;
  return deltas;
}

/// All is got ready first, so that nothing can fail once the round is announced.
void RankCrew::assign(const graph::Subject& subject, std::span<const split::Task* const> tasks) {
  std::deque<Envelope> letters;
  std::vector<std::vector<Bytes>> uploads(tasks.size());
  for (std::size_t rank = 0; rank < tasks.size(); ++rank) {
    Assignment assignment{std::nullopt, subject.module->buildId(), keyOf(subject), {}};
    if (tasks[rank]) {
      assignment.order = tasks[rank]->order;
      for (const graph::Upload& upload : tasks[rank]->uploads) {
        assignment.uploadAddresses.push_back(upload.address);
        uploads[rank].push_back(upload.bytes);
      }
    }
    letters.emplace_back(assignment);
  }
  const bool areSame = std::ranges::all_of(
      tasks, [&](const split::Task* task) { return task && task->uploads.data() == tasks.front()->uploads.data(); });

  channel_.agree(areSame ? Round::WithSameUploads : Round::WithOwnUploads);
  for (int rank = 1; rank < channel_.size(); ++rank) {
    channel_.send(rank, letters[rank].parts());
    if (!areSame) channel_.send(rank, uploads[rank]);
  }
  if (areSame) channel_.send(Channel::everyone, uploads.front());
}

void serveRounds(Channel& channel, const Device& device, const detail::Root* kernel) {
  for (Round round = Round::None; (round = channel.agree(round)) != Round::None;) {
    Reply reply;
    std::optional<Envelope> envelope;
    try {
      reply.delta = serveRound(channel, device, kernel, round);
      envelope.emplace(reply);
    } catch (...) {
      reply = {.delta = {}, .runAddresses = {}, .failure = Failure::current()};
      envelope.emplace(reply);
    }
    channel.send(0, envelope->parts());
  }
}

}  // namespace rhizome::mpi
