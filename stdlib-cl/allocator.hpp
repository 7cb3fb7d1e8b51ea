// The device's heap. "format/arena.hpp" describes its layout.
#pragma once

#include "format/arena.hpp"
#include "stdlib-cl/device.hpp"

namespace rhizome::device {

using BlockForm = format::BlockHeader::Form;

/// Never returns null: a full arena is a fault, after which the host tries again with a larger one.
[[gnu::malloc, gnu::returns_nonnull]] void* allocate(std::size_t size, BlockForm form) noexcept;
[[gnu::malloc, gnu::returns_nonnull]] void* allocateAligned(std::size_t size, std::size_t alignment,
                                                            BlockForm form) noexcept;
/// `alignment` is 0 unless the block is over-aligned.
void release(void* block, BlockForm form, std::size_t alignment = 0) noexcept;

inline format::BlockHeader& headerOf(void* block) { return static_cast<format::BlockHeader*>(block)[-1]; }

}  // namespace rhizome::device
