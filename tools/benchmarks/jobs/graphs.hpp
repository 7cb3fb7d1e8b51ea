// The graphs of the round trips. They have only smart pointers, since cereal takes no raw ones.
#pragma once

#include <map>
#include <memory>
#include <rhizome/rhizome.hpp>
#include <string>
#include <vector>

namespace rhizome::benchmark {

/// Each node has two edges, to any earlier nodes.
struct Network {
  struct Node {
    int id = 0;
    float weight = 0;
    std::shared_ptr<Node> first, second;

    void serialize(auto& archive) { archive(id, weight, first, second); }
  };
  std::vector<std::shared_ptr<Node>> nodes;

  static Network random(std::size_t count);
  /// In values and in sharing.
  bool operator==(const Network& other) const;
  void serialize(auto& archive) { archive(nodes); }
};

/// Of 4 to 59 letters, so about a fifth are short enough to need no block.
struct Strings {
  std::vector<std::string> strings;

  static Strings random(std::size_t count);
  bool operator==(const Strings&) const = default;
  void serialize(auto& archive) { archive(strings); }
};

/// Its entries are inserted in random order.
struct Dictionary {
  std::map<std::string, int> entries;

  static Dictionary random(std::size_t count);
  bool operator==(const Dictionary&) const = default;
  void serialize(auto& archive) { archive(entries); }
};

/// The suffix automaton of a random text in four letters.
struct Automaton {
  struct State {
    int length = 0;
    int link = -1;
    std::map<char, int> next;

    bool operator==(const State&) const = default;
    void serialize(auto& archive) { archive(length, link, next); }
  };
  std::vector<State> states;

  static Automaton random(std::size_t count);
  bool operator==(const Automaton&) const = default;
  void serialize(auto& archive) { archive(states); }
};

/// What the harness, which is not translated, asks of Rhizome for one of those.
template <class T>
struct Imaging {
  static Graph<T> roundTrip(const T& graph);
  static bool compareEqual(const T& first, const T& second);
};

}  // namespace rhizome::benchmark
