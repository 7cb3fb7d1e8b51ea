// The life of an exception object, from `throw` to the end of its last handler. The translator does the unwinding.
#include <exception>

#include "stdlib-cl/allocator.hpp"
#include "stdlib-cl/type_info.hpp"

namespace rhizome::device {

using Destructor = void (*)(void*);

[[noreturn]] void unwind(void* exception) asm("rhizome.unwind");
bool catches(const TypeInfo* wanted, void* exception) noexcept asm("support.catches");
/// The translator recognises this function, and makes only destructors of exceptions targets of its indirect call.
void destroy(Destructor destructor, void* exception) noexcept asm("rhizome.destroyException");

namespace {

/// An active handler. One exception may be in several, when a handler rethrows it and catches it again.
struct Handler {
  void* exception;
  Handler* outer;
};

thread_local Handler* innermostHandler;
thread_local int uncaughtCount;

format::ThrownHeader& thrownHeader(void* exception) { return static_cast<format::ThrownHeader*>(exception)[-1]; }

/// A handler of pointers receives the pointer, and any other the address of the object.
bool pointerMatches(const PointerTypeInfo& thrown, const PointerTypeInfo& wanted, std::byte*& pointer) {
  if (thrown.qualifiers & ~wanted.qualifiers) return false;
  const bool wantsVoid = wanted.pointee->name[0] == 'v' && wanted.pointee->name[1] == '\0';
  return wantsVoid || convertToBase(thrown.pointee, wanted.pointee, pointer);
}

void discard(void* exception) { release(&thrownHeader(exception), BlockForm::Malloc); }

void describe(void* exception, const void* type, Destructor destructor) {
  thrownHeader(exception) = {reinterpret_cast<std::uint64_t>(type), reinterpret_cast<std::uint64_t>(destructor), 0, 0,
                             callPosition()};
}

[[gnu::noinline]] void disown(void* exception) noexcept {
  format::ThrownHeader& header = thrownHeader(exception);
  if (--header.owners > 0) return;
  if (header.destructor) destroy(reinterpret_cast<Destructor>(header.destructor), exception);
  discard(exception);
}

[[noreturn]] void launch(void* exception) {
  ++thrownHeader(exception).owners;
  ++uncaughtCount;
  unwind(exception);
}

}  // namespace

bool catches(const TypeInfo* wanted, void* exception) noexcept {
  const auto* thrown = reinterpret_cast<const TypeInfo*>(thrownHeader(exception).typeInfo);
  auto* bound = static_cast<std::byte*>(exception);
  if (isPointer(thrown) && isPointer(wanted)) {
    bound = *static_cast<std::byte**>(exception);
    if (!pointerMatches(*static_cast<const PointerTypeInfo*>(thrown), *static_cast<const PointerTypeInfo*>(wanted),
                        bound))
      return false;
  } else if (isPointer(wanted) && thrown->name[0] == 'D' && thrown->name[1] == 'n') {  // `throw nullptr`
    bound = nullptr;
  } else if (!convertToBase(thrown, wanted, bound)) {
    return false;
  }
  thrownHeader(exception).caughtAs = reinterpret_cast<std::uint64_t>(bound);
  return true;
}

void destroy(Destructor destructor, void* exception) noexcept { destructor(exception); }

}  // namespace rhizome::device

using namespace rhizome::device;

namespace __cxxabiv1 {
extern "C" {

void* __cxa_allocate_exception(std::size_t size) noexcept {
  using rhizome::format::ThrownHeader;
  return static_cast<ThrownHeader*>(allocate(sizeof(ThrownHeader) + size, BlockForm::Malloc)) + 1;
}

void __cxa_free_exception(void* exception) noexcept { discard(exception); }

/// For `std::make_exception_ptr`, which ignores the result.
__cxa_refcounted_exception* __cxa_init_primary_exception(void* exception, std::type_info* type,
                                                         Destructor destructor) noexcept {
  describe(exception, type, destructor);
  return nullptr;
}

[[noreturn]] void __cxa_throw(void* exception, void* type, Destructor destructor) {
  describe(exception, type, destructor);
  launch(exception);
}

[[noreturn]] void __cxa_rethrow() {
  if (!innermostHandler) rhizomeFault("'throw;' has no exception to rethrow");
  launch(innermostHandler->exception);
}

void* __cxa_get_exception_ptr(void* exception) noexcept {
  return reinterpret_cast<void*>(thrownHeader(exception).caughtAs);
}

/// The handler takes over the reference that the throw held.
void* __cxa_begin_catch(void* exception) noexcept {
  --uncaughtCount;
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): a full arena is a fault, never an exception.
  innermostHandler = new Handler{exception, innermostHandler};
  return __cxa_get_exception_ptr(exception);
}

void __cxa_end_catch() noexcept {
  const Handler finished = *innermostHandler;
  delete innermostHandler;
  innermostHandler = finished.outer;
  disown(finished.exception);
}

/// LLVM wants one for every function with a landing pad. Nothing calls it.
int __gxx_personality_v0() { return 0; }

}  // extern "C"
}  // namespace __cxxabiv1

namespace std {

int uncaught_exceptions() noexcept { return uncaughtCount; }
bool uncaught_exception() noexcept { return uncaughtCount > 0; }

exception_ptr::exception_ptr(void* exception) noexcept : _M_exception_object(exception) {
  if (exception) _M_addref();
}
void exception_ptr::_M_addref() noexcept { ++thrownHeader(_M_exception_object).owners; }
void exception_ptr::_M_release() noexcept { disown(_M_exception_object); }

exception_ptr current_exception() noexcept {
  return exception_ptr(innermostHandler ? innermostHandler->exception : nullptr);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the standard gives the signature.
void rethrow_exception(exception_ptr exception) {
  if (!exception) rhizomeFault("std::rethrow_exception was given no exception");
  launch(exception._M_exception_object);
}

nested_exception::~nested_exception() noexcept = default;

}  // namespace std
