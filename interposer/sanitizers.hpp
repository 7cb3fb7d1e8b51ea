// Notes blocks through a sanitizer's hooks, which leaves its allocator, its checks and its stack traces as they are.
#pragma once

namespace rhizome::interposer {

/// Returns false unless the process has AddressSanitizer or ThreadSanitizer. The others' hooks miss some frees.
bool hookSanitizer() noexcept;

}  // namespace rhizome::interposer
