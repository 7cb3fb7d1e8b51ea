// An entry is named by a hash of its key, and holds a checksum and then the binary.
#include "runtime/backends/opencl/disk_cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <tuple>
#include <utility>

#include "runtime/support/environment.hpp"
#include "runtime/support/hash.hpp"
#include "runtime/support/log.hpp"

namespace rhizome::runtime::opencl {
namespace {

namespace fs = std::filesystem;

/// It covers the key, so that one entry cannot pass for another.
std::uint64_t entryChecksum(std::string_view key, const DiskCache::Binary& binary) {
  return hashOf(binary.data(), binary.size(), hashOf(key.data(), key.size()));
}

}  // namespace

fs::path DiskCache::usersFolder() {
  // The XDG specification says to ignore a relative path.
  const fs::path cacheHome = environmentVariable("XDG_CACHE_HOME").value_or("");
  if (cacheHome.is_absolute()) return cacheHome / "rhizome";
  const fs::path home = environmentVariable("HOME").value_or("");
  return home.is_absolute() ? home / ".cache" / "rhizome" : fs::path();
}

DiskCache::DiskCache(fs::path folder, std::uintmax_t mostBytes) : folder_(std::move(folder)), mostBytes_(mostBytes) {}

std::optional<DiskCache::Binary> DiskCache::load(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  const fs::path path = fileOf(key);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  std::uint64_t checksum = 0;
  if (error || size <= sizeof checksum || size > mostBytes_) return std::nullopt;

  Binary binary(size - sizeof checksum);
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(&checksum), sizeof checksum);
  file.read(reinterpret_cast<char*>(binary.data()), std::ssize(binary));
  if (!file || checksum != entryChecksum(key, binary)) {
    logger().debug("ignoring {}, which is damaged", path.string());
    return std::nullopt;
  }
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  return binary;
}

void DiskCache::store(std::string_view key, const std::function<Binary()>& makeBinary) const {
  if (folder_.empty()) return;
  // Renaming is atomic, so a reader finds a whole entry or none.
  const fs::path draft = fmt::format("{}.{:08x}", fileOf(key).string(), std::random_device()());
  try {
    fs::create_directories(folder_);
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(draft, std::ios::binary);
    const Binary binary = makeBinary();
    const std::uint64_t checksum = entryChecksum(key, binary);
    file.write(reinterpret_cast<const char*>(&checksum), sizeof checksum);
    file.write(reinterpret_cast<const char*>(binary.data()), std::ssize(binary));
    file.close();
    fs::rename(draft, fileOf(key));
    trim();
  } catch (const std::exception& error) {
    logger().debug("could not keep a program in {}: {}", folder_.string(), error.what());
    std::error_code ignored;
    fs::remove(draft, ignored);
  }
}

fs::path DiskCache::fileOf(std::string_view key) const {
  const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
  return folder_ / fmt::format("{:016x}{:016x}.program", hash.high64, hash.low64);
}

void DiskCache::trim() const {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  std::error_code vanished;  // Another process may be doing the same.
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const std::uintmax_t size = entry.file_size(vanished);
    if (!vanished && entry.path().filename().string().find(".program") != std::string::npos)
      entries.emplace_back(entry.last_write_time(vanished), size, entry.path());
  }
  std::ranges::sort(entries, std::greater());
  std::uintmax_t newerBytes = 0;
  for (const auto& [time, size, path] : entries) {
    newerBytes += size;
    if (newerBytes > mostBytes_) fs::remove(path, vanished);
  }
}

}  // namespace rhizome::runtime::opencl
