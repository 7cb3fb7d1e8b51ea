// The `Cluster` handle: finds each rank a device, and makes every call end in the same way on all ranks.
#include <fmt/format.h>

#include "rhizome/mpi.hpp"
#include "runtime/api/verify.hpp"
#include "runtime/launch/call_log.hpp"
#include "runtime/launch/device_selection.hpp"
#include "runtime/launch/id_parameters.hpp"
#include "runtime/split/mpi/rounds.hpp"
#include "runtime/split/splitter.hpp"
#include "runtime/support/environment.hpp"
#include "runtime/support/text.hpp"

namespace rhizome {

using namespace runtime::mpi;

namespace {

Device deviceForPlace(int place) {
  const Device best = Device::best();
  const auto selector = runtime::environmentVariable("RHIZOME_DEVICE");
  const bool isPinned = selector ? runtime::lowerCase(*selector) != toString(best.info().type)
                                 : runtime::environmentVariable("OPENCL_DEVICE").has_value();
  if (isPinned || best.info().type == DeviceType::Host) return best;
  return Device::open(runtime::deviceInTurn(listDevices(), best.info(), place).selector);
}

}  // namespace

class Cluster::State {
 public:
  State(MPI_Comm communicator, const std::optional<Device>& given) : channel(communicator) {
    const int place = channel.rankOnNode();
    Introduction own;
    try {
      device = given ? *given : deviceForPlace(place);
      own.device = device.info();
    } catch (...) {
      own.failure = Failure::current();
    }
    if (channel.rank() != 0) channel.send(0, EncodedMessage(own).parts());
    collectively(nullptr, [&] {
      gatherDevices(own);
      return Stats();
    });
  }

  /// Rank 0 calls `lead`, while the others serve its rounds. Then all return its result, or throw its error.
  template <class Lead>
  Stats collectively(const detail::Root* kernel, Lead lead) {
    checkThreadLevel();
    if (kernel) runtime::LastThrow::clear();
    if (channel.rank() != 0) return follow(kernel);
    Notice notice;
    std::exception_ptr exception;
    try {
      notice.stats = lead();
    } catch (...) {
      exception = std::current_exception();
      notice.failure = Failure::current();
    }
    if (splitter) notice.shares = shares = splitter->shares();
    std::optional<runtime::split::Delta> failedPart = workers_ ? workers_->takeFailedPart() : std::nullopt;
    if (failedPart && !notice.failure->isPortable()) notice.rangeOfThrown = range_;

    channel.broadcast(Round());
    channel.send(Channel::everyone, EncodedMessage(std::as_const(notice)).parts());
    if (notice.rangeOfThrown) {
      Reply reply{*std::move(failedPart), {}, {}};
      channel.send(Channel::everyone, EncodedMessage(reply).parts());
    }
    if (exception) std::rethrow_exception(exception);
    return notice.stats;
  }

  /// On rank 0.
  template <class Split>
  runtime::RunResult launch(const detail::Root& kernel, const Range& range, Split split) {
    if (range.itemCount() == 0) return {};
    range_ = range.size();
    return runtime::CallLog(name_, kernel, range).recordRun(split);
  }

  Channel channel;
  Device device = Device::host();
  std::vector<double> shares;
  std::optional<runtime::split::Splitter> splitter;  ///< On rank 0.

 private:
  void gatherDevices(const Introduction& own) {
    std::vector<Introduction> all{own};
    for (int rank = 1; rank < channel.size(); ++rank) all.push_back(open<Introduction>(channel.receive(rank)));
    std::vector<DeviceInfo> devices;
    for (Introduction& one : all) {
      if (one.failure)
        throw DeviceError(fmt::format("rank {} has no device: {}", devices.size(), one.failure->message));
      devices.push_back(std::move(one.device));
    }
    name_ = fmt::format("{} ranks from {}", devices.size(), own.device.name);
    splitter.emplace(workers_.emplace(channel, device, std::move(devices)));
  }

  Stats follow(const detail::Root* kernel) {
    serveRounds(channel, device, kernel);
    auto notice = open<Notice>(channel.receive(Channel::everyone));
    shares = std::move(notice.shares);
    if (notice.rangeOfThrown) {
      const Reply reply = openReply(channel.receive(Channel::everyone));
      raiseThrown(runtime::findType(kernel), reply.delta, *notice.rangeOfThrown);
    }
    if (notice.failure) notice.failure->raise();
    return notice.stats;
  }

  std::optional<RankWorkers> workers_;
  std::string name_;
  Extent range_{};
};

Cluster::Cluster(MPI_Comm communicator) : state_(std::make_unique<State>(communicator, std::nullopt)) {}
Cluster::Cluster(MPI_Comm communicator, const Device& device) : state_(std::make_unique<State>(communicator, device)) {}
Cluster::Cluster(Cluster&&) noexcept = default;
Cluster& Cluster::operator=(Cluster&&) noexcept = default;
Cluster::~Cluster() = default;

int Cluster::rank() const noexcept { return state_->channel.rank(); }
int Cluster::size() const noexcept { return state_->channel.size(); }
const Device& Cluster::device() const noexcept { return state_->device; }
std::vector<double> Cluster::shares() const { return state_->shares; }

Stats Cluster::launch(const detail::AnyKernel& kernel, const Range& range, const Options& options) {
  return state_->collectively(kernel.root, [&] {
    return state_
        ->launch(*kernel.root, range,
                 [&] {
                   runtime::checkIdParameters(kernel, range);
                   return state_->splitter->run(kernel, range, options);
                 })
        .stats;
  });
}

std::vector<std::byte> Cluster::fromRoot(const std::function<std::vector<std::byte>()>& make) {
  std::vector<std::byte> bytes;
  state_->collectively(nullptr, [&] {
    bytes = make();
    return Stats();
  });
  if (rank() == 0) {
    state_->channel.send(Channel::everyone, std::array{Bytes(bytes)});
    return bytes;
  }
  const Message message = state_->channel.receive(Channel::everyone);
  return {message.parts[0].begin(), message.parts[0].end()};
}

Stats Cluster::launchEach(const detail::Root& root, const std::function<detail::AnyBatch()>& batch,
                          const Options& options) {
  return state_->collectively(&root, [&] {
    const detail::AnyBatch kernels = batch();
    return state_->launch(root, kernels.size, [&] { return state_->splitter->runEach(kernels, options); }).stats;
  });
}

Report Cluster::verify(const detail::Root& kernel, const std::function<detail::Verification()>& describe) {
  Verdict verdict;
  state_->collectively(&kernel, [&] {
    const detail::Verification call = describe();
    const auto split = [&] {
      return call.batch ? state_->splitter->runEach(*call.batch, call.options)
                        : state_->splitter->run(call.kernel, call.range, call.options);
    };
    const Report report = runtime::verifyLaunch(call, [&] { return state_->launch(kernel, call.range, split); });
    verdict = {report.differences(), report.differenceCount(), report.largestUlps()};
    return Stats();
  });
  if (rank() == 0)
    state_->channel.send(Channel::everyone, EncodedMessage(std::as_const(verdict)).parts());
  else
    verdict = open<Verdict>(state_->channel.receive(Channel::everyone));
  return {std::move(verdict.differences), verdict.count, verdict.largestUlps};
}

}  // namespace rhizome
