// The standard exception classes, whose members libstdc++ keeps out of its headers, and the functions through which
// its headers throw them.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <stdexcept>
#include <typeinfo>

#include "stdlib-cl/device.hpp"

namespace std {

// The message of a logic_error or a runtime_error. On a device each has a copy of its own.
__cow_string::__cow_string(const char* text, size_t length) {
  auto* copy = static_cast<char*>(malloc(length + 1));
  __builtin_memcpy(copy, text, length);
  copy[length] = '\0';
  _M_p = copy;
}
__cow_string::__cow_string(const __cow_string& other) noexcept : __cow_string(other._M_p, strlen(other._M_p)) {}
__cow_string::~__cow_string() { free(const_cast<char*>(_M_p)); }
__cow_string& __cow_string::operator=(const __cow_string& other) noexcept {
  __cow_string copy(other);
  swap(_M_p, copy._M_p);
  return *this;
}

#define RHIZOME_FIXED_MESSAGE(Class, message) \
  Class::~Class() noexcept = default;         \
  const char* Class::what() const noexcept { return message; }

RHIZOME_FIXED_MESSAGE(exception, "std::exception")
RHIZOME_FIXED_MESSAGE(bad_exception, "std::bad_exception")
RHIZOME_FIXED_MESSAGE(bad_alloc, "std::bad_alloc")
RHIZOME_FIXED_MESSAGE(bad_array_new_length, "std::bad_array_new_length")
RHIZOME_FIXED_MESSAGE(bad_cast, "std::bad_cast")
RHIZOME_FIXED_MESSAGE(bad_typeid, "std::bad_typeid")
RHIZOME_FIXED_MESSAGE(bad_function_call, "bad_function_call")
RHIZOME_FIXED_MESSAGE(bad_weak_ptr, "bad_weak_ptr")

// NOLINTBEGIN(bugprone-macro-parentheses, performance-move-constructor-init): a type, whose message cannot be moved.
#define RHIZOME_OWN_MESSAGE(Class)                                                 \
  Class::Class(const char* text) : _M_msg(text, strlen(text)) {}                   \
  Class::Class(const string& text) : _M_msg(text.data(), text.size()) {}           \
  Class::Class(const Class& other) noexcept = default;                             \
  Class::Class(Class&& other) noexcept : exception(other), _M_msg(other._M_msg) {} \
  Class& Class::operator=(const Class& other) noexcept = default;                  \
  Class& Class::operator=(Class&& other) noexcept { return *this = other; }        \
  Class::~Class() noexcept = default;                                              \
  const char* Class::what() const noexcept { return _M_msg._M_p; }

RHIZOME_OWN_MESSAGE(logic_error)
RHIZOME_OWN_MESSAGE(runtime_error)
// NOLINTEND(bugprone-macro-parentheses, performance-move-constructor-init)

#define RHIZOME_DERIVED(Class, Base)               \
  Class::Class(const char* text) : Base(text) {}   \
  Class::Class(const string& text) : Base(text) {} \
  Class::~Class() noexcept = default;              \
  void __throw_##Class(const char* text) { throw Class(text); }

RHIZOME_DERIVED(domain_error, logic_error)
RHIZOME_DERIVED(invalid_argument, logic_error)
RHIZOME_DERIVED(length_error, logic_error)
RHIZOME_DERIVED(out_of_range, logic_error)
RHIZOME_DERIVED(range_error, runtime_error)
RHIZOME_DERIVED(overflow_error, runtime_error)
RHIZOME_DERIVED(underflow_error, runtime_error)

void __throw_logic_error(const char* text) { throw logic_error(text); }
void __throw_runtime_error(const char* text) { throw runtime_error(text); }
void __throw_bad_alloc() { throw bad_alloc(); }
void __throw_bad_array_new_length() { throw bad_array_new_length(); }
void __throw_bad_exception() { throw bad_exception(); }
void __throw_bad_cast() { throw bad_cast(); }
void __throw_bad_typeid() { throw bad_typeid(); }
void __throw_bad_function_call() { throw bad_function_call(); }

/// The pattern holds only "%s" and "%zu", for which the whole of `printf` would be too much to carry.
[[gnu::noinline]] void __throw_out_of_range_fmt(const char* pattern, ...) {
  constexpr size_t longestNumber = 20;
  char message[256];
  size_t length = 0;
  va_list values;
  va_start(values, pattern);
  for (; *pattern && length + longestNumber < sizeof message; ++pattern) {
    if (*pattern != '%') {
      message[length++] = *pattern;
    } else if (*++pattern == 's') {
      for (const char* text = va_arg(values, const char*); *text && length + 1 < sizeof message;)
        message[length++] = *text++;
    } else {
      const size_t number = va_arg(values, size_t);
      for (size_t rest = number; rest >= 10; rest /= 10) ++length;
      for (size_t rest = number, place = length++; rest > 0 || place + 1 == length; rest /= 10)
        message[place--] = static_cast<char>('0' + rest % 10);
      ++pattern;
    }
  }
  va_end(values);
  message[length] = '\0';
  throw out_of_range(message);
}

}  // namespace std

extern "C" {
[[noreturn]] void __cxa_bad_cast() { std::__throw_bad_cast(); }
[[noreturn]] void __cxa_bad_typeid() { std::__throw_bad_typeid(); }
[[noreturn]] void __cxa_throw_bad_array_new_length() { std::__throw_bad_array_new_length(); }
}
