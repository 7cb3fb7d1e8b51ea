// Reads and writes the bytes of an image. A "number" is unsigned LEB128, and a "text" a number and that many bytes.
#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>

#include "runtime/support/address.hpp"

namespace rhizome::runtime::image {

/// Why an image cannot be read. The entry points turn it into a `GraphError`.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn, gnu::cold]] inline void rejectAsDamaged(const char* fault) {
  throw FormatError(std::string("it is damaged: ") + fault);
}

inline void require(bool condition, const char* fault) {
  if (!condition) rejectAsDamaged(fault);
}

/// Most values are a few bytes long, and a call of `memcpy` would take longer than the copy.
[[gnu::always_inline]] inline void copyBytes(std::byte* to, const std::byte* from, std::uint64_t size) {
  const auto copyEnds = [&](auto piece) {
    std::memcpy(to, from, sizeof piece);
    std::memcpy(to + size - sizeof piece, from + size - sizeof piece, sizeof piece);
  };
  if (size > 16)
    std::memcpy(to, from, size);
  else if (size >= 8)
    copyEnds(std::uint64_t());
  else if (size >= 4)
    copyEnds(std::uint32_t());
  else if (size >= 2)
    copyEnds(std::uint16_t());
  else if (size == 1)
    *to = *from;
}

inline void clearBytes(std::byte* to, std::uint64_t size) {
  constexpr std::uint64_t piece = 16;
  if (size >= piece && size <= 4 * piece) {
    for (const std::uint64_t at :
         {std::uint64_t{0}, std::min(piece, size - piece), std::min(2 * piece, size - piece), size - piece})
      std::memset(to + at, 0, piece);
  } else if (size != 0) {
    std::memset(to, 0, size);
  }
}

class ByteWriter {
 public:
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::span<std::byte> written() const { return {bytes_.get(), size_}; }

  /// The caller fills in the bytes.
  std::byte* extend(std::uint64_t count) {
    if (count > capacity_ - size_) reserve(std::max(2 * capacity_, size_ + count + 56));
    size_ += count;
    return bytes_.get() + size_ - count;
  }
  void bytes(const std::byte* from, std::uint64_t count) { copyBytes(extend(count), from, count); }
  template <class T>
  void put(T value) {
    store(extend(sizeof value), value);
  }
  void number(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) put<std::uint8_t>(value | 0x80);
    put<std::uint8_t>(value);
  }
  void text(std::string_view letters) {
    number(letters.size());
    bytes(reinterpret_cast<const std::byte*>(letters.data()), letters.size());
  }

  [[gnu::noinline]] void reserve(std::uint64_t capacity) {
    if (capacity <= capacity_) return;
    void* const grown = std::realloc(bytes_.get(), capacity);
    if (!grown) throw std::bad_alloc();
    static_cast<void>(bytes_.release());  // NOLINT(bugprone-unused-return-value): `realloc` has freed it.
    bytes_.reset(static_cast<std::byte*>(grown));
    capacity_ = capacity;
  }

 private:
  struct Free {
    void operator()(std::byte* block) const { std::free(block); }
  };

  std::unique_ptr<std::byte, Free> bytes_;
  std::uint64_t size_ = 0;
  std::uint64_t capacity_ = 0;
};

/// Throws `FormatError` rather than read past its end.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(std::span<const std::byte> bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  [[nodiscard]] std::uint64_t remaining() const { return end_ - next_; }

  const std::byte* take(std::uint64_t count) {
    require(count <= remaining(), "it ends within a value");
    next_ += count;
    return next_ - count;
  }
  const std::byte* take(std::uint64_t count, std::uint64_t size) {
    std::uint64_t total = 0;
    return take(__builtin_mul_overflow(count, size, &total) ? UINT64_MAX : total);
  }
  template <class T = std::uint8_t>
  T get() {
    return load<T>(take(sizeof(T)));
  }
  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = get();
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) return value;
    }
    rejectAsDamaged("a number is too long");
  }
  std::uint64_t numberBelow(std::uint64_t limit, const char* fault) {
    const std::uint64_t value = number();
    require(value < limit, fault);
    return value;
  }
  /// The length of a list whose entries follow, and take at least `entryBytes` each.
  std::uint64_t length(std::uint64_t entryBytes = 1) {
    return numberBelow(remaining() / entryBytes + 1, "a list is longer than the rest of it");
  }
  std::string_view text() {
    const std::uint64_t size = number();
    return {reinterpret_cast<const char*>(take(size)), size};
  }

 private:
  const std::byte* next_ = nullptr;
  const std::byte* end_ = nullptr;
};

}  // namespace rhizome::runtime::image
