// The part of <cstdio> that writes to `stdout` and `stderr`. A kernel can open no other file.
#include <cstring>

#include "stdlib-cl/device.hpp"
#include "stdlib-cl/output.hpp"
#include "stdlib-cl/text/format.hpp"

namespace rhizome::device {

using format::Channel;
using format::Operation;

/// Only its address matters. The objects have the names of glibc's, so that a host's `FILE*` leads to them.
struct File {
  char unused;
};

extern const File outputFile asm("_IO_2_1_stdout_") = {};
extern const File errorFile asm("_IO_2_1_stderr_") = {};

namespace {

Channel channelOf(const File* file) {
  if (file != &outputFile && file != &errorFile) rhizomeFault("a kernel can write to no file but stdout and stderr");
  return file == &outputFile ? Channel::Stdout : Channel::Stderr;
}

/// Formats twice, first to learn the length. A loop does that, so that a driver inlines only one copy.
[[gnu::noinline]] int printFormatted(Channel channel, const char* pattern, std::va_list values) {
  Writer out(nullptr, 0);
  for (;;) {
    std::va_list copy;
    va_copy(copy, values);
    const bool succeeded = writeFormatted(out, pattern, copy);
    va_end(copy);
    if (out.stored() > 0 || out.length() == 0) return succeeded ? static_cast<int>(out.length()) : -1;
    out = Writer(appendRecord(channel, Operation::Bytes, out.length()), out.length());
  }
}

}  // namespace

extern "C" {

extern const File* const stdout = &outputFile;
extern const File* const stderr = &errorFile;

int vfprintf(const File* file, const char* pattern, std::va_list values) {
  return printFormatted(channelOf(file), pattern, values);
}

int vprintf(const char* pattern, std::va_list values) { return vfprintf(stdout, pattern, values); }

int fprintf(const File* file, const char* pattern, ...) {
  std::va_list values;
  va_start(values, pattern);
  const int length = vfprintf(file, pattern, values);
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

[[gnu::noinline]] std::size_t fwrite(const void* data, std::size_t size, std::size_t count, const File* file) {
  if (size * count == 0) return 0;
  __builtin_memcpy(appendRecord(channelOf(file), Operation::Bytes, size * count), data, size * count);
  return count;
}

int fputs(const char* text, const File* file) {
  fwrite(text, 1, std::strlen(text), file);
  return 1;
}

[[gnu::noinline]] int puts(const char* text) {
  const std::size_t length = std::strlen(text);
  char* line = appendRecord(Channel::Stdout, Operation::Bytes, length + 1);
  __builtin_memcpy(line, text, length);
  line[length] = '\n';
  return static_cast<int>(length + 1);
}

int fputc(int c, const File* file) {
  appendRecord(channelOf(file), Operation::Byte, static_cast<unsigned char>(c));
  return static_cast<unsigned char>(c);
}

int putc(int c, const File* file) { return fputc(c, file); }
int putchar(int c) { return fputc(c, stdout); }

int fflush(const File* file) {
  appendRecord(channelOf(file ? file : stdout), Operation::Flush);
  if (!file) appendRecord(Channel::Stderr, Operation::Flush);
  return 0;
}

std::size_t fwrite_unlocked(const void* data, std::size_t size, std::size_t count, const File* file) {
  return fwrite(data, size, count, file);
}
int fputs_unlocked(const char* text, const File* file) { return fputs(text, file); }
int fputc_unlocked(int c, const File* file) { return fputc(c, file); }
int putc_unlocked(int c, const File* file) { return fputc(c, file); }
int putchar_unlocked(int c) { return putchar(c); }
int fflush_unlocked(const File* file) { return fflush(file); }

// A kernel cannot see a write error.
int ferror(const File* file) noexcept {
  channelOf(file);
  return 0;
}
void clearerr(const File* file) noexcept { channelOf(file); }
int fileno(const File* file) noexcept { return channelOf(file) == Channel::Stdout ? 1 : 2; }

// Buffering changes no text, and the host could not use a buffer of the device's.
int setvbuf(const File* file, char*, int, std::size_t) noexcept {
  channelOf(file);
  return 0;
}
void setbuf(const File* file, char*) noexcept { channelOf(file); }
void setlinebuf(const File* file) noexcept { channelOf(file); }

}  // extern "C"
}  // namespace rhizome::device
