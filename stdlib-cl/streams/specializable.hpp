// The build includes this first in the files that specialize members of libstdc++'s classes for `char`, which
// `extern template` would forbid.
#pragma once

#include <bits/c++config.h>

#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0
