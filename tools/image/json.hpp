// An image's types and values as JSON. docs/images.md describes it.
#pragma once

#include <nlohmann/json.hpp>
#include <span>

namespace rhizome::tools {

using Json = nlohmann::ordered_json;

/// Throws `std::runtime_error` if the image is damaged.
Json describeImage(std::span<const std::byte> bytes);

}  // namespace rhizome::tools
