// The part of <cstdio> that prints into arrays.
#include "stdlib-cl/text/format.hpp"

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

}  // extern "C"
}  // namespace rhizome::device
