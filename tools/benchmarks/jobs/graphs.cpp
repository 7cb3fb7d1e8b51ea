#include "tools/benchmarks/jobs/graphs.hpp"

#include <algorithm>

#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {
namespace {

std::string randomLetters(Noise& noise, std::size_t length) {
  std::string letters(length, ' ');
  for (char& letter : letters) letter = static_cast<char>('a' + noise.below(26));
  return letters;
}

}  // namespace

Network Network::random(std::size_t count) {
  Network network;
  Noise noise;
  const auto earlier = [&] {
    return network.nodes.empty() ? nullptr : network.nodes[noise.below(network.nodes.size())];
  };
  for (std::size_t id = 0; id < count; ++id)
    network.nodes.push_back(std::make_shared<Node>(Node{static_cast<int>(id), noise.fraction(), earlier(), earlier()}));
  return network;
}

bool Network::operator==(const Network& other) const {
  using Edge = std::shared_ptr<Node>;
  const auto isTwin = [&](const Edge& one, const Edge& twin) {
    return twin == (one ? other.nodes.at(one->id) : nullptr);
  };
  return std::ranges::equal(nodes, other.nodes, [&](const Edge& one, const Edge& twin) {
    return one != twin && one->id == twin->id && one->weight == twin->weight && isTwin(one->first, twin->first) &&
           isTwin(one->second, twin->second);
  });
}

Strings Strings::random(std::size_t count) {
  Strings made;
  for (Noise noise; made.strings.size() < count;) made.strings.push_back(randomLetters(noise, 4 + noise.below(56)));
  return made;
}

Dictionary Dictionary::random(std::size_t count) {
  Dictionary made;
  for (Noise noise; made.entries.size() < count;) made.entries.emplace(randomLetters(noise, 10), made.entries.size());
  return made;
}

Automaton Automaton::random(std::size_t count) {
  std::vector<State> states(1);
  Noise noise;
  for (int last = 0; states.size() < count;) {
    const char letter = static_cast<char>('a' + noise.below(4));
    const int added = static_cast<int>(states.size());
    states.push_back({states[last].length + 1, 0, {}});
    int suffix = std::exchange(last, added);
    while (suffix >= 0 && states[suffix].next.emplace(letter, added).second) suffix = states[suffix].link;
    if (suffix < 0) continue;
    const int target = states[added].link = states[suffix].next[letter];
    if (states[target].length == states[suffix].length + 1) continue;
    const int clone = static_cast<int>(states.size());
    states.push_back({states[suffix].length + 1, states[target].link, states[target].next});
    for (; suffix >= 0 && states[suffix].next[letter] == target; suffix = states[suffix].link)
      states[suffix].next[letter] = clone;
    states[target].link = states[added].link = clone;
  }
  return {std::move(states)};
}

template <class T>
Graph<T> Imaging<T>::roundTrip(const T& graph) {
  return deserialize<T>(serialize(graph));
}

template <class T>
bool Imaging<T>::compareEqual(const T& first, const T& second) {
  return compare(first, second).ok();
}

template struct Imaging<Network>;
template struct Imaging<Strings>;
template struct Imaging<Dictionary>;
template struct Imaging<Automaton>;

}  // namespace rhizome::benchmark
