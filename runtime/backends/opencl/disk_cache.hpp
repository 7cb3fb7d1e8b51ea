// Keeps compiled programs in files, for later processes. It only ever saves time: whatever goes wrong is a miss.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace rhizome::runtime::opencl {

/// Any number of threads and processes may use one folder.
class DiskCache {
 public:
  using Binary = std::vector<unsigned char>;

  /// `rhizome` under XDG_CACHE_HOME, or under `~/.cache`. Empty if neither is known.
  static std::filesystem::path usersFolder();

  /// An empty `folder` keeps nothing. Past `mostBytes`, the entries that were used longest ago are removed.
  explicit DiskCache(std::filesystem::path folder = usersFolder(), std::uintmax_t mostBytes = 256 << 20);

  /// `key` is all that the binary depends on. A damaged entry is never returned, as drivers may crash on one.
  [[nodiscard]] std::optional<Binary> load(std::string_view key) const;
  /// Calls `makeBinary` only if the folder can be written, since a driver may compile once more to give one.
  void store(std::string_view key, const std::function<Binary()>& makeBinary) const;

 private:
  [[nodiscard]] std::filesystem::path fileOf(std::string_view key) const;
  void trim() const;

  std::filesystem::path folder_;
  std::uintmax_t mostBytes_;
};

}  // namespace rhizome::runtime::opencl
