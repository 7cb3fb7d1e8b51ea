// The messages for the values of `errno`.
#include <cerrno>
#include <cstdio>

#include "stdlib-cl/error_messages.hpp"
#include "stdlib-cl/text/writer.hpp"

namespace rhizome::device {

extern "C" {

const char* strerror(int number) noexcept {
  const char* text = errorMessages;
  const char* const end = errorMessages + sizeof errorMessages - 1;
  for (int skipped = 0; skipped < number && text < end; ++skipped) text += __builtin_strlen(text) + 1;
  if (number >= 0 && *text != '\0') return text;

  [[clang::loader_uninitialized]] thread_local char unknown[sizeof "Unknown error -2147483648"];
  Writer out(unknown, sizeof unknown);
  out.put(number < 0 ? "Unknown error -" : "Unknown error ");
  out.putNumber(__builtin_labs(number), 10, 1);
  out.put('\0');
  return unknown;
}

void perror(const char* prefix) {
  if (prefix && *prefix != '\0') {
    std::fputs(prefix, stderr);
    std::fputs(": ", stderr);
  }
  std::fputs(strerror(errno), stderr);
  std::fputc('\n', stderr);
}

}  // extern "C"

}  // namespace rhizome::device
