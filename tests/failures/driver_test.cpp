// Fails each call of the driver in turn.
#include <cstdlib>
#include <set>

#include "tests/failures/faulty_layer.hpp"
#include "tests/failures/workloads.hpp"

namespace rhizome::testing {
namespace {

/// Returns the function that was failed, if the launch came to it. `mayRecover` is for calls that the result can do
/// without: a spare query, loading a cached program, or tidying a mirror after a pull.
template <class Kernel, class Launch>
const char* launchWithFailure(const DriverCall& call, bool mayRecover, Launch launch) {
  static const Kernel expected = resultOnHost<Kernel>();
  Kernel kernel;
  std::string message;
  failDriverCall(call);
  try {
    launch(kernel);
  } catch (const DeviceError& error) {
    message = error.what();
  }
  const char* const failed = stopFailing();
  SCOPED_TRACE(::testing::Message() << "call " << call.ordinal << ", " << failed << ": " << message);
  if (message.empty()) {
    EXPECT_TRUE(!failed || mayRecover);
    EXPECT_TRUE(kernel == expected);
    return failed;
  }
  // The C++ bindings misspell the ends of some names.
  EXPECT_THAT(message, AllOf(HasSubstr(std::string(failed).substr(0, 11)), HasSubstr("CL_OUT_OF_RESOURCES")));
  if (message.find("array contents may be partly updated") == std::string::npos) {
    EXPECT_TRUE(kernel == Kernel());
  }
  Kernel again;
  launch(again);
  EXPECT_TRUE(again == expected);
  return failed;
}

template <class Kernel>
void runOnDevice(Kernel& kernel) {
  testDevice().run(kernel, Kernel::items);
}

template <class Kernel>
void runOnMirror(Kernel& kernel) {
  Mirror mirror(testDevice());
  mirror.run(kernel, Kernel::items);
  mirror.pull();
}

template <class Kernel>
std::set<std::string> failEachCall(void (*launch)(Kernel&), Failing way, bool mayRecover = false) {
  Kernel warmUp;
  launch(warmUp);
  std::set<std::string> functions;
  // How often a launch waits depends on timing, so one count of all calls could step over some.
  for (const std::string_view function : driverFunctions())
    for (DriverCall call{function, 0, way}; launchWithFailure<Kernel>(call, mayRecover, launch); ++call.ordinal)
      functions.emplace(function);
  return functions;
}

using ::testing::IsSupersetOf;

TEST(DriverErrors, LeaveTheHostAndTheDeviceSound) {
  for (const Failing way : {Failing::AtOnce, Failing::Later}) {
    EXPECT_THAT(failEachCall(runOnDevice<Rescale>, way),
                IsSupersetOf({"clEnqueueNDRangeKernel", "clEnqueueReadBuffer"}));
    EXPECT_THAT(failEachCall(runOnDevice<Reshape>, way), IsSupersetOf({"clEnqueueFillBuffer", "clEnqueueWriteBuffer"}));
  }
}

TEST(DriverErrors, DoTheSameThroughAMirror) {
  for (const Failing way : {Failing::AtOnce, Failing::Later})
    EXPECT_THAT(failEachCall(runOnMirror<Reshape>, way, true), IsSupersetOf({"clEnqueueCopyBuffer"}));
}

/// Opening a device and building a kernel happen once in a process, so each try has a process of its own.
TEST(DriverErrorsDeathTest, WhileOpeningAndBuildingCanBeTriedAgain) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  enum : int { Going = 10, Wrong, Launching };
  const auto tryOnce = [](std::size_t ordinal) {
    listDevices();
    const char* const failed = launchWithFailure<Rescale>({{}, ordinal, Failing::AtOnce}, true, runOnDevice<Rescale>);
    const bool isLaunching = !failed || failed == std::string("clSetKernelArg");
    std::_Exit(HasFailure() ? Wrong : isLaunching ? Launching : Going);
  };
  int status = Going;
  const auto isSound = [&](int raw) { return WIFEXITED(raw) && (status = WEXITSTATUS(raw)) != Wrong; };
  std::size_t ordinal = 0;
  for (; status == Going; ++ordinal) ASSERT_EXIT(tryOnce(ordinal), isSound, "") << "call " << ordinal;
  EXPECT_GT(ordinal, 10U);
}

}  // namespace
}  // namespace rhizome::testing
