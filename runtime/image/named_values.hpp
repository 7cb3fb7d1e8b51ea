// Gives names to the values that mean something only in one build: pointers to functions, members, streams, error
// categories and memory resources.
#pragma once

#include <unordered_map>

#include "runtime/image/codec.hpp"
#include "runtime/types/module.hpp"

namespace rhizome::runtime::image {

class NamedValues {
 public:
  explicit NamedValues(const Module& module);

  /// Of the value at `at`: empty for null, and `nameOfPlace` if it leads to an object of the graph. Throws `CopyError`.
  [[nodiscard]] std::string nameOf(const Codec& codec, Address at) const;
  /// The reverse, for any but `nameOfPlace`. Throws `FormatError`.
  void assign(const Codec& codec, Address at, std::string_view name, CopyResource& resource) const;

 private:
  /// Names for addresses. Where several have one name, each is also known by that name, " #" and its symbol.
  class Directory {
   public:
    void add(const std::string& name, const std::string& symbol, Address address);
    /// Those that no other address has.
    [[nodiscard]] std::vector<std::string> namesOf(Address address) const;
    /// 0 if there is none, or more than one.
    [[nodiscard]] Address find(std::string_view name) const;

   private:
    std::unordered_multimap<Address, std::pair<std::string, std::string>> names_;
    std::map<std::string, Address, std::less<>> addresses_;
  };

  [[nodiscard]] std::string nameOfFunction(const Codec& codec, Address function) const;
  [[nodiscard]] std::string nameOfMethod(const Codec& codec, Address at) const;
  [[nodiscard]] bool assignMethod(const Codec& codec, Address at, std::string_view name) const;
  /// 0 if the program has no such thing.
  [[nodiscard]] Address addressNamed(const Codec& codec, std::string_view name) const;

  Directory functions_;
  Directory categories_;
};

}  // namespace rhizome::runtime::image
