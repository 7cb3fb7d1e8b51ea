// Gives each work-item on the host what it has on a device: its own generators, clocks and `thread_local` variables,
// and faults for `exit` and for misused mutexes.
//
// The link of a program whose kernels need that sends its calls of `rand` and the like to the runtime
// ("translator/link/wrapped_functions.hpp"). There they use the thread's current `Item`, or else go on to the C
// library.
#pragma once

#include <boost/container/small_vector.hpp>
#include <csetjmp>
#include <exception>
#include <functional>
#include <optional>

#include "format/environment.hpp"
#include "rhizome/detail/launch.hpp"
#include "runtime/backends/host/thread_locals.hpp"
#include "runtime/types/module.hpp"

namespace rhizome::runtime::host {

/// What the items of one launch share.
struct ItemLaunch {
  detail::AnyKernel kernel;
  const format::Program& program;
  format::Environment& environment;
  format::ListArrays* listThreadLocals;    ///< Null unless the kernel has any.
  ThreadLocals::Values freshThreadLocals;  ///< A new thread's.
};

/// A mutex, a monitor or a static's guard that an item holds.
struct Hold {
  enum class Kind : std::uint8_t { Exclusive, Shared, NoMutex };

  void* lock;
  Kind kind;
  void (*release)(void* lock);
};

class Item {
 public:
  /// The item that this thread is running, if its kernel has any such state.
  static constinit thread_local Item* current;

  /// The same, but null unless the kernel has this kind.
  static Item* currentWith(bool format::ItemStateUse::* kind) {
    return current && current->launch_.program.itemState.*kind ? current : nullptr;
  }

  /// A `detail::RowFunction` whose object is an `ItemLaunch`.
  static void runRow(void* launch, std::size_t first, std::size_t last);

  /// Sets the current item aside while it waits at a barrier, since the rest of its group runs on the same thread.
  class Pause {
   public:
    Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    Item* item_;
    ThreadLocals::Values values_;
  };

  Item(const Item&) = delete;
  Item& operator=(const Item&) = delete;

  format::RandomState& random() { return generator(launch_.environment.generators.random, random_); }
  format::Rand48State& rand48() { return generator(launch_.environment.generators.rand48, rand48_); }

  /// In nanoseconds. It does not advance the clocks.
  [[nodiscard]] std::int64_t timeOn(int clock) const { return launch_.environment.clockStarts[clock] + elapsed_; }
  void letTimePass(std::int64_t nanoseconds) { elapsed_ += nanoseconds; }

  void destroyAtEnd(void (*destroy)(void*), void* object) { destructors_.emplace_back(destroy, object); }

  [[nodiscard]] std::span<const Hold> holds() const { return {holds_.data(), holds_.size()}; }
  void noteHold(const Hold& hold) { holds_.push_back(hold); }
  /// Returns false if the item does not hold `lock`.
  bool noteRelease(const void* lock);

  /// Ends the item with a `KernelFault`. "{}" in `message` stands for `value`. Callers of `exit` and of the locks count
  /// on them not to throw, so nothing is unwound, as on a device. What the item holds is released.
  [[noreturn]] void fail(const char* message, int value = 0);

 private:
  Item(const ItemLaunch& launch, const ThreadLocals& threadLocals, const ThreadLocals::Values& threadsOwn);
  ~Item();

  void run(std::size_t first, std::size_t last);
  void requireNoMutex(const char* message);
  static std::size_t linearId();

  template <class State>
  State& generator(State& hosts, std::optional<State>& own) const {
    if (linearId() == 0) return hosts;
    if (!own) own.emplace().seedFromKey(launch_.environment.keyOf(linearId(), detail::currentItem.step));
    return *own;
  }

  const ItemLaunch& launch_;
  const ThreadLocals& threadLocals_;
  const ThreadLocals::Values& threadsOwn_;  ///< What the thread's variables hold when it runs no item.
  Item* outer_;
  std::optional<format::RandomState> random_;
  std::optional<format::Rand48State> rand48_;
  std::int64_t elapsed_ = 0;
  std::vector<std::pair<void (*)(void*), void*>> destructors_;
  boost::container::small_vector<Hold, 16> holds_;  ///< An allocator may lock, so noting that should not allocate.
  std::exception_ptr failure_;
  std::jmp_buf end_;
};

/// Calls `run` with a kernel that does the same as `kernel`, but whose items have their state.
void withItemState(const detail::AnyKernel& kernel, const TypeHandle& handle, format::Environment& environment,
                   const std::function<void(const detail::AnyKernel&)>& run);

}  // namespace rhizome::runtime::host
