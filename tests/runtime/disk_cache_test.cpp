// The folder of compiled programs, in good order and in bad.
#include "runtime/backends/opencl/disk_cache.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <thread>

namespace rhizome::runtime::opencl {
namespace {

namespace fs = std::filesystem;

class DiskCaches : public ::testing::Test {
 protected:
  void TearDown() override { fs::remove_all(folder); }

  static void put(const DiskCache& cache, std::string_view key, const DiskCache::Binary& binary) {
    cache.store(key, [&] { return binary; });
  }

  const fs::path folder = fs::temp_directory_path() / ("rhizome-cache-test-" + std::to_string(getpid()));
  const DiskCache::Binary binary = DiskCache::Binary(1000, 7);
};

TEST_F(DiskCaches, GiveBackOnlyWhatWasStoredUnderTheSameKey) {
  put(DiskCache(folder), "one", binary);
  EXPECT_EQ(DiskCache(folder).load("one"), binary);
  EXPECT_FALSE(DiskCache(folder).load("other"));
}

TEST_F(DiskCaches, MissADamagedEntryAndReplaceIt) {
  const DiskCache cache(folder);
  put(cache, "one", binary);
  const fs::path entry = fs::directory_iterator(folder)->path();
  std::fstream(entry).seekp(500) << "damage";
  EXPECT_FALSE(cache.load("one"));
  for (const std::uintmax_t size : {500, 0}) {
    fs::resize_file(entry, size);
    EXPECT_FALSE(cache.load("one"));
  }
  put(cache, "one", binary);
  EXPECT_EQ(cache.load("one"), binary);
}

TEST_F(DiskCaches, DoWithoutAFolderThatCannotBeWritten) {
  std::ofstream(folder) << "a file, under which not even root can write";
  put(DiskCache(folder / "inside"), "one", binary);
  EXPECT_FALSE(DiskCache(folder / "inside").load("one"));
}

TEST_F(DiskCaches, DropTheEntriesUsedLongestAgo) {
  const DiskCache cache(folder, 1500);
  put(cache, "old", binary);
  fs::last_write_time(fs::directory_iterator(folder)->path(), fs::file_time_type::clock::now() - std::chrono::hours(1));
  put(cache, "new", binary);
  EXPECT_FALSE(cache.load("old"));
  EXPECT_EQ(cache.load("new"), binary);
}

TEST_F(DiskCaches, ShowAWholeEntryWhileOthersWriteIt) {
  put(DiskCache(folder), "one", binary);
  const auto rewrite = [&] {
    for (int round = 0; round < 100; ++round) put(DiskCache(folder), "one", binary);
  };
  const std::jthread first(rewrite), second(rewrite);
  for (int round = 0; round < 300; ++round) ASSERT_EQ(DiskCache(folder).load("one"), binary);
}

}  // namespace
}  // namespace rhizome::runtime::opencl
