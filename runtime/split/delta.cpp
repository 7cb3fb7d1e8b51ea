#include "runtime/split/delta.hpp"

#include <array>
#include <utility>

#include "runtime/support/byte_diff.hpp"
#include "runtime/support/parallel.hpp"

namespace rhizome::runtime::split {
namespace {

/// What was uploaded from `address` on, with zeros where nothing was.
void readUploads(std::span<const Upload> uploads, Address address, std::span<std::byte> into) {
  const AddressRange wanted = AddressRange::of(address, into.size());
  std::uint64_t done = 0;
  for (auto upload =
           std::ranges::upper_bound(uploads, address, {}, [](const Upload& one) { return one.onDevice().end; });
       upload != uploads.end() && upload->address < wanted.end; ++upload) {
    const AddressRange part = wanted.within(upload->onDevice());
    std::ranges::fill(into.subspan(done, part.start - address - done), std::byte());
    std::memcpy(&into[part.start - address], &upload->bytes[part.start - upload->address], part.size());
    done = part.end - address;
  }
  std::ranges::fill(into.subspan(done), std::byte());
}

}  // namespace

void recordDelta(BufferSource& buffer, std::span<const AddressRange> ranges, std::span<const Upload> uploads,
                 Delta& delta) {
  std::mutex mutex;
  const auto record = [&](Address address, std::span<const std::byte> window) {
    std::vector<std::byte> run;
    const auto endRunAt = [&](std::uint64_t end) {
      if (run.empty()) return;
      const Address start = address + end - run.size();
      const std::scoped_lock lock(mutex);
      delta.flips.insert_or_assign(start, std::exchange(run, {}));
    };
    std::array<std::byte, lineBytes> sent;
    for (std::uint64_t done = 0; done < window.size(); done += lineBytes) {
      const std::span line = window.subspan(done, std::min(lineBytes, window.size() - done));
      readUploads(uploads, address + done, std::span(sent).first(line.size()));
      if (std::memcmp(sent.data(), line.data(), line.size()) == 0) {
        endRunAt(done);
        continue;
      }
      std::ranges::transform(line, sent, sent.begin(), std::bit_xor());
      run.insert(run.end(), sent.begin(), sent.begin() + line.size());
    }
    endRunAt(window.size());
  };
  std::vector<Stream> streams;
  streams.reserve(ranges.size());
  for (const AddressRange& range : ranges) streams.push_back({range, record});
  buffer.download({}, streams);
}

void DeltaSource::download(std::span<const Download> downloads, std::span<const Stream> streams) {
  for (const Download& one : downloads) {
    readUploads(uploads_, one.address, one.bytes);
    forEachFlips(delta_, one.onDevice(),
                 [&](Address address, auto flips) { flipBits(&one.bytes[address - one.address], flips); });
  }
  for (const Stream& stream : streams) {
    inParallelRuns(stream.onDevice.size(), bytesPerTask, [&](std::uint64_t first, std::uint64_t end) {
      std::vector<std::byte> window(end - first);
      downloadInto(stream.onDevice.start + first, window);
      stream.copy(stream.onDevice.start + first, window);
    });
  }
}

}  // namespace rhizome::runtime::split
