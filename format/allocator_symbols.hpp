// The linker names of the allocation functions that the interposer defines.
#pragma once

#include <array>

namespace rhizome::format {

inline constexpr std::array mallocSymbols{"malloc",        "free",     "calloc",         "realloc", "reallocarray",
                                          "aligned_alloc", "memalign", "posix_memalign", "valloc",  "pvalloc"};

/// Defined with those, although the allocator may lack them.
inline constexpr std::array sizedFreeSymbols{"free_sized", "free_aligned_sized", "sdallocx"};

inline constexpr std::array jemallocSymbols{"mallocx", "dallocx", "rallocx", "xallocx"};

inline constexpr std::array newSymbols{"_Znwm",
                                       "_Znam",
                                       "_ZnwmRKSt9nothrow_t",
                                       "_ZnamRKSt9nothrow_t",
                                       "_ZnwmSt11align_val_t",
                                       "_ZnamSt11align_val_t",
                                       "_ZnwmSt11align_val_tRKSt9nothrow_t",
                                       "_ZnamSt11align_val_tRKSt9nothrow_t"};

inline constexpr std::array deleteSymbols{"_ZdlPv",
                                          "_ZdaPv",
                                          "_ZdlPvm",
                                          "_ZdaPvm",
                                          "_ZdlPvRKSt9nothrow_t",
                                          "_ZdaPvRKSt9nothrow_t",
                                          "_ZdlPvSt11align_val_t",
                                          "_ZdaPvSt11align_val_t",
                                          "_ZdlPvmSt11align_val_t",
                                          "_ZdaPvmSt11align_val_t",
                                          "_ZdlPvSt11align_val_tRKSt9nothrow_t",
                                          "_ZdaPvSt11align_val_tRKSt9nothrow_t"};

}  // namespace rhizome::format
