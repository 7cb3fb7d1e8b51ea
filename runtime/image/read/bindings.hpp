// Matches an image's types with the program's, by name, and makes a codec for each pair. A pair in which nothing has
// changed is decoded as the program's own type would be; any other has the conversion in its codec.
#pragma once

#include "runtime/image/host_types.hpp"
#include "runtime/image/read/input.hpp"

namespace rhizome::runtime::image {

class Bindings {
 public:
  /// Throws `FormatError` if the root, or a type that it is declared to lead to, cannot be converted.
  Bindings(const HostTypes& host, const ImageInput& input, const Codec& root);

  [[nodiscard]] const Codec& root() const { return *root_; }
  /// For a type that a part names. If the program has no match, it is skipped, and its `error` says why.
  [[nodiscard]] const Codec& named(TypeIndex type) const { return *named_[type]; }
  /// Whether some objects may no longer be reachable, since the members that led to them are gone.
  [[nodiscard]] bool dropsMembers() const { return dropsMembers_; }

 private:
  /// `user` fails if the codec that it uses does.
  struct Use {
    Codec* user;
    const CodecMember* member;  ///< Null for an element.
  };

  /// Makes the pair, and leaves it for `finish`.
  Codec& bind(TypeIndex stored, const Codec& host);
  void finish();
  void bindNamed(TypeIndex type);
  [[nodiscard]] const Codec* findByName(const StoredType& stored, std::string& whyNot) const;

  void match(Codec& codec, const Codec& host);
  void matchMembers(Codec& codec, const Codec& host);
  void spreadChanges(std::span<Codec* const> fresh);
  void spreadErrors(std::span<Codec* const> fresh);

  const HostTypes& host_;
  const ImageInput& input_;
  std::deque<Codec> codecs_;
  std::map<std::pair<TypeIndex, TypeIndex>, Codec*> pairs_;
  std::vector<Codec*> unfinished_;
  std::unordered_map<const Codec*, std::vector<Use>> uses_;  ///< By the codecs that are being finished.
  std::vector<const Codec*> pointees_;  ///< By stored type: what the first pointer to it now points to.
  std::vector<const Codec*> named_;
  const Codec* root_ = nullptr;
  bool dropsMembers_ = false;
};

}  // namespace rhizome::runtime::image
