// Uses every field of the classes in field_kinds.hpp as a program would, whatever its value. Each function returns a
// number that depends on what it has read, and ends the process if a container breaks its own promises.
#pragma once

#include <cstdlib>

#include "tests/graph/field_kinds.hpp"

namespace kinds {

using Sum = std::uint64_t;

inline void insist(bool condition) {
  if (!condition) std::abort();
}

inline Sum use(const std::string& text) {
  insist(text.c_str()[text.size()] == 0);
  return std::accumulate(text.begin(), text.end(), Sum{1},
                         [](Sum sum, char letter) { return 3 * sum + static_cast<unsigned char>(letter); });
}

template <class Range>
Sum useTexts(const Range& texts) {
  return std::accumulate(std::begin(texts), std::end(texts), Sum{0},
                         [](Sum sum, const std::string& text) { return sum + use(text); });
}

template <class Range>
Sum useNumbers(const Range& numbers) {
  return std::accumulate(std::begin(numbers), std::end(numbers), Sum{0},
                         [](Sum sum, auto one) { return 3 * sum + static_cast<Sum>(one); });
}

/// Finds each key, and then erases the elements one by one.
template <class Container>
Sum useAndEmpty(Container& container) {
  const Sum size = container.size();
  insist(std::cmp_equal(std::distance(container.begin(), container.end()), size));
  for (const auto& element : container) {
    if constexpr (requires { element.first; })
      insist(container.find(element.first) != container.end());
    else
      insist(container.find(element) != container.end());
  }
  while (!container.empty()) container.erase(std::next(container.begin(), container.size() / 2));
  return size;
}

inline Sum use(const PlainData& data) {
  return (data.yes ? 1 : 0) + static_cast<Sum>(data.low) + data.wide + useNumbers(data.grid[1]) + use(data.cache);
}

inline Sum use(const Wrappers& data) {
  Sum sum = useTexts(data.array) + (data.pair.second ? 1 : 0) + use(std::get<2>(data.tuple)) + data.bits.count();
  for (const auto* optional : {&data.present, &data.absent}) sum += use(optional->value_or(""));
  for (const auto& choice : data.choices)
    sum += std::visit([](const auto& held) { return sizeof held; }, choice) +
           (choice.index() == 2 ? use(std::get<2>(choice)) : 0);
  return sum;
}

inline Sum use(Sequences& data) {
  Sum sum = useNumbers(data.flags) + useTexts(data.strings) + useNumbers(data.wide) + data.numbers.size() +
            useTexts(data.list) + useNumbers(data.chain) + data.stack.size();
  for (const auto& row : data.jagged) sum += useNumbers(row);
  for (const auto& chunk : data.deque) sum += useNumbers(chunk);
  for (const auto& component : data.path) sum += use(component.native());
  data.flags.push_back(true);
  data.strings.emplace_back("more");
  data.deque.emplace_front();
  data.deque.resize(data.deque.size() + 3);
  data.list.reverse();
  data.heap.push(4);
  data.path /= "more";
  return sum + static_cast<Sum>(data.heap.top());
}

inline Sum use(Associations& data) {
  data.map[17] = "more";
  data.table[17] = 1;
  return useAndEmpty(data.map) + useAndEmpty(data.multimap) + useAndEmpty(data.set) + useAndEmpty(data.points) +
         useAndEmpty(data.table) + useAndEmpty(data.bag) + useAndEmpty(data.hashedPoints);
}

inline Sum use(const Named* named) {
  const auto* const tall = dynamic_cast<const Tall*>(named);
  return named ? static_cast<Sum>(named->sides()) + use(named->name) + (tall ? useNumbers(tall->heights) : 0) : 0;
}

inline Sum use(Owners& data) {
  Sum sum = use(data.box.get()) + use(data.made.get()) + use(data.again.get()) + use(data.adopted.get()) +
            use(data.watcher.lock().get()) + use(data.expired.lock().get());
  const Peer* peer = data.peer.get();
  for (int steps = 0; peer && steps < 9; ++steps, peer = peer->child ? peer->child.get() : peer->next.get())
    sum += static_cast<Sum>(peer->number + peer->weak_from_this().use_count());
  data.made.reset();
  data.adopted.reset();
  data.array.reset();
  data.sharedArray.reset();
  return sum;
}

inline Sum use(const Link* link) {
  Sum sum = 0;
  for (int steps = 0; link && steps < 9; ++steps, link = link->next) sum += static_cast<Sum>(link->value);
  return sum;
}

inline Sum use(Pointers& data) {
  Sum sum = static_cast<Sum>(data.reference) + use(data.wrapped.get()) + useNumbers(data.word) +
            use(&data.fixed.back()) + use(data.ring) + use(data.base) + useNumbers(data.bytes) +
            use(data.borrowed.get()) + use(data.sharedBorrowed.get());
  for (const Link* link : data.inside) sum += use(link);
  for (const Link* link : data.byAddress) sum += use(link);
  for (const float sample : data.samples) sum += sample > 0 ? 1 : 0;
  return sum + static_cast<Sum>(data.alias ? *data.alias : 0) + useAndEmpty(data.byAddress);
}

/// Nothing says which container an iterator belongs to, so only a step that any position allows is taken.
inline Sum use(Positions& data) {
  Sum sum = useNumbers(data.vector) + useNumbers(data.deque) + useNumbers(data.list);
  for (const auto position : {data.inList, data.listEnd, data.inOuterList})
    if (position != std::list<int>::iterator()) insist(std::prev(std::next(position)) == position);
  for (auto position = data.inTable; position != data.table.end(); ++position) sum += static_cast<Sum>(*position);
  return sum;
}

inline Sum use(const Names& data) {
  const Point point{3, 4};
  const Wide wide;
  return static_cast<Sum>(data.function ? data.function(1) : 0) +
         static_cast<Sum>(data.member ? point.*data.member : 0) +
         static_cast<Sum>(data.virtualMethod ? (wide.*data.virtualMethod)() : 0) +
         (data.method ? (PointHash().*data.method)(point) : 0) + (data.stream && data.stream->good() ? 1 : 0) +
         use(std::string(data.standard.category().name())) + use(std::string(data.own.category().name()));
}

inline Sum use(Holders& data) {
  Sum sum = 0;
  for (const auto* function : {&data.closure, &data.pointer, &data.empty})
    if (*function) sum += static_cast<Sum>(std::function(*function)(1));
  for (const std::any* held : {&data.small, &data.large, &data.none})
    if (const auto* const text = std::any_cast<std::string>(held)) sum += use(*text);
  data.large = std::any(data.small);
  return sum;
}

inline Sum use(Locks& data) {
  const std::scoped_lock all(data.plain, data.again, data.table);
  return std::unique_lock(data.again, std::try_to_lock).owns_lock() ? 1 : 0;
}

/// The arena's own numbers are the image's to choose, so nothing is taken from it.
inline Sum use(Allocators& data) {
  return useNumbers(data.vector) + useTexts(data.list) + useNumbers(data.text) + data.map.count(1) +
         static_cast<Sum>(data.shared ? *data.shared : 0);
}

inline Sum use(const DeepChain& data) {
  Sum sum = 0;
  for (const DeepChain::Node* node = data.head.get(); node; node = node->next.get())
    sum += static_cast<Sum>(node->depth);
  return sum;
}

}  // namespace kinds
