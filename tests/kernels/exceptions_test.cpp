// Throwing, catching and unwinding on a device, and exceptions that leave the kernel.
#include <exception>
#include <optional>

#include "tests/kernels/mapping.hpp"
#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

/// Appends a digit to a number as it is destroyed: its own, or 9 if an exception is in flight.
struct Breadcrumb {
  long& trail;
  int digit;
  ~Breadcrumb() { trail = trail * 10 + (std::uncaught_exceptions() > 0 ? 9 : digit); }
};

struct Coded {
  int code = 0;
};
struct Jam : std::runtime_error, Coded {
  explicit Jam(int number) : std::runtime_error("jam"), Coded{number} {}
};

void failAtDepth(int depth, int kind, long& trail) {
  static const Jam* const nothing = nullptr;
  const Breadcrumb crumb{trail, depth};
  if (depth > 0) return failAtDepth(depth - 1, kind, trail);
  if (kind == 1) throw Jam(4);
  if (kind == 2) throw 5;
  if (kind == 3) throw "6";
  if (kind == 4) throw static_cast<const Jam*>(nothing);
  if (kind == 5) trail += std::vector<int>(2).at(kind);
  if (kind == 6) trail += std::optional<int>().value();
  if (kind == 7) throw 0.5;
}

TEST(Exceptions, UnwindToTheFirstHandlerThatMatches) {
  EXPECT_TRUE(MapsLikeHost(std::vector{0, 1, 2, 3, 4, 5, 6, 7}, [](int kind) {
    long trail = 0;
    long handler = 0;
    try {
      try {
        failAtDepth(2, kind, trail);
      } catch (Coded& coded) {
        ++coded.code;
        throw;
      } catch (int number) {
        const Breadcrumb crumb{trail, number};
        throw Jam(number * 2);
      }
    } catch (const Jam& jam) {
      handler = jam.code * 1000 + jam.what()[0];
    } catch (const char* text) {
      handler = static_cast<unsigned char>(text[0]);
    } catch (const Coded* pointer) {
      handler = pointer ? -1 : -2;
    } catch (const std::exception& error) {
      for (const char* letter = error.what(); *letter; ++letter) handler += *letter;
    } catch (...) {
      handler = -3;
    }
    return std::pair(trail, handler);
  }));
}

TEST(Exceptions, OutliveTheirHandlerInAnExceptionPtr) {
  EXPECT_TRUE(MapsLikeHost(std::vector{0, 1, 2}, [](int kind) {
    std::exception_ptr kept = std::make_exception_ptr(Jam(1));
    try {
      try {
        if (kind > 0) throw Jam(20);
      } catch (...) {
        if (kind == 1) throw;
        std::throw_with_nested(Jam(300));
      }
    } catch (...) {
      kept = std::current_exception();
    }
    int sum = 0;
    while (kept) {
      try {
        std::rethrow_exception(std::exchange(kept, nullptr));
      } catch (const Jam& jam) {
        sum += jam.code;
        if (const auto* outer = dynamic_cast<const std::nested_exception*>(&jam)) kept = outer->nested_ptr();
      }
    }
    return sum;
  }));
}

template <bool hasHandler>
struct RHIZOME_KERNEL Failing {
  int kind = 0;
  long trail = 0;

  void gpuMethod() {
    if constexpr (hasHandler) {
      try {
        failAtDepth(1, kind, trail);
      } catch (double) {
        trail = -1;
      }
    } else {
      failAtDepth(1, kind, trail);
    }
  }
};

template <class Kernel>
void expectEachToReachTheHost() {
  Kernel kernel;
  const auto failWith = [&](int kind) {
    return [&kernel, kind] {
      kernel.kind = kind;
      testDevice().run(kernel);
    };
  };
  const Jam jam = thrownBy<Jam>(failWith(1));
  EXPECT_EQ(jam.code, 4);
  EXPECT_STREQ(jam.what(), "jam");
  EXPECT_EQ(thrownBy<int>(failWith(2)), 5);
  EXPECT_THAT(messageOf<std::out_of_range>(failWith(5)), HasSubstr("(which is 5) >= this->size() (which is 2)"));
  EXPECT_THROW(failWith(6)(), std::bad_optional_access);
  EXPECT_EQ(kernel.trail, 0);
}

TEST(Exceptions, ThatNothingCatchesReachTheHost) { expectEachToReachTheHost<Failing<false>>(); }

TEST(Exceptions, ThatPassAHandlerReachTheHost) { expectEachToReachTheHost<Failing<true>>(); }

struct RHIZOME_KERNEL Promising {
  int kind = 0;
  bool promises = true;
  long trail = 0;

  static constexpr int promiseLine = __LINE__ + 1;
  void failDespitePromise() noexcept { failAtDepth(1, kind, trail); }
  void gpuMethod() { promises ? failDespitePromise() : failAtDepth(1, kind, trail); }
};

TEST(Exceptions, ThatLeaveANoexceptFunctionAreAFaultEvenWithoutHandlers) {
  for (const int kind : {1, 2, 5, 6})
    EXPECT_THAT(messageOf<KernelFault>([&] { testDevice().run(Promising{kind}); }),
                AllOf(HasSubstr("std::terminate was called"),
                      HasSubstr("exceptions_test.cpp:" + std::to_string(Promising::promiseLine))));
  EXPECT_EQ(thrownBy<int>([] { testDevice().run(Promising{2, false}); }), 5);
  EXPECT_THROW(testDevice().run(Promising{5, false}), std::out_of_range);
  EXPECT_TRUE(RunsLikeHost(Promising{0}));
}

struct RHIZOME_KERNEL CheckedLookup {
  std::vector<int> values{1};

  void gpuMethod() noexcept { ++values.at(globalId()); }
};

TEST(Exceptions, ANoexceptFunctionNeedsNeitherUnwindingNorAnAllocator) {
  EXPECT_THAT(messageOf<KernelFault>([] { testDevice().run(CheckedLookup(), 2); }), HasSubstr("std::terminate"));
  EXPECT_THAT(std::string(openclSource<CheckedLookup>()), AllOf(Not(HasSubstr("arena")), Not(HasSubstr("thrown"))));
}

}  // namespace
}  // namespace rhizome::testing
