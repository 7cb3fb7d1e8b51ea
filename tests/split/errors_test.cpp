// Sharing that cannot be merged, and failures in one part. Every rank gets the error, and nothing changes.
#include <atomic>

#include "tests/split/team.hpp"

namespace rhizome::testing {
namespace {

constexpr std::size_t sharers = 64;

enum class Way {
  Monitor,
  Ticket,
  Maximum,
  SumAndRead,
  LastId,
  Halves,
  BitField,
  Append,
  FreeAndWrite,
  FreeTwice,
  Static
};

/// Only its first and last items act, and they are never in one part.
struct RHIZOME_KERNEL Share {
  Way way;
  std::vector<int> own = std::vector<int>(sharers);
  struct {
    Monitor monitor;
    std::atomic<int> counter = 0;
  } shared = {};
  std::vector<int> values{0, 0, 0};
  unsigned low : 4 = 0, wide : 20 = 0;
  std::unique_ptr<std::array<int, 2>> box = std::make_unique<std::array<int, 2>>();

  void gpuMethod() {
    const auto item = static_cast<int>(globalId());
    own[item] = 1;
    if (item != 0 && item != sharers - 1) return;
    switch (way) {
      case Way::Monitor: return synchronized(shared.monitor, [&] { ++values[0]; });
      case Way::Ticket: own[item] = shared.counter++; return;
      case Way::Maximum: shared.counter.fetch_or(1); return;
      case Way::SumAndRead: item == 0 ? void(++shared.counter) : void(own[item] = shared.counter); return;
      case Way::LastId: values[1] = item + 1; return;
      case Way::Halves: values[2] = item == 0 ? 0x100 : 0x1; return;
      case Way::BitField: wide = item == 0 ? 0x10000 : 0x1; return;
      case Way::Append: return values.push_back(4);
      case Way::FreeAndWrite: item == 0 ? box.reset() : void((*box)[1] = 5); return;
      case Way::FreeTwice: return box.reset();
      case Way::Static: static const int firstToCome = item; own[item] = firstToCome;
    }
  }
};

std::string refusalOf(Way way) { return failureOf<GraphError>(Share{way}, sharers); }

TEST(Sharing, OfAMonitorOrAnotherAtomicIsRefusedByName) {
  EXPECT_THAT(refusalOf(Way::Monitor), AllOf(HasSubstr("'shared.monitor'"), HasSubstr("as a monitor or an atomic")));
  for (const Way way : {Way::Ticket, Way::Maximum, Way::SumAndRead})
    EXPECT_THAT(refusalOf(way), HasSubstr("cannot merge 'shared.counter'"));
  EXPECT_THAT(refusalOf(Way::Static), HasSubstr("gpuMethod()::firstToCome'"));
}

TEST(Sharing, OfAPlainValueIsRefusedByName) {
  EXPECT_THAT(refusalOf(Way::LastId), AllOf(HasSubstr("'values[1]'"), HasSubstr("different values")));
  EXPECT_THAT(refusalOf(Way::Halves), HasSubstr("'values[2]'"));
  EXPECT_THAT(refusalOf(Way::BitField), HasSubstr("different values"));
}

TEST(Sharing, OfAContainerOrABlockIsRefusedByName) {
  EXPECT_THAT(refusalOf(Way::Append), AllOf(HasSubstr("'values'"), HasSubstr("resized")));
  for (const Way way : {Way::FreeAndWrite, Way::FreeTwice})
    EXPECT_THAT(refusalOf(way), AllOf(HasSubstr("box"), HasSubstr("freed it")));
}

struct RHIZOME_KERNEL Awkward {
  union Either {
    long number;
    int* pointer;
  } anything{};
  void gpuMethod() { anything.number = 1; }
};

struct RHIZOME_KERNEL WriteThrough {
  int* target = nullptr;

  void gpuMethod() { *target = 1 + static_cast<int>(globalId()); }
};

TEST(Sharing, BetweenTheKernelsOfABatchIsRefused) {
  std::vector<int> targets(sharers);
  std::vector<WriteThrough> kernels(sharers);
  for (std::size_t index = 0; index < sharers; ++index) kernels[index].target = &targets[index];
  kernels.back().target = &targets.front();
  EXPECT_THAT(messageOf<GraphError>([&] { team.runEach(kernels); }),
              ::testing::AnyOf(HasSubstr("*[0].target"), HasSubstr("*[63].target")));
  EXPECT_THAT(targets, ::testing::Each(0));
}

struct RHIZOME_KERNEL LeaveUntypedBytes {
  void* state = nullptr;

  void gpuMethod() {
    if (globalId() + 1 == globalSize()) state = std::malloc(8);
  }
};

TEST(Failures, NameAKernelByItsIndexInTheWholeBatch) {
  std::vector<LeaveUntypedBytes> kernels(sharers);
  EXPECT_THAT(messageOf<GraphError>([&] { team.runEach(kernels); }), HasSubstr("[63].state"));
}

TEST(Failures, BeforeAnyPartRunsReachEveryRank) {
  WriteThrough kernel;
  std::vector<WriteThrough*> pointers{&kernel, nullptr};
  if (!team.isLeader()) pointers.clear();
  EXPECT_THAT(messageOf<GraphError>([&] { team.runEach(pointers); }), HasSubstr("kernels[1] is a null pointer"));
  EXPECT_THAT(messageOf<GraphError>([&] { team.run(Awkward(), 8); }), HasSubstr("cannot copy 'anything'"));
}

struct Overdrawn : std::runtime_error {
  Overdrawn(const std::string& message, std::vector<int> sums) : std::runtime_error(message), sums(std::move(sums)) {}
  std::vector<int> sums;
};

enum class Mishap { Index, At, OwnType, Number, Hoard };

struct RHIZOME_KERNEL FailInOneItem {
  Mishap mishap;
  std::size_t culprit;
  std::vector<std::vector<int>> rows{sharers};

  void gpuMethod() {
    std::vector<int>& row = rows[globalId()];
    row.push_back(1);
    if (globalId() != culprit) return;
    if (mishap == Mishap::Index) row[2] = 0;
    if (mishap == Mishap::At) row.at(3) = 0;
    if (mishap == Mishap::OwnType) throw Overdrawn("overdrawn by " + std::to_string(globalId()), {4, 5});
    if (mishap == Mishap::Number) throw 42;
    row.resize(1 << 20);
  }
};

TEST(Failures, OfAnyPartReachEveryRank) {
  for (const std::size_t culprit : {std::size_t{0}, sharers - 1}) {
    EXPECT_THAT(failureOf<KernelFault>(FailInOneItem{Mishap::Index, culprit}, sharers), HasSubstr("index 2 is out"));
    const auto fault = thrownBy<KernelFault>([&] { team.run(FailInOneItem{Mishap::Index, culprit}, sharers); });
    EXPECT_EQ(fault.workItem(), culprit);
    EXPECT_THAT(fault.file(), HasSubstr("errors_test.cpp"));
    EXPECT_THAT(failureOf<std::out_of_range>(FailInOneItem{Mishap::At, culprit}, sharers), HasSubstr("which is 3"));
    EXPECT_EQ(failureOf<Overdrawn>(FailInOneItem{Mishap::OwnType, culprit}, sharers),
              "overdrawn by " + std::to_string(culprit));
    EXPECT_THAT(thrownBy<Overdrawn>([&] { team.run(FailInOneItem{Mishap::OwnType, culprit}, sharers); }).sums,
                ElementsAre(4, 5));
    EXPECT_EQ(thrownBy<int>([&] { team.run(FailInOneItem{Mishap::Number, culprit}, sharers); }), 42);
    EXPECT_EQ(lastThrow().value_or(ThrowSite{.workItem = SIZE_MAX, .file = ""}).workItem, culprit);
    EXPECT_THAT(failureOf<KernelFault>(FailInOneItem{Mishap::Hoard, culprit}, sharers, {.allocationBytes = 1 << 16}),
                HasSubstr("passes the cap"));
  }
  EXPECT_THAT(failureOf<DeviceError>(FailInOneItem{Mishap::Index, 0}, Range(1 << 21).groupedBy(1 << 20)),
              HasSubstr("allows at most"));
  EXPECT_TRUE(RunsLikeOneDevice([] { return FailInOneItem{Mishap::Hoard, sharers - 1}; }, sharers));
}

TEST(Groups, NeedOpenclDevices) {
  EXPECT_THAT(messageOf<DeviceError>([] { const DeviceGroup group(std::vector<Device>{}); }),
              HasSubstr("at least one"));
  EXPECT_THAT(messageOf<DeviceError>([] { const DeviceGroup group({testDevice(), Device::host()}); }),
              HasSubstr("the host cannot"));
  FailInOneItem kernel{Mishap::Index, sharers};
  DeviceGroup({Device::host()}).run(kernel, sharers);
  DeviceGroup({testDevice(), testDevice()}).run(kernel, sharers);
  EXPECT_THAT(kernel.rows, ::testing::Each(ElementsAre(1, 1)));
  EXPECT_THAT(messageOf<Error>([] { const Cluster cluster; }), HasSubstr("MPI_Init"));
}

TEST(Ranks, MustLaunchTheSameKernel) {
  const auto launch = [] { team.isLeader() ? team.run(Share{Way::LastId}, sharers) : team.run(Awkward(), 1); };
  EXPECT_THAT(messageOf<Error>(launch), HasSubstr("but rank 0 launched another kernel"));
}

TEST(Ranks, AllLearnThatOneHasNoOpenclDevice) {
  const Device device = team.cluster->rank() == 1 ? Device::host() : testDevice();
  EXPECT_THAT(messageOf<DeviceError>([&] { const Cluster cluster(MPI_COMM_WORLD, device); }),
              HasSubstr("the host cannot"));
}

}  // namespace
}  // namespace rhizome::testing
