// Where the program or a sanitizer has its own `operator new`, its blocks are noted as `malloc`'s. The linker's
// `--wrap` sends this module's calls through here, to correct the form.
#include <new>

#include "interposer/notes.hpp"

using namespace rhizome::interposer;

namespace {

using Alignment = std::align_val_t;
using Nothrow = const std::nothrow_t&;

void* withForm(void* block, std::size_t size, Form form) {
  if (tableInUse) tableInUse->setForm(addressOf(block), size, form);
  return block;
}

void* withForm(void* block, std::size_t size, Form form, Alignment alignment) {
  if (tableInUse) tableInUse->setAlignment(addressOf(block), static_cast<std::size_t>(alignment));
  return withForm(block, size, form);
}

}  // namespace

// Weak, in case the program wraps the same symbol.
#define RHIZOME_WRAP(symbol, form, parameters, arguments, ...)                         \
  extern "C" void* __real_##symbol parameters;                                         \
  extern "C" [[gnu::weak]] void* __wrap_##symbol parameters {                          \
    return withForm(__real_##symbol arguments, size, form __VA_OPT__(, ) __VA_ARGS__); \
  }

RHIZOME_WRAP(_Znwm, Form::Object, (std::size_t size), (size))
RHIZOME_WRAP(_Znam, Form::Array, (std::size_t size), (size))
RHIZOME_WRAP(_ZnwmRKSt9nothrow_t, Form::Object, (std::size_t size, Nothrow tag), (size, tag))
RHIZOME_WRAP(_ZnamRKSt9nothrow_t, Form::Array, (std::size_t size, Nothrow tag), (size, tag))
RHIZOME_WRAP(_ZnwmSt11align_val_t, Form::Object, (std::size_t size, Alignment alignment), (size, alignment), alignment)
RHIZOME_WRAP(_ZnamSt11align_val_t, Form::Array, (std::size_t size, Alignment alignment), (size, alignment), alignment)
RHIZOME_WRAP(_ZnwmSt11align_val_tRKSt9nothrow_t, Form::Object, (std::size_t size, Alignment alignment, Nothrow tag),
             (size, alignment, tag), alignment)
RHIZOME_WRAP(_ZnamSt11align_val_tRKSt9nothrow_t, Form::Array, (std::size_t size, Alignment alignment, Nothrow tag),
             (size, alignment, tag), alignment)
