#include "runtime/image/file_format.hpp"

#include <fmt/format.h>

#include <array>

#include "runtime/support/hash.hpp"
#include "runtime/support/parallel.hpp"
#include "runtime/support/pooled_memory.hpp"

namespace rhizome::runtime::image {
namespace {

struct Header {
  std::array<char, 8> magic{'\x89', 'R', 'h', 'i', 'z', 'o', 'm', 'e'};
  std::uint64_t version = formatVersion;
  std::uint64_t checksum = 0;  ///< Of all that follows it.
};

/// How images started before they had a version.
constexpr std::array<char, 8> unversionedMagic{'R', 'h', 'i', 'z', 'o', 'm', 'e', '1'};
constexpr const char* badPart = "its table of parts is not well formed";

std::uint64_t checksumOf(std::span<const std::byte> image) {
  const std::span<const std::byte> covered = image.subspan(sizeof(Header));
  constexpr std::size_t pieceBytes = 1 << 20;
  std::vector<std::uint64_t> hashes((covered.size() + pieceBytes - 1) / pieceBytes);
  inParallelRuns(covered.size(), pieceBytes, [&](std::uint64_t first, std::uint64_t end) {
    if (first < end) hashes[first / pieceBytes] = hashOf(&covered[first], end - first);
  });
  return hashOf(hashes.data(), std::span(hashes).size_bytes());
}

bool hasParent(PartKind kind) { return kind == PartKind::Deferred || kind == PartKind::Postponed; }

void writeEntry(const StoredPart& part, ByteWriter& out) {
  out.put(part.kind);
  out.number(part.stage);
  if (hasParent(part.kind)) out.number(part.parent);
  out.number(part.count);
  out.number(part.types.size());
  for (const TypeIndex type : part.types) out.number(type);
  out.number(part.values.size());
  out.number(part.places.size());
}

/// `contents` reads the parts' own bytes.
StoredPart readEntry(ByteReader& table, ByteReader& contents, const ImageFile& file) {
  StoredPart part{.kind = static_cast<PartKind>(table.numberBelow(4, badPart))};
  part.stage = table.numberBelow(mostStages, badPart);
  require(file.parts.empty() || part.stage >= file.parts.back().stage, badPart);
  if (hasParent(part.kind)) {
    part.parent = table.numberBelow(file.parts.size(), badPart);
    require(part.stage == file.parts[part.parent].stage + (part.kind == PartKind::Postponed ? 1 : 0), badPart);
  }
  part.count = table.number();
  part.types.resize(table.length());
  for (TypeIndex& type : part.types) type = table.numberBelow(file.schema.size(), badPart);
  for (std::span<const std::byte>* section : {&part.values, &part.places}) {
    const std::uint64_t size = table.number();
    *section = {contents.take(size), size};
  }
  require(part.count <= part.values.size(), badPart);
  return part;
}

}  // namespace

void Place::write(ByteWriter& out) const {
  out.number(region);
  out.number(offset << 2 | static_cast<unsigned>(kind));
}

Place Place::read(ByteReader& in) {
  const std::uint64_t region = in.number();
  const std::uint64_t rest = in.number();
  return {region, rest >> 2, static_cast<PlaceKind>(rest % 4)};
}

void BlockSource::write(ByteWriter& out) const {
  out.put<std::uint8_t>(alignmentBits << 3 | static_cast<unsigned>(origin));
  if (!isEmbedded()) return;
  out.number(size);
  place.write(out);
}

BlockSource BlockSource::read(ByteReader& in) {
  const std::uint8_t byte = in.get();
  BlockSource source{static_cast<Origin>(byte % 8), static_cast<std::uint8_t>(byte >> 3)};
  require(source.origin <= Origin::OtherResource, "a block has an unknown source");
  if (!source.isEmbedded()) return source;
  source.size = in.number();
  source.place = Place::read(in);
  return source;
}

Image assemble(const ImageFile& file, std::uint64_t reservedBytes) {
  ByteWriter table;
  for (const StoredPart& part : file.parts) writeEntry(part, table);
  ByteWriter front;
  front.put(Header());
  writeSchema(file.schema, front);
  file.root.write(front);
  front.number(file.hasPlaces ? 1 : 0);
  front.number(file.irregularCount);
  front.number(table.size());
  front.bytes(table.written().data(), table.size());

  std::vector<std::uint64_t> starts{front.size()};
  for (const StoredPart& part : file.parts) starts.push_back(starts.back() + part.values.size() + part.places.size());
  const std::uint64_t size = std::max(starts.back(), reservedBytes / reservedPerByte + 1);
  PooledBytes bytes = pooledBytes(size);
  std::ranges::copy(front.written(), bytes.get());
  const std::uint64_t partsPerTask = file.parts.size() * bytesPerTask / size + 1;
  inParallelRuns(file.parts.size(), partsPerTask, [&](std::uint64_t first, std::uint64_t end) {
    for (; first < end; ++first)
      std::ranges::copy(file.parts[first].places,
                        std::ranges::copy(file.parts[first].values, &bytes[starts[first]]).out);
  });
  std::fill(bytes.get() + starts.back(), bytes.get() + size, std::byte());
  seal({bytes.get(), size});
  return {std::shared_ptr<const std::byte[]>(bytes.release(), [size](std::byte* block) { returnToPool(block, size); }),
          size};
}

void checkStart(std::span<const std::byte> bytes) {
  if (bytes.size() < sizeof(Header)) throw FormatError("it is too short to be one");
  const auto header = load<Header>(bytes.data());
  if (header.magic == unversionedMagic)
    throw FormatError("an earlier Rhizome made it, whose images belonged to one build; serialize the object again");
  if (header.magic != Header().magic) throw FormatError("it does not start as an image does");
  if (header.version != formatVersion)
    throw FormatError(
        fmt::format("its format has the unknown version {}, and this Rhizome reads version {}; use the "
                    "release that made it, or a later one",
                    header.version, formatVersion));
}

void checkHeader(std::span<const std::byte> bytes) {
  checkStart(bytes);
  if (load<Header>(bytes.data()).checksum != checksumOf(bytes)) throw FormatError("it has been truncated or altered");
}

void seal(std::span<std::byte> bytes) {
  if (bytes.size() >= sizeof(Header)) store(&bytes[offsetof(Header, checksum)], checksumOf(bytes));
}

ImageFile parse(std::span<const std::byte> bytes) {
  checkHeader(bytes);
  ByteReader in(bytes.subspan(sizeof(Header)));
  ImageFile file;
  file.schema = readSchema(in);
  file.root = Place::read(in);
  file.hasPlaces = in.numberBelow(2, "it has an unknown flag") != 0;
  file.irregularCount = in.number();
  const std::uint64_t tableBytes = in.number();
  for (ByteReader table({in.take(tableBytes), tableBytes}); table.remaining() != 0;)
    file.parts.push_back(readEntry(table, in, file));
  const std::uint64_t padding = in.remaining();
  require(isZero(addressOf(in.take(padding)), padding), "it has bytes that belong to no part");
  return file;
}

}  // namespace rhizome::runtime::image
