// <cstring> and <cwchar>: comparing, searching and copying bytes and strings.
// The translator expands memcpy, memmove and memset where they are called.
#include <cstddef>

namespace rhizome::device {
namespace {

constexpr std::size_t unbounded = ~std::size_t{0};

int difference(char left, char right) { return static_cast<unsigned char>(left) - static_cast<unsigned char>(right); }
int difference(wchar_t left, wchar_t right) { return (left > right) - (left < right); }

template <class Char>
int compareArrays(const Char* left, const Char* right, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i)
    if (left[i] != right[i]) return difference(left[i], right[i]);
  return 0;
}

template <class Char>
int compareStrings(const Char* left, const Char* right, std::size_t limit) {
  for (std::size_t i = 0; i < limit; ++i)
    if (left[i] != right[i] || left[i] == 0) return difference(left[i], right[i]);
  return 0;
}

template <class Char>
std::size_t lengthOf(const Char* text, std::size_t limit = unbounded) {
  std::size_t length = 0;
  while (length < limit && text[length] != 0) ++length;
  return length;
}

template <class Char>
const Char* findFirst(const Char* array, Char wanted, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i)
    if (array[i] == wanted) return array + i;
  return nullptr;
}

template <class Char>
const Char* findLast(const Char* array, Char wanted, std::size_t count) {
  while (count-- > 0)
    if (array[count] == wanted) return array + count;
  return nullptr;
}

template <class Char>
const Char* findInString(const Char* text, Char wanted) {
  for (; *text != wanted; ++text)
    if (*text == 0) return nullptr;
  return text;
}

template <class Char>
const Char* findString(const Char* text, const Char* wanted) {
  const std::size_t length = lengthOf(wanted);
  for (; compareStrings(text, wanted, length) != 0; ++text)
    if (*text == 0) return nullptr;
  return text;
}

/// How many characters at the start of `text` are in `set`, or are not.
template <class Char>
std::size_t spanOf(const Char* text, const Char* set, bool inSet) {
  std::size_t length = 0;
  while (text[length] != 0 && (findInString(set, text[length]) != nullptr) == inSet) ++length;
  return length;
}

/// Returns the end of the copy, where it has put the terminator.
template <class Char>
Char* copyString(Char* to, const Char* from, std::size_t limit = unbounded) {
  for (; limit > 0 && *from != 0; --limit) *to++ = *from++;
  *to = 0;
  return to;
}

template <class Char>
Char* copyPadded(Char* to, const Char* from, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) to[i] = *from != 0 ? *from++ : Char{};
  return to;
}

template <class Char>
Char* appendString(Char* to, const Char* from, std::size_t limit = unbounded) {
  copyString(to + lengthOf(to), from, limit);
  return to;
}

template <class Char>
const Char* findAny(const Char* text, const Char* set) {
  text += spanOf(text, set, false);
  return *text != 0 ? text : nullptr;
}

template <class Char>
Char* takeToken(Char* text, const Char* separators, Char*& rest) {
  Char* token = text ? text : rest;
  if (!token) return nullptr;
  token += spanOf(token, separators, true);
  rest = token + spanOf(token, separators, false);
  if (*token == 0) return nullptr;
  if (*rest != 0) *rest++ = 0;
  return token;
}

template <class Char>
std::size_t copyForCollation(Char* to, const Char* from, std::size_t capacity) {
  if (capacity > 0) copyString(to, from, capacity - 1);
  return lengthOf(from);
}

}  // namespace

extern "C" {

void* malloc(std::size_t size) noexcept;

int memcmp(const void* left, const void* right, std::size_t count) noexcept {
  return compareArrays(static_cast<const char*>(left), static_cast<const char*>(right), count);
}
int bcmp(const void* left, const void* right, std::size_t count) noexcept { return memcmp(left, right, count); }
const void* memchr(const void* bytes, int wanted, std::size_t count) noexcept {
  return findFirst(static_cast<const char*>(bytes), static_cast<char>(wanted), count);
}
const void* memrchr(const void* bytes, int wanted, std::size_t count) noexcept {
  return findLast(static_cast<const char*>(bytes), static_cast<char>(wanted), count);
}
const void* memmem(const void* bytes, std::size_t count, const void* wanted, std::size_t length) noexcept {
  for (const char* at = static_cast<const char*>(bytes); count >= length; ++at, --count)
    if (memcmp(at, wanted, length) == 0) return at;
  return nullptr;
}
void* memccpy(void* to, const void* from, int last, std::size_t count) noexcept {
  const auto* const found = static_cast<const char*>(memchr(from, last, count));
  if (found) count = found + 1 - static_cast<const char*>(from);
  __builtin_memcpy(to, from, count);
  return found ? static_cast<char*>(to) + count : nullptr;
}

void bzero(void* bytes, std::size_t count) noexcept { __builtin_memset(bytes, 0, count); }
void bcopy(const void* from, void* to, std::size_t count) noexcept { __builtin_memmove(to, from, count); }

std::size_t strlen(const char* text) noexcept { return lengthOf(text); }
std::size_t strnlen(const char* text, std::size_t limit) noexcept { return lengthOf(text, limit); }
int strcmp(const char* left, const char* right) noexcept { return compareStrings(left, right, unbounded); }
int strncmp(const char* left, const char* right, std::size_t limit) noexcept {
  return compareStrings(left, right, limit);
}
int strcoll(const char* left, const char* right) noexcept { return strcmp(left, right); }
const char* strchr(const char* text, int wanted) noexcept { return findInString(text, static_cast<char>(wanted)); }
const char* strrchr(const char* text, int wanted) noexcept {
  return findLast(text, static_cast<char>(wanted), lengthOf(text) + 1);
}
const char* strstr(const char* text, const char* wanted) noexcept { return findString(text, wanted); }
std::size_t strspn(const char* text, const char* set) noexcept { return spanOf(text, set, true); }
std::size_t strcspn(const char* text, const char* set) noexcept { return spanOf(text, set, false); }
const char* strpbrk(const char* text, const char* set) noexcept { return findAny(text, set); }
char* stpcpy(char* to, const char* from) noexcept { return copyString(to, from); }
char* strcpy(char* to, const char* from) noexcept {
  copyString(to, from);
  return to;
}
char* strncpy(char* to, const char* from, std::size_t count) noexcept { return copyPadded(to, from, count); }
char* strcat(char* to, const char* from) noexcept { return appendString(to, from); }
char* strncat(char* to, const char* from, std::size_t limit) noexcept { return appendString(to, from, limit); }
std::size_t strxfrm(char* to, const char* from, std::size_t capacity) noexcept {
  return copyForCollation(to, from, capacity);
}

char* strndup(const char* text, std::size_t limit) noexcept {
  const std::size_t length = lengthOf(text, limit);
  auto* copy = static_cast<char*>(malloc(length + 1));
  copyString(copy, text, length);
  return copy;
}
char* strdup(const char* text) noexcept { return strndup(text, unbounded); }

char* strtok_r(char* text, const char* separators, char** rest) noexcept { return takeToken(text, separators, *rest); }
char* strsep(char** rest, const char* separators) noexcept {
  char* const token = *rest;
  if (!token) return nullptr;
  char* const end = token + strcspn(token, separators);
  *rest = *end != 0 ? end + 1 : nullptr;
  *end = 0;
  return token;
}
char* strtok(char* text, const char* separators) noexcept {
  thread_local char* rest = nullptr;
  char* position = rest;
  char* token = strtok_r(text, separators, &position);
  rest = position;
  return token;
}

int wmemcmp(const wchar_t* left, const wchar_t* right, std::size_t count) noexcept {
  return compareArrays(left, right, count);
}
const wchar_t* wmemchr(const wchar_t* array, wchar_t wanted, std::size_t count) noexcept {
  return findFirst(array, wanted, count);
}
wchar_t* wmemmove(wchar_t* to, const wchar_t* from, std::size_t count) noexcept {
  __builtin_memmove(to, from, count * sizeof(wchar_t));
  return to;
}
wchar_t* wmemcpy(wchar_t* to, const wchar_t* from, std::size_t count) noexcept { return wmemmove(to, from, count); }
wchar_t* wmemset(wchar_t* array, wchar_t value, std::size_t count) noexcept {
  for (std::size_t i = 0; i < count; ++i) array[i] = value;
  return array;
}
std::size_t wcslen(const wchar_t* text) noexcept { return lengthOf(text); }
int wcscmp(const wchar_t* left, const wchar_t* right) noexcept { return compareStrings(left, right, unbounded); }
int wcsncmp(const wchar_t* left, const wchar_t* right, std::size_t limit) noexcept {
  return compareStrings(left, right, limit);
}
const wchar_t* wcschr(const wchar_t* text, wchar_t wanted) noexcept { return findInString(text, wanted); }
const wchar_t* wcsrchr(const wchar_t* text, wchar_t wanted) noexcept {
  return findLast(text, wanted, lengthOf(text) + 1);
}
const wchar_t* wcsstr(const wchar_t* text, const wchar_t* wanted) noexcept { return findString(text, wanted); }
wchar_t* wcscpy(wchar_t* to, const wchar_t* from) noexcept {
  copyString(to, from);
  return to;
}
wchar_t* wcsncpy(wchar_t* to, const wchar_t* from, std::size_t count) noexcept { return copyPadded(to, from, count); }
wchar_t* wcscat(wchar_t* to, const wchar_t* from) noexcept { return appendString(to, from); }
wchar_t* wcsncat(wchar_t* to, const wchar_t* from, std::size_t limit) noexcept { return appendString(to, from, limit); }
int wcscoll(const wchar_t* left, const wchar_t* right) noexcept { return wcscmp(left, right); }
std::size_t wcsxfrm(wchar_t* to, const wchar_t* from, std::size_t capacity) noexcept {
  return copyForCollation(to, from, capacity);
}
std::size_t wcsspn(const wchar_t* text, const wchar_t* set) noexcept { return spanOf(text, set, true); }
std::size_t wcscspn(const wchar_t* text, const wchar_t* set) noexcept { return spanOf(text, set, false); }
const wchar_t* wcspbrk(const wchar_t* text, const wchar_t* set) noexcept { return findAny(text, set); }
wchar_t* wcstok(wchar_t* text, const wchar_t* separators, wchar_t** rest) noexcept {
  return takeToken(text, separators, *rest);
}

}  // extern "C"

}  // namespace rhizome::device
