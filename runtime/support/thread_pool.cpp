#include "runtime/support/thread_pool.hpp"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <boost/intrusive/list.hpp>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>
#include <utility>

namespace rhizome::runtime {
namespace {

constinit thread_local bool isSerial = false;

/// Waking a thread takes longer than many loops do, so one that has just worked stays awake for a moment.
template <class Condition>
bool spinUntil(Condition isMet) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  for (; !isMet(); std::this_thread::yield())
    if (std::chrono::steady_clock::now() > end) return false;
  return true;
}

/// A signal for the process then goes to one of the program's own threads. A kernel's crash still reaches its handler.
void leaveSignalsToTheProgram() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPIPE, SIGPROF})
    sigdelset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

struct SharedLoop : boost::intrusive::list_base_hook<> {
  SharedLoop(std::uint64_t count, const std::function<void(SharedIndices&)>& body, unsigned threads)
      : indices(count, threads), work(body), vacancies(threads - 1) {
    std::fegetenv(&arithmetic);
  }

  void takePart() noexcept try { work(indices); } catch (...) {
    indices.dropRest();
    if (!hasFailed.test_and_set()) failure = std::current_exception();
  }

  SharedIndices indices;
  const std::function<void(SharedIndices&)>& work;
  unsigned vacancies;  ///< How many more workers may join.
  std::atomic<unsigned> workers = 0;
  std::fenv_t arithmetic{};  ///< The caller's rounding, so that no result depends on which thread computes it.
  std::atomic_flag hasFailed;
  std::exception_ptr failure;
};

class ThreadPool {
 public:
  /// Never destroyed, since a launch may come from a static destructor. A forked child has no workers, so it starts
  /// anew.
  static ThreadPool& instance() {
    static ThreadPool* const pool = [] {
      pthread_atfork(nullptr, nullptr, [] { new (&instance()) ThreadPool; });
      return new ThreadPool;
    }();
    return *pool;
  }

  void run(SharedLoop& loop) {
    std::unique_lock lock(mutex_);
    startWorkers();
    loops_.push_front(loop);
    ++loopsPosted_;
    lock.unlock();
    hasLoop_.notify_one();

    loop.takePart();

    lock.lock();
    loops_.erase(loops_.iterator_to(loop));
    lock.unlock();
    const auto hasEnded = [&] { return loop.workers == 0; };
    if (spinUntil(hasEnded)) return;
    lock.lock();
    workerLeft_.wait(lock, hasEnded);
  }

 private:
  void startWorkers() try {
    for (; workerCount_ + 1 < coreCount(); ++workerCount_) std::thread(&ThreadPool::serve, this).detach();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the caller can do all the work itself.
  }

  [[noreturn]] void serve() {
    leaveSignalsToTheProgram();
    for (std::unique_lock lock(mutex_);;) {
      const auto isOpen = [](const SharedLoop& loop) { return loop.vacancies > 0 && !loop.indices.areTaken(); };
      if (const auto open = std::ranges::find_if(loops_, isOpen); open != loops_.end())
        join(*open, lock);
      else
        awaitLoop(lock);
    }
  }

  void join(SharedLoop& loop, std::unique_lock<std::mutex>& lock) {
    ++loop.workers;
    const bool wantsMore = --loop.vacancies > 0;
    lock.unlock();
    if (wantsMore) hasLoop_.notify_all();  // Here, so that the caller pays for waking only one.
    std::fesetenv(&loop.arithmetic);
    loop.takePart();
    lock.lock();
    if (--loop.workers == 0) workerLeft_.notify_all();
  }

  void awaitLoop(std::unique_lock<std::mutex>& lock) {
    const auto isPosted = [this, seen = loopsPosted_.load()] { return loopsPosted_ != seen; };
    lock.unlock();
    spinUntil(isPosted);
    lock.lock();
    hasLoop_.wait(lock, isPosted);
  }

  std::mutex mutex_;
  std::condition_variable hasLoop_;
  std::condition_variable workerLeft_;
  boost::intrusive::list<SharedLoop> loops_;
  std::atomic<std::uint64_t> loopsPosted_ = 0;
  unsigned workerCount_ = 0;
};

}  // namespace

unsigned coreCount() {
  static const unsigned count = [] {
    cpu_set_t cores;
    const bool isKnown = sched_getaffinity(getpid(), sizeof cores, &cores) == 0;
    return isKnown ? static_cast<unsigned>(CPU_COUNT(&cores)) : std::max(std::thread::hardware_concurrency(), 1U);
  }();
  return count;
}

std::optional<IndexRun> SharedIndices::take() {
  constexpr std::uint64_t runsPerThread = 8;
  for (std::uint64_t first = next_; first < count_;) {
    const std::uint64_t end = first + std::max<std::uint64_t>((count_ - first) / (runsPerThread * threads_), 1);
    if (next_.compare_exchange_weak(first, end)) return IndexRun{first, end};
  }
  return std::nullopt;
}

void shareIndices(std::uint64_t count, const std::function<void(SharedIndices&)>& work, unsigned mostThreads) {
  const auto threads = static_cast<unsigned>(std::min<std::uint64_t>({count, mostThreads, coreCount()}));
  if (threads <= 1 || isSerial) {
    SharedIndices indices(count, 1);
    return work(indices);
  }
  SharedLoop loop(count, work, threads);
  ThreadPool::instance().run(loop);
  if (loop.failure) std::rethrow_exception(loop.failure);
}

SerialScope::SerialScope() : wasSerial_(std::exchange(isSerial, true)) {}

SerialScope::~SerialScope() { isSerial = wasSerial_; }

}  // namespace rhizome::runtime
