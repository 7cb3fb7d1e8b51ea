// Growing a `std::stringbuf`. libstdc++ builds a second string and swaps the two, in several times as much code.
#include <sstream>

template <>
[[gnu::noinline]] int std::stringbuf::overflow(int c) {
  if (!(_M_mode & ios::out)) return traits_type::eof();
  if (c == traits_type::eof()) return traits_type::not_eof(c);
  if (pptr() == epptr()) {
    const size_t size = pptr() - pbase();
    const size_t readPosition = gptr() - eback();
    const bool isInOtherArray = pbase() && pbase() != _M_string.data();  // After `pubsetbuf`.
    if (isInOtherArray || size == _M_string.capacity()) {
      constexpr size_t leastCapacity = 127;
      const size_t capacity = std::max(2 * size, leastCapacity);
      auto* const block = static_cast<char*>(::operator new(capacity + 1));
      __builtin_memcpy(block, pbase(), size);
      _M_string._M_dispose();
      _M_string._M_data(block);
      _M_string._M_capacity(capacity);
    }
    _M_string._M_set_length(size + 1);
    _M_sync(_M_string.data(), readPosition, size);
  }
  *pptr() = traits_type::to_char_type(c);
  pbump(1);
  return c;
}
