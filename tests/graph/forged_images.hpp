// Tries bytes as an image, after making their checksum right, so that the reader's other checks are reached.
#pragma once

#include "runtime/image/read/value_parser.hpp"
#include "tests/graph/field_uses.hpp"

extern "C" void __lsan_disable();  // NOLINT
extern "C" void __lsan_enable();   // NOLINT

namespace kinds {

/// If the reader accepts them, the graph is compared, written again, used and destroyed. Returns whether it did.
template <class T>
bool tryForgery(std::vector<std::byte> bytes) {
  namespace image = rhizome::runtime::image;
  image::seal(bytes);
  bool mayPointToEnds = false;
  bool mayLeak = false;
  try {
    const image::ValueTree tree(bytes);
    mayPointToEnds = tree.file().irregularCount != 0;
    mayLeak = !tree.file().parts.empty() && tree.file().parts.back().stage != 0;
  } catch (const image::FormatError&) {  // NOLINT(bugprone-empty-catch): the reader must cope with it too.
  }
  // A `Graph` leaves alone what lies in the bytes of a container.
  if (mayLeak) __lsan_disable();
  const std::shared_ptr<void> checksLeaks(nullptr, [=](void*) { mayLeak ? __lsan_enable() : void(); });
  try {
    const rhizome::Graph<T> graph = rhizome::deserialize<T>(rhizome::Image(std::move(bytes)));
    if (mayPointToEnds && !std::is_same_v<T, Positions>) return true;
    try {
      rhizome::compare(*graph, *rhizome::deserialize<T>(rhizome::serialize(*graph)));
    } catch (const rhizome::GraphError&) {  // NOLINT(bugprone-empty-catch): a sound graph may be one that is refused.
    }
    use(*graph);
    return true;
  } catch (const rhizome::GraphError&) {
    return false;
  }
}

}  // namespace kinds
