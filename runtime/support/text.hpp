// Small helpers for reading what users type and writing messages for them.
#pragma once

#include <cstddef>
#include <string>

#include "rhizome/range.hpp"

namespace rhizome::runtime {

std::string lowerCase(std::string text);

/// "640 x 480", without trailing dimensions of size 1.
std::string extentText(const Extent& extent);

/// "512 B", "1.5 MiB".
std::string bytesText(std::size_t bytes);

/// What to say when `kernel` has barriers, and its range no groups.
std::string missingGroupText(std::string_view kernel);

}  // namespace rhizome::runtime
