// Takes the difference between a device's buffer and what was sent to it, and puts the two together again.
#pragma once

#include "runtime/split/part_request.hpp"

namespace rhizome::runtime::split {

/// Bytes are compared, and kept if any differs, in lines of this many.
inline constexpr std::uint64_t lineBytes = 4096;

/// Downloads `ranges`, and keeps in `delta` only what differs from `uploads`.
void recordDelta(BufferSource& buffer, std::span<const AddressRange> ranges, std::span<const Upload> uploads,
                 Delta& delta);

/// Calls `visit(address, flips)` with the pieces of the delta's runs that lie within `bounds`.
template <class AnyDelta, class Visit>
void forEachFlips(AnyDelta& delta, AddressRange bounds, Visit visit) {
  auto run = delta.flips.upper_bound(bounds.start);
  if (run != delta.flips.begin()) --run;
  for (; run != delta.flips.end() && run->first < bounds.end; ++run)
    if (const AddressRange part = bounds.within(AddressRange::of(run->first, run->second.size())); !part.empty())
      visit(part.start, std::span(run->second).subspan(part.start - run->first, part.size()));
}

/// Reads as the device's buffer did.
class DeltaSource final : public BufferSource {
 public:
  DeltaSource(std::span<const Upload> uploads, const Delta& delta) : uploads_(uploads), delta_(delta) {}
  void download(std::span<const Download> downloads, std::span<const Stream> streams) override;

 private:
  std::span<const Upload> uploads_;
  const Delta& delta_;
};

}  // namespace rhizome::runtime::split
