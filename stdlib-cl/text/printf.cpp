// The part of <cstdio> that needs no file: printing to standard output and into arrays.
#include <cstring>

#include "stdlib-cl/text/format.hpp"

/// Room for one call's text, so that the lines of different work-items do not mix.
extern "C" char* rhizomeReserveOutput(std::size_t size) noexcept;

namespace rhizome::device {

extern "C" {

int vsnprintf(char* buffer, std::size_t size, const char* pattern, std::va_list values) noexcept {
  Writer out(buffer, size > 0 ? size - 1 : 0);
  const bool succeeded = writeFormatted(out, pattern, values);
  if (size > 0) buffer[out.stored()] = '\0';
  return succeeded ? static_cast<int>(out.length()) : -1;
}

int vsprintf(char* buffer, const char* pattern, std::va_list values) noexcept {
  return vsnprintf(buffer, SIZE_MAX, pattern, values);
}

/// Formats twice, first to learn the length. A loop does that, so that a driver inlines only one copy.
[[gnu::noinline]] int vprintf(const char* pattern, std::va_list values) {
  Writer out(nullptr, 0);
  for (;;) {
    std::va_list copy;
    va_copy(copy, values);
    const bool succeeded = writeFormatted(out, pattern, copy);
    va_end(copy);
    if (out.stored() > 0 || out.length() == 0) return succeeded ? static_cast<int>(out.length()) : -1;
    out = Writer(rhizomeReserveOutput(out.length()), out.length());
  }
}

int snprintf(char* buffer, std::size_t size, const char* pattern, ...) noexcept {
  std::va_list values;
  va_start(values, pattern);
  const int length = vsnprintf(buffer, size, pattern, values);
  va_end(values);
  return length;
}

int sprintf(char* buffer, const char* pattern, ...) noexcept {
  std::va_list values;
  va_start(values, pattern);
  const int length = vsprintf(buffer, pattern, values);
  va_end(values);
  return length;
}

int printf(const char* pattern, ...) {
  std::va_list values;
  va_start(values, pattern);
  const int length = vprintf(pattern, values);
  va_end(values);
  return length;
}

int puts(const char* text) {
  const std::size_t length = std::strlen(text);
  char* line = rhizomeReserveOutput(length + 1);
  __builtin_memcpy(line, text, length);
  line[length] = '\n';
  return static_cast<int>(length + 1);
}

int putchar(int c) { return static_cast<unsigned char>(*rhizomeReserveOutput(1) = static_cast<char>(c)); }

}  // extern "C"
}  // namespace rhizome::device
