// Refuses the settings under which the standard library's objects are not laid out as the runtime knows them.
#pragma once

#include <cstddef>

#if __cplusplus < 202002L
#error "Rhizome needs C++20 or later: compile with -std=c++20"
#elif defined(_LIBCPP_VERSION)
#error "Rhizome needs libstdc++, not libc++: remove -stdlib=libc++"
#elif defined(_GLIBCXX_DEBUG)
#error "Rhizome cannot copy the containers of _GLIBCXX_DEBUG: use _GLIBCXX_ASSERTIONS, which keeps their layout"
#elif !_GLIBCXX_USE_CXX11_ABI
#error "Rhizome cannot copy the strings and lists of _GLIBCXX_USE_CXX11_ABI=0"
#endif
