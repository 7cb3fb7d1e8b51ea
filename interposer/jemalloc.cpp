// jemalloc's own functions, for a program that calls them: they take and give the same blocks as `malloc` and `free`.
// `sdallocx` is in `malloc.cpp`.
#include "interposer/notes.hpp"
#include "interposer/symbols.hpp"

using namespace rhizome::interposer;

extern "C" {

RHIZOME_INTERPOSED void* mallocx(std::size_t size, int flags) {
  return note(next<"mallocx", decltype(mallocx)>()(size, flags), size, Form::Malloc);
}

RHIZOME_INTERPOSED void dallocx(void* block, int flags) {
  forget(block);
  next<"dallocx", decltype(dallocx)>()(block, flags);
}

RHIZOME_INTERPOSED void* rallocx(void* block, std::size_t size, int flags) {
  return noteResized(block, size, [&] { return next<"rallocx", decltype(rallocx)>()(block, size, flags); });
}

/// Resizes in place, and returns the size that the block then has.
RHIZOME_INTERPOSED std::size_t xallocx(void* block, std::size_t size, std::size_t extra, int flags) {
  const std::size_t usable = next<"xallocx", decltype(xallocx)>()(block, size, extra, flags);
  if (usable >= size) {
    forget(block);
    note(block, std::min(usable, size + extra), Form::Malloc);
  }
  return usable;
}

}  // extern "C"
