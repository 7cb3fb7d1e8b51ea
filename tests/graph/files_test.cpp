// Images in files: `save`, `load` and `MatchesImage`.
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "tests/graph/copies.hpp"
#include "tests/support/environment.hpp"

namespace rhizome::testing {
namespace {

namespace fs = std::filesystem;

class ImageFiles : public ::testing::Test {
 protected:
  ImageFiles() { fs::create_directories(folder_); }
  ~ImageFiles() override { fs::remove_all(folder_); }

  /// Saves an image that is longer than a file may be, as on a full disk.
  void saveTooMuch() const {
    const rlimit small{4096, 4096};
    setrlimit(RLIMIT_FSIZE, &small);
    serialize(std::string(10'000, 'n')).save(file_);
  }

  fs::path folder_ = fs::path(::testing::TempDir()) / ("images-" + std::to_string(getpid()));
  fs::path file_ = folder_ / "text.image";
};

TEST_F(ImageFiles, HoldTheBytesAndKeepTheirLinksAndPermissions) {
  serialize(longText('a')).save(file_);
  fs::permissions(file_, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("text.image", folder_ / "link");
  serialize(longText('b')).save(folder_ / "link");
  EXPECT_TRUE(sameBytes(Image::load(file_), serialize(longText('b'))));
  EXPECT_EQ(fs::status(file_).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_TRUE(fs::is_symlink(folder_ / "link"));
}

TEST_F(ImageFiles, StayWholeIfASaveIsKilledOrFails) {
  serialize(longText()).save(file_);
  const auto failToSave = [&] {
    std::signal(SIGXFSZ, SIG_IGN);
    std::cerr << messageOf<GraphError>([&] { saveTooMuch(); });
    std::_Exit(static_cast<int>(std::ranges::distance(fs::directory_iterator(folder_))));
  };
  EXPECT_EXIT(failToSave(), ::testing::ExitedWithCode(1), "text.image.*File too large");
  EXPECT_EXIT(saveTooMuch(), ::testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_EQ(*deserialize<std::string>(Image::load(file_)), longText());
}

TEST_F(ImageFiles, AreNamedInErrors) {
  EXPECT_THAT(messageOf<GraphError>([&] { (void)Image::load(file_); }), HasSubstr("text.image\": No such file"));
  EXPECT_THAT(messageOf<GraphError>([&] { serialize(1).save(folder_); }), HasSubstr("not a regular file"));
  EXPECT_THAT(messageOf<GraphError>([&] { (void)Image::load("/dev/zero"); }), HasSubstr("does not start as an image"));
  serialize(longText()).save(file_);
  fs::resize_file(file_, fs::file_size(file_) - 1);
  EXPECT_THAT(messageOf<GraphError>([&] { (void)Image::load(file_); }), HasSubstr("truncated"));
}

TEST_F(ImageFiles, AreMatchedByPathAndRewrittenOnRequest) {
  const fs::path golden = folder_ / "golden/rows.image";
  std::vector<std::vector<float>> rows{{1}, {2, 3}};
  const ScopedVariable checking("RHIZOME_UPDATE_IMAGES", "0");
  EXPECT_THAT(MatchesImage(rows, golden).message(), HasSubstr("there is no image"));
  {
    const ScopedVariable updating("RHIZOME_UPDATE_IMAGES", "1");
    EXPECT_TRUE(MatchesImage(rows, golden));
  }
  EXPECT_TRUE(MatchesImage(rows, golden));
  rows[1][0] = 2.5;
  EXPECT_FALSE(MatchesImage(rows, golden));
  EXPECT_THAT(MatchesImage(rows, golden).message(), HasSubstr("[1][0]: expected 2, got 2.5"));
  EXPECT_TRUE(MatchesImage(rows, golden, {.absolute = 1}));
}

}  // namespace
}  // namespace rhizome::testing
