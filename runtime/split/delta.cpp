#include "runtime/split/delta.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/graph/changes.hpp"

namespace rhizome::split {
namespace {

void readUploads(std::span<const graph::Upload> uploads, std::uint64_t address, std::span<std::byte> into) {
  const auto endOf = [](const graph::Upload& upload) { return upload.address + upload.bytes.size(); };
  std::uint64_t done = 0;
  for (auto upload = std::ranges::upper_bound(uploads, address, {}, endOf);
       upload != uploads.end() && upload->address < address + into.size(); ++upload) {
    const std::uint64_t start = std::max(upload->address, address);
    const std::uint64_t end = std::min(endOf(*upload), address + into.size());
    std::ranges::fill(into.subspan(done, start - address - done), std::byte());
    std::memcpy(&into[start - address], &upload->bytes[start - upload->address], end - start);
    done = end - address;
  }
  std::ranges::fill(into.subspan(done), std::byte());
}

}  // namespace

graph::Stream DeltaRecorder::streamOf(const Stretch& stretch) {
  return {stretch.address, stretch.size,
          [this, start = stretch.address](std::uint64_t offset, auto window) { record(start + offset, window); }};
}

void DeltaRecorder::record(std::uint64_t address, std::span<const std::byte> window) {
  std::vector<std::byte> run;
  const auto endRunAt = [&](std::uint64_t end) {
    if (run.empty()) return;
    const std::uint64_t start = address + end - run.size();
    const std::scoped_lock lock(mutex_);
    delta_.flips.insert_or_assign(start, std::exchange(run, {}));
  };
  std::array<std::byte, graph::lineBytes> sent;
  for (std::uint64_t done = 0; done < window.size(); done += graph::lineBytes) {
    const std::span line = window.subspan(done, std::min(graph::lineBytes, window.size() - done));
    readUploads(uploads_, address + done, std::span(sent).first(line.size()));
    if (std::memcmp(sent.data(), line.data(), line.size()) == 0) {
      endRunAt(done);
      continue;
    }
    std::ranges::transform(line, sent, sent.begin(), std::bit_xor());
    run.insert(run.end(), sent.begin(), sent.begin() + line.size());
  }
  endRunAt(window.size());
}

graph::Outcome outcomeOf(std::span<const graph::Upload> uploads, const Delta& delta) {
  const auto read = [uploads, &delta](std::span<const graph::Download> downloads) {
    for (const graph::Download& download : downloads) {
      readUploads(uploads, download.address, download.bytes);
      forEachFlips(delta, {download.address, download.bytes.size()}, [&](std::uint64_t address, auto flips) {
        graph::flipBits(&download.bytes[address - download.address], flips);
      });
    }
  };
  return {read, delta.arenaAddress};
}

}  // namespace rhizome::split
