// An entry is a checksum, a header, the messages and the glue object. It is written under another name and then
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
#include <cstring>
#include <set>

#include "translator/support/process.hpp"

namespace rhizome::translator {
namespace {

constexpr std::uint64_t largestCacheBytes = 256 << 20;

struct CacheEntryHeader {
  std::uint64_t messageBytes = 0;
  std::uint16_t needsInterposer = 0;
  format::ItemStateUse itemState;
};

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

LinkCache::LinkCache(llvm::StringRef units, LinkOptions options) {
  llvm::SmallString<128> path;
  llvm::BLAKE3 hash;
  if (!llvm::sys::path::cache_directory(path) || !llvm::sys::path::is_absolute(path) || !hashTranslator(hash)) return;
  hash.update(bytesOfValue(options));
  hash.update(units);
  // `llvm::pruneCache` manages only the files with this prefix.
  llvm::sys::path::append(path, "rhizome-translate", "llvmcache-" + llvm::toHex(hash.final(), /*LowerCase=*/true));
  path_ = path.str();
}

std::optional<LinkTranslation> LinkCache::load() const {
  const auto file = llvm::MemoryBuffer::getFile(path_);
  std::uint64_t checksum = 0;
  CacheEntryHeader header;
  if (!file || (*file)->getBufferSize() < sizeof checksum + sizeof header) return std::nullopt;
  std::memcpy(&checksum, (*file)->getBufferStart(), sizeof checksum);
  llvm::StringRef rest = (*file)->getBuffer().drop_front(sizeof checksum);
  if (llvm::xxh3_64bits(rest) != checksum) return std::nullopt;
  std::memcpy(&header, rest.data(), sizeof header);
  rest = rest.drop_front(sizeof header);
  utime(path_.c_str(), nullptr);  // Pruning goes by the time of access, which many file systems do not update.
  return LinkTranslation{rest.substr(header.messageBytes).str(), rest.take_front(header.messageBytes).str(),
                         header.needsInterposer != 0, header.itemState};
}

void LinkCache::store(const LinkTranslation& translation) const {
  const llvm::StringRef folder = llvm::sys::path::parent_path(path_);
  if (path_.empty() || llvm::sys::fs::create_directories(folder, true, llvm::sys::fs::owner_all)) return;
  const CacheEntryHeader header{translation.messages.size(), translation.needsInterposer, translation.itemState};
  const std::string entry = bytesOfValue(header).str() + translation.messages + translation.glueObject;
  llvm::consumeError(llvm::writeToOutput(path_, [&](llvm::raw_ostream& stream) {
    stream << bytesOfValue(llvm::xxh3_64bits(entry)) << entry;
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
