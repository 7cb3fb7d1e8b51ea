// What a cluster asks of MPI. A process starts MPI only once, so the thread level is this program's argument.
#include <gmock/gmock.h>

#include <rhizome/mpi.hpp>
#include <thread>

#include "tests/support/thrown.hpp"

namespace rhizome::testing {
namespace {

using ::testing::HasSubstr;

int threadLevel = MPI_THREAD_SINGLE;

std::string warningsOfACluster() {
  ::testing::internal::CaptureStderr();
  const Cluster cluster;
  return ::testing::internal::GetCapturedStderr();
}

TEST(Communicators, WarnOnceOfTooLowAThreadLevel) {
  EXPECT_EQ(::testing::Value(warningsOfACluster(), HasSubstr("MPI_THREAD_FUNNELED")),
            threadLevel < MPI_THREAD_FUNNELED);
  EXPECT_THAT(warningsOfACluster(), ::testing::Not(HasSubstr("MPI_THREAD")));
  std::thread([] {
    EXPECT_EQ(::testing::Value(warningsOfACluster(), HasSubstr("MPI_THREAD_SERIALIZED")),
              threadLevel < MPI_THREAD_SERIALIZED);
  }).join();
}

TEST(Communicators, BetweenTwoGroupsAreRefusedUntilMerged) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm between = MPI_COMM_NULL;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &between);
  EXPECT_THAT(messageOf<Error>([&] { const Cluster cluster(between); }), HasSubstr("inter-communicator"));
  MPI_Comm merged = MPI_COMM_NULL;
  MPI_Intercomm_merge(between, rank, &merged);
  EXPECT_EQ(Cluster(merged).size(), 2);
  MPI_Comm_free(&merged);
  MPI_Comm_free(&between);
}

}  // namespace
}  // namespace rhizome::testing

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  const std::string_view wanted = argc > 1 ? argv[1] : "";
  const int level = wanted == "Serialized" ? MPI_THREAD_SERIALIZED
                    : wanted == "Funneled" ? MPI_THREAD_FUNNELED
                                           : MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, level, &rhizome::testing::threadLevel);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
