// Fills in the codecs of a module from its type tables. What the plans refuse is opaque here.
#pragma once

#include "runtime/image/host_types.hpp"
#include "runtime/types/members.hpp"

namespace rhizome::runtime::image {

class CodecBuilder {
 public:
  explicit CodecBuilder(HostTypes& host) : host_(host), types_(host.module().catalog().types) {}

  void buildAll();

 private:
  /// A codec that is being filled in, with its description.
  struct Draft {
    Codec& codec;
    StoredType& stored;
    Member self;

    void set(Kind kind, Variety variety = Variety::Plain) const;
    void setElement(const Codec& element) const;
    void addMember(std::string name, const Codec& type, std::uint64_t offset) const;
  };

  [[nodiscard]] Draft draftOf(Codec& codec) const;
  [[nodiscard]] const Codec& codecOf(format::TypeId id) const { return host_.codecs_[id]; }
  /// Another codec for the same type, which `buildAll` has not seen.
  Draft variantOf(format::TypeId id);
  const Codec& number(Kind kind, const char* name, std::uint64_t size);

  void build(const Draft& draft);
  void buildNumber(const Draft& draft);
  void buildPointer(const Draft& draft);
  void buildRecord(const Draft& draft, bool isComplete);
  void addFields(const Draft& draft, const format::Type& type, std::uint64_t offset, bool isComplete);
  void addVtable(const Draft& draft) const;
  void addBases(Codec& codec, const format::Type& type, std::uint64_t offset, bool isComplete) const;

  // In library_codecs.cpp. The first returns false for a class that is a record like any other.
  bool buildLibraryClass(const Draft& draft);
  void buildChoice(const Draft& draft);
  void buildHolder(const Draft& draft);
  void buildView(const Draft& draft, std::string_view data, std::string_view length);
  void buildUniquePointer(const Draft& draft);
  void buildControlBlock(const Draft& draft);
  void buildNodeIterator(const Draft& draft);
  void buildArrayContainer(const Draft& draft, Kind kind, Variety variety, std::string_view state,
                           std::size_t allocator);
  void buildList(const Draft& draft, Variety variety, std::string_view state);
  void buildAssociation(const Draft& draft, Variety variety, const Member& inner);
  void addAllocator(const Draft& draft, const Member& container, std::size_t argument) const;
  void addFunctor(const Draft& draft, const Member& container, std::size_t argument, const char* name) const;

  HostTypes& host_;
  std::span<const format::Type> types_;
  std::map<std::string_view, const Codec*> numbers_;
  std::map<format::TypeId, const Codec*> asBases_;
};

enum class Deleter : std::uint8_t { Object, Array, Custom };

/// What a template argument of a smart pointer or a control block does.
Deleter deleterOf(const Member& owner, std::size_t argument);

}  // namespace rhizome::runtime::image
