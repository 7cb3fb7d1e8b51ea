// Mutual exclusion across all the work-items of a launch.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace rhizome {

namespace detail {

class Visit;

enum class Entry { Refused, Entered, Reentered };

/// Makes one attempt. `waited` counts the refusals since `holder`, the last owner seen, took the monitor.
Entry enterMonitor(std::uint32_t& owner, std::uint32_t& holder, std::uint32_t& waited) noexcept;
void leaveMonitor(std::uint32_t& owner) noexcept;

}  // namespace detail

/// A lock that its holder may take again. A copy is a new, free monitor, so a class with one stays copyable.
class Monitor {
 public:
  Monitor() = default;
  Monitor(const Monitor& /*other*/) noexcept {}
  Monitor& operator=(const Monitor& /*other*/) noexcept { return *this; }

 private:
  friend class detail::Visit;

  mutable std::uint32_t owner_ = 0;
};

namespace detail {

/// One call of `synchronized`.
class Visit {
 public:
  explicit Visit(const Monitor& monitor) noexcept : owner_(monitor.owner_) {}

  /// Items in lockstep leave a loop together, so the work must be done inside the loop that waits. The `volatile`
  /// keeps compilers from moving it after the loop.
  template <class Work>
  void perform(Work work) {
    volatile bool done = false;
    do {
      if (const Entry entry = enterMonitor(owner_, holder_, waited_); entry != Entry::Refused) {
        const Exit exit{owner_, entry};
        work();
        done = true;
      }
    } while (!done);
  }

 private:
  struct Exit {
    std::uint32_t& owner;
    Entry entry;

    ~Exit() {
      if (entry == Entry::Entered) leaveMonitor(owner);
    }
  };

  std::uint32_t& owner_;
  std::uint32_t holder_ = 0;
  std::uint32_t waited_ = 0;
};

}  // namespace detail

/// Calls `function` while no other item is in `monitor`, and returns its result. The next holder sees what it wrote.
template <class Function>
std::invoke_result_t<Function&> synchronized(const Monitor& monitor, Function&& function) {
  using Result = std::invoke_result_t<Function&>;
  detail::Visit visit(monitor);
  if constexpr (std::is_void_v<Result>) {
    visit.perform([&] { function(); });
  } else if constexpr (std::is_reference_v<Result>) {
    std::remove_reference_t<Result>* target = nullptr;
    visit.perform([&] {
      Result result = function();
      target = std::addressof(result);
    });
    return static_cast<Result>(*target);
  } else {
    std::optional<Result> result;
    visit.perform([&] { result.emplace(function()); });
    return std::move(*result);
  }
}

}  // namespace rhizome
