// A codec for each type of a module, with what an image needs to find those by name or by vtable.
#pragma once

#include <deque>
#include <unordered_map>

#include "runtime/image/codec.hpp"
#include "runtime/image/file_format.hpp"
#include "runtime/image/named_values.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime::image {

/// A class of control block. An image does not say which of those that only own their objects was used.
struct ControlBlockClass {
  enum class Layout : std::uint8_t {
    Inside,    ///< `make_shared`
    Pointing,  ///< `shared_ptr(new T)`
    PointingToArray,
    AfterArray,  ///< `make_shared<T[]>`
    Custom,      ///< It has a deleter or an allocator, and is stored as a record.
  };

  Layout layout = Layout::Custom;
  const Codec* block = nullptr;
  const Codec* object = nullptr;
  std::uint64_t objectAt = 0;  ///< Of the object, or of the pointer to it.
  std::uint64_t countAt = 0;   ///< Of the number of elements before it.
};

class HostTypes {
 public:
  /// Made on first use. It lives as long as the module.
  static const HostTypes& of(const std::shared_ptr<const Module>& module);
  explicit HostTypes(const Module& module);

  [[nodiscard]] const Plans& plans() const { return plans_; }
  [[nodiscard]] const Module& module() const { return plans_.module(); }
  [[nodiscard]] const NamedValues& names() const { return names_; }

  /// A `format::TypeId` is also the index of its codec.
  [[nodiscard]] const Codec& operator[](TypeIndex index) const { return codecs_[index]; }
  [[nodiscard]] const Codec& byte() const { return *byte_; }
  [[nodiscard]] std::vector<const Codec*> named(const std::string& name) const;
  /// The sequence for nodes of this class that are outside any container of the graph. Takes a node's links, too.
  [[nodiscard]] const Codec* loneNodes(format::TypeId node) const;

  /// The complete object that has a base at `address`. Its type is null if no table describes it.
  [[nodiscard]] Elements completeObject(const Codec& base, Address address) const;

  /// Null if no table describes it.
  [[nodiscard]] const ControlBlockClass* controlBlockWithVtable(Address vtable) const;
  /// One that can own an object, or an array, of this type. Null if the program has none.
  [[nodiscard]] const ControlBlockClass* controlBlockFor(const Codec& object, bool isArray) const;
  /// One that can stand for any whose object has expired, or, if it `mustPoint`, for any that owns a null pointer.
  [[nodiscard]] const ControlBlockClass* anyControlBlock(bool mustPoint) const;

 private:
  friend class CodecBuilder;

  Codec& add(StoredType stored);
  void listControlBlocks();

  const Plans& plans_;
  NamedValues names_;
  std::deque<Codec> codecs_;
  std::deque<StoredType> stored_;
  const Codec* byte_ = nullptr;
  std::unordered_multimap<std::string_view, const Codec*> byName_;
  std::unordered_map<format::TypeId, const Codec*> loneNodes_;
  std::unordered_map<Address, ControlBlockClass> controlBlocks_;  ///< By vtable pointer.
  std::vector<std::array<const ControlBlockClass*, 2>> owners_;   ///< By type: for one object, and for an array.
  std::vector<const ControlBlockClass*> plainControlBlocks_;  ///< Those that a reader may choose, the smallest first.
};

}  // namespace rhizome::runtime::image
