// `Image::save` and `Image::load`.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <system_error>

#include "rhizome/errors.hpp"
#include "runtime/image/file_format.hpp"

namespace rhizome::runtime::image {
namespace {

namespace fs = std::filesystem;

/// Takes the result of a system call.
template <class Result>
Result orThrow(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

class File {
 public:
  File(const fs::path& path, int flags) : descriptor_(orThrow(open(path.c_str(), flags | O_CLOEXEC, 0666))) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

/// A link is followed even if it leads nowhere yet, so that it stays a link.
fs::path targetOf(fs::path path) {
  constexpr int mostLinks = 40;
  for (int count = 0; count < mostLinks && fs::is_symlink(path); ++count)
    path = path.parent_path() / fs::read_symlink(path);
  return fs::absolute(path);
}

/// The bytes reach the disk under another name, and only then take the place of the old file.
void replaceFile(const fs::path& path, std::span<const std::byte> bytes) {
  static std::atomic<unsigned> drafts = 0;
  const fs::file_status old = fs::status(path);
  if (fs::exists(old) && !fs::is_regular_file(old)) throw std::runtime_error("it is not a regular file");
  const fs::path draft =
      path.parent_path() / fmt::format(".rhizome-{}-{}-{}.tmp", getpid(), std::time(nullptr), drafts++);
  const File file(draft, O_WRONLY | O_CREAT | O_EXCL);
  try {
    if (fs::exists(old)) fs::permissions(draft, old.permissions());
    while (!bytes.empty())
      bytes = bytes.subspan(orThrow(TEMP_FAILURE_RETRY(write(file.descriptor(), bytes.data(), bytes.size()))));
    orThrow(fsync(file.descriptor()));
    orThrow(rename(draft.c_str(), path.c_str()));
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

/// It may be a pipe, whose size is not known.
std::vector<std::byte> readAll(const fs::path& path) {
  const File file(path, O_RDONLY);
  struct stat status{};
  orThrow(fstat(file.descriptor(), &status));
  std::vector<std::byte> bytes(S_ISREG(status.st_mode) ? status.st_size + 1 : 4096);
  std::size_t size = 0;
  while (const std::size_t count =
             orThrow(TEMP_FAILURE_RETRY(read(file.descriptor(), &bytes[size], bytes.size() - size)))) {
    size += count;
    if (size < bytes.size()) continue;
    checkStart(bytes);  // Else an endless file would be read until memory runs out.
    bytes.resize(2 * size);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace
}  // namespace rhizome::runtime::image

void rhizome::Image::save(const std::filesystem::path& path) const try {
  runtime::image::replaceFile(runtime::image::targetOf(path), bytes());
} catch (const std::runtime_error& error) {
  throw GraphError(fmt::format("cannot save the image to \"{}\": {}", path.string(), error.what()));
}

rhizome::Image rhizome::Image::load(const std::filesystem::path& path) try {
  Image image(runtime::image::readAll(path));
  runtime::image::checkHeader(image.bytes());
  return image;
} catch (const std::runtime_error& error) {
  throw GraphError(fmt::format("cannot load an image from \"{}\": {}", path.string(), error.what()));
}
