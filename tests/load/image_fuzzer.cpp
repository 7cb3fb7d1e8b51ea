// libFuzzer's target for `deserialize`. Each input is tried as an image, and as a list of changes to a good one, whose
// checksum is then made right again so that the reader's other checks are reached.
//
// The type owns nothing: destroying a graph follows its owners' pointers, which a forger can always make wild.
#include <cstdlib>
#include <rhizome/errors.hpp>
#include <rhizome/image.hpp>

#include "runtime/image/format.hpp"

namespace {

struct Shape {
  virtual ~Shape() = default;
  Shape* next = nullptr;
  alignas(64) int sides = 3;
};

struct Drawing {
  Shape* first;
  std::span<const double> weights;
  const double* inner;
};

const std::vector<std::byte>& goodImage() {
  static const std::vector<std::byte> bytes = [] {
    Shape one;
    Shape two;
    one.next = &two;
    two.next = &one;
    const std::vector<double> weights{1, 2, 3};
    const rhizome::Image image = rhizome::serialize(Drawing{&one, weights, &weights[1]});
    return std::vector(image.bytes().begin(), image.bytes().end());
  }();
  return bytes;
}

bool isAccepted(std::span<const std::byte> bytes) {
  try {
    return rhizome::deserialize<Drawing>(rhizome::Image(bytes)).get() != nullptr;
  } catch (const rhizome::GraphError&) {
    return false;
  }
}

/// Three bytes make a change: two say where, and the third is the new value. A place past the end appends it.
std::vector<std::byte> changed(std::vector<std::byte> image, std::span<const std::byte> changes) {
  for (; changes.size() >= 3; changes = changes.subspan(3)) {
    const std::size_t place = rhizome::runtime::load<std::uint16_t>(changes.data()) % (image.size() + image.size() / 4);
    if (place < image.size())
      image[place] = changes[2];
    else
      image.push_back(changes[2]);
  }
  return image;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rhizome::runtime;
  const std::span input = std::as_bytes(std::span(data, size));
  isAccepted(input);
  std::vector<std::byte> image = changed(goodImage(), input);
  if (isAccepted(image) != (image == goodImage())) std::abort();
  store(&image[offsetof(ImageHeader, checksum)], checksumOf(image));
  isAccepted(image);
  return 0;
}
