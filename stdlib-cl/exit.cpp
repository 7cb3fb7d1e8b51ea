// The functions that end a process with a code. A work-item that calls one fails.
#include "stdlib-cl/device.hpp"

extern "C" {

/// The translator knows by this that a kernel may exit.
[[noreturn, gnu::always_inline]] void rhizomeExit(int code) noexcept {
  rhizomeFault("exit was called with code {0}", static_cast<std::uint64_t>(code));
}

// Inlined, since the translator ignores only a fault itself when it asks whether a whole group reaches a barrier.
[[noreturn, gnu::always_inline]] void exit(int code) noexcept { rhizomeExit(code); }
[[noreturn, gnu::always_inline]] void quick_exit(int code) noexcept { rhizomeExit(code); }
[[noreturn, gnu::always_inline]] void _Exit(int code) noexcept { rhizomeExit(code); }
[[noreturn, gnu::always_inline]] void _exit(int code) { rhizomeExit(code); }

}  // extern "C"
