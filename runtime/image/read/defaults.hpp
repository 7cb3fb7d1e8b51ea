// What a member gets when an image has no value for it: its default initializer if that is a constant, and otherwise
// what value-initialization gives. `Decoder` carries that out.
#pragma once

#include "runtime/image/host_types.hpp"

namespace rhizome::runtime::image {

/// Empty if `member` can be given a value.
std::string whyNoDefault(const HostTypes& types, const CodecMember& member);

}  // namespace rhizome::runtime::image
