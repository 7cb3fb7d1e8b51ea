// An entry is a checksum and the result. It is written under another name and then
// renamed, so links may share the folder.
#include "translator/link/cache.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

#include <utime.h>
#include <set>

#include "translator/support/process.hpp"

namespace rhizome::translator {
namespace {

constexpr std::uint64_t largestCacheBytes = 256 << 20;

template <class Plain>
llvm::StringRef bytesOfValue(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Hashes the running executable, and the path, size and time of each library that it has loaded. LLVM is among those,
/// and is too large to read. Returns false if one of them cannot be identified, as when it has just been replaced.
bool hashTranslator(llvm::BLAKE3& hash) {
  const auto executable = llvm::MemoryBuffer::getFile("/proc/self/exe", false, /*RequiresNullTerminator=*/false);
  const auto mappings = llvm::MemoryBuffer::getFileAsStream("/proc/self/maps");
  if (!executable || !mappings) return false;
  hash.update((*executable)->getBuffer());

  std::set<llvm::StringRef> libraries;
  for (const llvm::StringRef line : llvm::split((*mappings)->getBuffer(), '\n'))
    if (line.contains(" r-xp ") && line.contains('/')) libraries.insert(line.substr(line.find('/')));
  libraries.erase(translatorPath());
  for (const llvm::StringRef path : libraries) {
    llvm::sys::fs::file_status status;
    if (llvm::sys::fs::status(path, status)) return false;
    hash.update(path);
    hash.update(bytesOfValue(status.getSize()));
    hash.update(bytesOfValue(status.getLastModificationTime()));
  }
  return true;
}

}  // namespace

CacheEntry::CacheEntry(llvm::ArrayRef<llvm::StringRef> inputs) {
  llvm::SmallString<128> path;
  llvm::BLAKE3 hash;
  if (!llvm::sys::path::cache_directory(path) || !llvm::sys::path::is_absolute(path) || !hashTranslator(hash)) return;
  for (const llvm::StringRef input : inputs) {
    hash.update(bytesOfValue(input.size()));
    hash.update(input);
  }
  // `llvm::pruneCache` manages only the files with this prefix.
  llvm::sys::path::append(path, "rhizome-translate", "llvmcache-" + llvm::toHex(hash.final(), /*LowerCase=*/true));
  path_ = path.str();
}

std::optional<std::string> CacheEntry::load() const {
  const auto file = llvm::MemoryBuffer::getFile(path_);
  if (!file) return std::nullopt;
  const llvm::StringRef result = (*file)->getBuffer().substr(sizeof(std::uint64_t));
  if (!(*file)->getBuffer().starts_with(bytesOfValue(llvm::xxh3_64bits(result)))) return std::nullopt;
  utime(path_.c_str(), nullptr);  // Pruning goes by the time of access, which many file systems do not update.
  return result.str();
}

void CacheEntry::store(llvm::StringRef result) const {
  const llvm::StringRef folder = llvm::sys::path::parent_path(path_);
  if (path_.empty() || llvm::sys::fs::create_directories(folder, true, llvm::sys::fs::owner_all)) return;
  llvm::consumeError(llvm::writeToOutput(path_, [&](llvm::raw_ostream& stream) {
    stream << bytesOfValue(llvm::xxh3_64bits(result)) << result;
    stream.flush();
    // A full disk must not end the link, as an error that stays in the stream would.
    auto& file = static_cast<llvm::raw_fd_ostream&>(stream);
    const std::error_code error = file.error();
    file.clear_error();
    return llvm::errorCodeToError(error);
  }));

  llvm::CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(0);
  policy.MaxSizeBytes = largestCacheBytes;
  llvm::pruneCache(folder, policy);
}

}  // namespace rhizome::translator
