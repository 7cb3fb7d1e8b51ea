// libFuzzer's target for `deserialize`. The first byte of an input chooses the class, and the rest is its image.
// Run without a corpus, it starts from the right image of each class.
#include "tests/graph/forged_images.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t mostSize);

namespace {

struct FuzzedClass {
  std::vector<std::uint8_t> goodInput;
  bool (*tryForgery)(std::vector<std::byte>);
};

const std::vector<FuzzedClass>& fuzzedClasses() {
  static const std::vector<FuzzedClass> classes = [] {
    std::vector<FuzzedClass> all;
    kinds::forEachKind([&]<class T>(const char* /*name*/, std::type_identity<T>) {
      const rhizome::Image image = rhizome::serialize(T());
      std::vector input{static_cast<std::uint8_t>(all.size())};
      for (const std::byte byte : image.bytes()) input.push_back(std::to_integer<std::uint8_t>(byte));
      all.push_back({input, kinds::tryForgery<T>});
    });
    return all;
  }();
  return classes;
}

}  // namespace

/// Inserting or erasing bytes mostly breaks the lengths in the table of parts, so most changes keep the size.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t mostSize,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  const std::vector<std::uint8_t>& good = fuzzedClasses()[random() % fuzzedClasses().size()].goodInput;
  if ((size < 64 || random() % 64 == 0) && good.size() <= mostSize) return std::ranges::copy(good, data).out - data;
  if (size < 64 || random() % 8 == 0) return LLVMFuzzerMutate(data, size, mostSize);
  const std::size_t length = 1 + random() % 8;
  const std::size_t reach = random() % 3 == 0 ? size - length : std::min<std::size_t>(size - length, 400);
  LLVMFuzzerMutate(data + size - length - random() % reach, length, length);
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::span image = std::as_bytes(std::span(data, size)).subspan(1);
  fuzzedClasses()[data[0] % fuzzedClasses().size()].tryForgery({image.begin(), image.end()});
  return 0;
}
