// Tables as bytes. The encoding belongs to one build of Rhizome; it is not a storage format.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>
#include <string>
#include <string_view>

namespace rhizome::format {

template <class Table>
std::string encode(const Table& table) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(table);
  return std::move(bytes).str();
}

template <class Table>
Table decode(std::string_view encoded) {
  std::istringstream bytes{std::string(encoded)};
  Table table;
  cereal::BinaryInputArchive{bytes}(table);
  return table;
}

}  // namespace rhizome::format
