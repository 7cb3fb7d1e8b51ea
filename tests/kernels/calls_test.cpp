// Calls whose target is known only at run time, RTTI, and atomics.
#include <atomic>
#include <coroutine>
#include <cstdarg>
#include <cstdio>
#include <functional>
#include <memory>
#include <numeric>
#include <ranges>
#include <typeinfo>
#include <variant>

#include "tests/kernels/mapping.hpp"
#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

struct Machine {
  int serial = 1;
  virtual ~Machine() = default;
  virtual int cost() const { return serial; }
};
struct Scanner : virtual Machine {
  int dots = 20;
  int cost() const override { return dots + serial; }
};
struct Printer : virtual Machine {
  int pages = 300;
  virtual int speed(int load) const { return pages - load; }
  int spare(int load) const { return pages % load; }
};
struct Copier : Scanner, Printer {
  int cost() const override { return Scanner::cost() + pages; }
  int speed(int load) const override { return dots * load; }
};

struct RHIZOME_KERNEL Inventory {
  std::vector<std::unique_ptr<Machine>> machines;
  int (Printer::*rating)(int) const = &Printer::spare;
  std::vector<std::array<int, 6>> facts;

  void gpuMethod() {
    Machine& machine = *machines[globalId()];
    auto* scanner = dynamic_cast<Scanner*>(&machine);
    auto* printer = dynamic_cast<Printer*>(&machine);
    const auto other = machine.cost() > 100 ? &Printer::speed : &Printer::spare;
    facts[globalId()] = {machine.cost(),
                         scanner ? dynamic_cast<Printer*>(scanner) == printer : -1,
                         printer ? (printer->*rating)(7) : -1,
                         printer ? std::invoke(other, *printer, 11) : -1,
                         typeid(machine) == typeid(Copier),
                         dynamic_cast<void*>(&machine) == static_cast<void*>(scanner)};
  }
};

TEST(Calls, FollowVirtualBasesAndPointersToMembers) {
  Inventory kernel;
  kernel.machines.push_back(std::make_unique<Machine>());
  kernel.machines.push_back(std::make_unique<Scanner>());
  kernel.machines.push_back(std::make_unique<Printer>());
  kernel.machines.push_back(std::make_unique<Copier>());
  kernel.facts.resize(4);
  EXPECT_TRUE(RunsLikeHost(kernel, 4));
  EXPECT_THAT(kernel.facts[3], ElementsAre(321, 1, 6, 220, 1, 1));
  kernel.rating = &Printer::speed;
  EXPECT_TRUE(RunsLikeHost(kernel, 4));
}

double weightedSum(int count, ...) {
  std::va_list values;
  va_start(values, count);
  double sum = 0;
  while (count-- > 0) {
    const int weight = va_arg(values, int);
    sum += weight * va_arg(values, double);
  }
  va_end(values);
  return sum;
}

TEST(Calls, ReachFunctionObjectsVisitorsViewsAndVariadics) {
  EXPECT_TRUE(MapsLikeHost(std::vector{0, 1, 2, 7}, [](int n) {
    const std::array<long, 4> captured{n, 2, 3, 4};  // Too large to lie inside a std::function.
    std::function<long(long)> step = [n](long x) { return x + n; };
    if (n % 2 == 1) step = [captured, step](long x) { return step(x) * captured[3]; };

    std::variant<int, double, std::vector<int>> value = n;
    if (n == 1) value = 2.5;
    if (n > 1) value = std::vector<int>(n, 3);
    const auto measure = []<class Held>(const Held& held) {
      if constexpr (std::is_class_v<Held>)
        return double(held.size());
      else
        return double(held);
    };

    int squares = 0;
    for (const int odd : std::views::iota(0, n) | std::views::filter([](int i) { return i % 2 == 1; }))
      squares += odd * odd;
    return std::array{double(step(5)), std::visit(measure, value), double(squares), weightedSum(2, n, 0.5, 3, 1.5)};
  }));
}

/// A coroutine that runs to its next `co_yield` each time that it is resumed.
struct Sequence {
  // NOLINTBEGIN(readability-identifier-naming): the language chooses these names.
  struct promise_type {
    int value = 0;
    Sequence get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) {
      value = next;
      return {};
    }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
  // NOLINTEND(readability-identifier-naming)

  std::coroutine_handle<promise_type> handle;
};

Sequence cubesBelow(int end) {
  for (int i = 0; i < end; ++i) co_yield i* i* i;
}

TEST(Calls, ResumeACoroutine) {
  EXPECT_TRUE(MapsLikeHost(std::vector{0, 1, 6}, [](int end) {
    const auto handle = cubesBelow(end).handle;
    int sum = 0;
    for (handle.resume(); !handle.done(); handle.resume()) sum += handle.promise().value;
    handle.destroy();
    return sum;
  }));
}

struct Sink {
  virtual ~Sink() = default;
  virtual int take() { return 1; }
};
struct FileSink : Sink {
  static constexpr unsigned line = __LINE__ + 1;
  int take() override { return std::remove(""); }
};

struct RHIZOME_KERNEL Drain {
  std::unique_ptr<Sink> sink = std::make_unique<Sink>();
  short (*adjust)(short) = [](short x) { return short(x + 1); };
  int taken = 0;

  static constexpr unsigned line = __LINE__ + 1;
  void gpuMethod() { taken = adjust(short(sink->take())); }
};

TEST(Calls, ToHostOnlyCodeOrThroughNullAreFaults) {
  Drain kernel;
  testDevice().run(kernel);
  EXPECT_EQ(kernel.taken, 2);

  kernel.adjust = nullptr;
  const auto null = thrownBy<KernelFault>([&] { testDevice().run(kernel); });
  EXPECT_THAT(null.what(), HasSubstr("function pointer is null"));
  EXPECT_EQ(null.line(), Drain::line);

  kernel.sink = std::make_unique<FileSink>();
  const auto hostOnly = thrownBy<KernelFault>([&] { testDevice().run(kernel); });
  EXPECT_THAT(hostOnly.what(), AllOf(HasSubstr("FileSink::take' cannot run on a device: 'remove'"),
                                     HasSubstr("Drain::gpuMethod' may call")));
  EXPECT_EQ(hostOnly.line(), FileSink::line);
}

struct RHIZOME_KERNEL Tallies {
  std::atomic<std::uint8_t> bytes[3] = {};
  std::atomic<bool> isClaimed = false;
  std::atomic<short> half = 0;
  std::atomic<int> winners = 0;
  std::atomic<long> total = 0;
  std::atomic<float> quarters = 0;
  std::atomic<double> halves = 0;

  void gpuMethod() {
    ++bytes[globalId() % 3];
    if (bool expected = false; isClaimed.compare_exchange_strong(expected, true)) ++winners;
    half -= 3;
    total += long(globalId()) << 32;
    quarters += 0.25F;
    halves -= 0.5;
  }
};

TEST(Atomics, OfEveryWidthLoseNoUpdate) {
  Tallies kernel;
  testDevice().run(kernel, 3000);
  for (const std::uint8_t count : kernel.bytes) EXPECT_EQ(count, 1000 % 256);
  EXPECT_EQ(kernel.winners, 1);
  EXPECT_EQ(kernel.half, -9000);
  EXPECT_EQ(kernel.total, 2999L * 1500 << 32);
  EXPECT_EQ(kernel.quarters, 750);
  EXPECT_EQ(kernel.halves, -1500);
}

}  // namespace
}  // namespace rhizome::testing
