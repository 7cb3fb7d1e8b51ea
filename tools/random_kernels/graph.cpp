// Operands overlap freely, yet no two items race: in an array that is written, item `i` uses only the elements whose
// index leaves the remainder `i` by the number of items, or else the array has one operand.
#include "graph.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "dice.hpp"

namespace random_kernels {
namespace {

/// Never zero, so that only a terminator is.
template <class T>
T elementFor(std::uint32_t number) {
  static const std::uint32_t* const targets[] = {new std::uint32_t(3), new std::uint32_t(5), new std::uint32_t(7)};
  if constexpr (std::is_same_v<T, Cell>)
    return {number % 1000 + 1, number % 7};
  else if constexpr (std::is_same_v<T, Link>)
    return {number % 1000 + 1, targets[number % std::size(targets)]};
  else
    return static_cast<T>(number % 113 + 1);
}

/// Copies from a pattern, since this file is not optimised and some arrays are long.
template <class T>
void fill(std::span<T> elements, std::size_t phase) {
  constexpr std::size_t period = 4099;
  static const std::vector<T> pattern = [] {
    std::vector<T> made;
    for (std::uint32_t n = 0; n < 2 * period; ++n) made.push_back(elementFor<T>(n * 2654435761U >> 8));
    return made;
  }();
  for (std::size_t done = 0; done < elements.size(); done += period)
    std::memcpy(&elements[done], &pattern[phase % period], std::min(period, elements.size() - done) * sizeof(T));
}

template <class T>
Part partOf(std::string name, std::span<T> elements) {
  return {std::move(name), sizeof(T), {reinterpret_cast<const char*>(elements.data()), elements.size_bytes()}};
}

bool ownsItsArray(const Operand& operand) { return operand.holder <= Holder::GlobalArray; }
bool keepsToItsRemainder(const Operand& operand) { return operand.access <= Access::ById; }

}  // namespace

template <class T>
class Graph<T>::Builder {
 public:
  Builder(const Recipe<T>& recipe, std::uint64_t seed) : recipe_(recipe), dice_(seed) {}

  void build(KernelBase<T>& kernel) {
    kernel_ = &kernel;
    itemCount = chooseItemCount();
    description_ = std::to_string(itemCount) + " items";
    kernel.results.resize(itemCount);
    kernel.kept.resize(itemCount * recipe_.operands.size());
    nodes_.push_back({&kernel.root, true});
    for (const std::span<T> global : recipe_.globals) fill(global, dice_.between(0, 1 << 20));
    for (const Operand& operand : recipe_.operands) add(operand);
    for (const NodeEntry& entry : nodes_)
      if (!entry.node->next && dice_.oneIn(2)) entry.node->next = anyNode().node;
    pointersAtFirst_ = pointersInNodes();
  }

  void observe(Observation& observation) const {
    observation = {.parts = {}, .description = description_, .itemCount = itemCount};
    std::vector<Part>& parts = observation.parts;
    parts.push_back(partOf("results", std::span(kernel_->results)));
    for (const Array& array : arrays_) parts.push_back(partOf(array.name, array.elements));
    for (const std::span<T> global : recipe_.globals) parts.push_back(partOf("a global array", global));
    std::vector<std::uintptr_t> offsets;
    for (T* kept : kernel_->kept) {
      const auto start = reinterpret_cast<std::uintptr_t>(windows[offsets.size() % windows.size()].data());
      offsets.push_back(kept ? reinterpret_cast<std::uintptr_t>(kept) - start + 1 : 0);
    }
    parts.push_back(partOf("kept", std::span(offsets)));
    parts.push_back({"the nodes' pointers", 1, pointersInNodes() == pointersAtFirst_ ? "1" : "0"});
  }

  std::size_t itemCount = 0;
  std::vector<std::span<T>> windows;

 private:
  struct NodeEntry {
    Node<T>* node;
    bool isOwned;  ///< By the kernel, directly or not.
  };

  struct Array {
    std::string name;
    std::span<T> elements;
    bool isConstant = false;
    bool isTerminated = false;  ///< A zero follows `elements`.
    std::vector<const Operand*> users = {};
  };

  static constexpr bool isText = std::is_same_v<T, char>;

  /// A launch skips the upload of an array only if its items overwrite 256 KiB, so a few launches are that large.
  std::size_t chooseItemCount() {
    const bool hasShortArray = std::ranges::any_of(recipe_.operands, [](const Operand& operand) {
      return operand.holder == Holder::Array || operand.holder == Holder::GlobalArray;
    });
    if (!hasShortArray && sizeof(T) > 1 && dice_.oneIn(40)) return 256 * 1024 / sizeof(T) + dice_.between(0, 2) - 1;
    return dice_.oneOf({1, 2, 3, 4, 7, 12});
  }

  std::size_t leastLength() const { return std::max<std::size_t>(itemCount, 4); }
  const NodeEntry& anyNode() { return nodes_[dice_.between(0, nodes_.size() - 1)]; }

  /// An object outside the graph, which lives as long as the graph does.
  template <class Object>
  Object& outside() {
    return *static_cast<Object*>(outside_.emplace_back(std::make_shared<Object>()).get());
  }

  Node<T>& follow(Node<T>& node, Edge edge) {
    switch (edge) {
      case Edge::Next: return *(node.next ? node.next : node.next = &outside<Node<T>>());
      case Edge::Child: return *(node.child ? node.child : node.child = std::make_unique<Node<T>>());
      case Edge::SharedChild:
        return *(node.sharedChild ? node.sharedChild : node.sharedChild = std::make_shared<Node<T>>());
      case Edge::Children:
        if (node.children.empty()) node.children = std::vector<Node<T>>(dice_.oneIn(3) ? dice_.rowCount() : 2);
        return node.children.back();
      case Edge::Listed:
        if (node.listed.empty()) node.listed.resize(dice_.between(1, 3));
        return node.listed.front();
      case Edge::None: break;
    }
    return node;
  }

  NodeEntry nodeAt(std::span<const Edge> path) {
    NodeEntry entry = nodes_.front();
    for (const Edge edge : path) {
      entry = {&follow(*entry.node, edge), entry.isOwned && edge != Edge::Next};
      if (std::ranges::count(nodes_, entry.node, &NodeEntry::node) == 0) nodes_.push_back(entry);
    }
    return entry;
  }

  void add(const Operand& operand) {
    const NodeEntry entry = nodeAt(operand.path);
    Indices& indices = kernel_->indices[windows.size()];
    const std::size_t index = chooseArray(operand, entry, indices.row);
    Array& array = arrays_[index];
    if (operand.access != Access::Address) array.users.push_back(&operand);
    const std::span<T> window = chooseWindow(operand, array, indices);
    hold(operand.holder, *entry.node, window, array.elements, indices.row);
    description_ += "; operand " + std::to_string(windows.size()) + " at " +
                    std::to_string(window.data() - array.elements.data()) + "+" + std::to_string(window.size()) +
                    " of " + array.name;
    windows.push_back(window);
    arrayOfOperand_.push_back(index);
  }

  std::size_t chooseArray(const Operand& operand, const NodeEntry& entry, std::size_t& row) {
    if (operand.access == Access::Address) return arrayOfOperand_[operand.partner];
    if (operand.holder == Holder::GlobalArray) return adopt({"a global array", recipe_.globals[windows.size()]});
    if (ownsItsArray(operand)) return adopt(ownedArray(operand.holder, entry, chooseLength(), row).value());
    for (std::size_t index = 0; index < arrays_.size(); ++index)
      if (mayJoin(operand, arrays_[index]) && dice_.oneIn(2)) return index;
    for (;;) {
      std::optional<Array> array = anyArray();
      if (!array || array->elements.size() < leastLength() || (array->isConstant && operand.isWritten)) continue;
      const std::size_t index = adopt(*array);
      if (operand.access == Access::Terminated && !array->isTerminated) arrays_[index].elements.back() = T();
      return index;
    }
  }

  static bool mayJoin(const Operand& operand, const Array& array) {
    if ((array.isConstant && operand.isWritten) || (operand.access == Access::Terminated && !array.isTerminated))
      return false;
    return std::ranges::all_of(array.users, [&](const Operand* user) {
      return (!user->isWritten && !operand.isWritten) || (keepsToItsRemainder(*user) && keepsToItsRemainder(operand));
    });
  }

  std::size_t adopt(Array array) {
    if (!array.isConstant) fill(array.elements, dice_.between(0, 1 << 20));
    array.name += " (#" + std::to_string(arrays_.size()) + ", " + std::to_string(array.elements.size()) + " long)";
    arrays_.push_back(std::move(array));
    return arrays_.size() - 1;
  }

  std::size_t chooseLength() { return std::max(dice_.length(sizeof(T)), leastLength()); }

  std::optional<Array> unlessTaken(Array array) const {
    const auto isSame = [&](const Array& other) { return other.elements.data() == array.elements.data(); };
    return std::ranges::any_of(arrays_, isSame) ? std::nullopt : std::optional(array);
  }

  /// Nothing if the place that it tries is taken.
  std::optional<Array> anyArray() {
    const std::size_t length = chooseLength();
    const auto block = [&](const char* name, T* start, auto release) {
      outside_.emplace_back(start, release);
      return Array{name, {start, length}};
    };
    std::size_t row = 0;
    switch (dice_.between(0, 11)) {
      case 0: return block("a new[] block", new T[length], std::default_delete<T[]>());
      case 1: return block("a malloc block", static_cast<T*>(std::malloc(length * sizeof(T))), &std::free);
      case 2:
      case 3: return unlessTaken({"a global array", recipe_.globals[dice_.between(0, 2)]});
      case 4:
        return unlessTaken({.name = "a constant",
                            .elements = {const_cast<T*>(recipe_.constant.data()), recipe_.constant.size()},
                            .isConstant = true,
                            .isTerminated = isText});
      case 5: return ownedArray(Holder::Values, {&outside<Node<T>>(), false}, length, row);
      case 6: return ownedArray(Holder::Values, anyNode(), length, row);
      default: {
        const auto holder = static_cast<Holder>(dice_.between(0, static_cast<std::size_t>(Holder::Array)));
        const std::array path{static_cast<Edge>(dice_.between(0, static_cast<std::size_t>(Edge::Listed)))};
        return ownedArray(holder, dice_.oneIn(3) ? nodeAt(path) : anyNode(), length, row);
      }
    }
  }

  /// Nothing if the member has an array already.
  std::optional<Array> ownedArray(Holder holder, NodeEntry entry, std::size_t length, std::size_t& row) {
    Node<T>& node = *entry.node;
    const std::string where = entry.isOwned ? " that the kernel owns" : " that the kernel does not own";
    if (holder == Holder::Array) return unlessTaken({"a member array" + where, node.array});
    if (holder == Holder::Values && node.values.empty()) {
      // Spare capacity is zeroed: a kernel that casts to an element with pointers is refused if it finds stale ones.
      node.values.resize(length + dice_.oneOf({0, 0, 5}));
      node.values.resize(length);
      return Array{"a vector" + where, node.values};
    }
    if (holder == Holder::Rows && node.rows.empty()) {
      node.rows.assign(dice_.rowCount(), std::vector<T>(dice_.between(0, 3), elementFor<T>(1)));
      row = dice_.position(0, node.rows.size() - 1);
      node.rows[row].resize(length);
      return Array{"one of " + std::to_string(node.rows.size()) + " rows" + where, node.rows[row]};
    }
    if (holder == Holder::Unique && !node.unique) {
      node.unique = std::make_unique_for_overwrite<T[]>(length);
      return Array{"a unique_ptr" + where, {node.unique.get(), length}};
    }
    if (holder == Holder::Shared && !node.shared) {
      node.shared = dice_.oneIn(2) ? std::make_shared<T[]>(length) : std::shared_ptr<T[]>(new T[length]);
      return Array{"a shared_ptr" + where, {node.shared.get(), length}};
    }
    if constexpr (isText) {
      if (holder == Holder::Text && node.text.empty()) {
        node.text.resize(length);
        return Array{.name = "a string" + where, .elements = node.text, .isTerminated = true};
      }
    }
    return std::nullopt;
  }

  std::span<T> chooseWindow(const Operand& operand, const Array& array, Indices& indices) {
    const std::size_t length = array.elements.size();
    const bool isReference = operand.holder == Holder::Reference || operand.holder == Holder::KernelReference;
    // A void* to the end of a kernel on the stack could as well mean its neighbour, and is refused.
    const bool avoidsEnd = operand.holder == Holder::Untyped && array.name.starts_with("a member array");
    const std::size_t last = isReference || avoidsEnd ? length - 1 : length;
    const std::size_t lastSlot = length / itemCount - 1;  // A slot has one element for each item.
    const std::size_t firstSlot = dice_.position(0, lastSlot);
    const std::size_t slots = dice_.position(firstSlot, lastSlot) - firstSlot;
    indices.rounds = 1 + std::min(slots, dice_.between(1, 3));
    indices.step = itemCount * (indices.rounds == 1 ? 1 : slots / (indices.rounds - 1));
    const std::size_t firstUsed = firstSlot * itemCount;

    std::size_t start = 0;
    switch (operand.access) {
      case Access::Strided:
      case Access::Address: start = dice_.position(0, last); break;
      case Access::InView: start = dice_.position(0, firstUsed); break;
      case Access::ById: start = firstUsed; break;
      case Access::Backward: start = dice_.position(itemCount, std::max(last, itemCount)); break;
      case Access::Single:
        start = dice_.position(std::max(-operand.offset, 0L), length - 1 - std::max(operand.offset, 0L));
        break;
      case Access::Terminated: start = dice_.position(length - std::min<std::size_t>(length, 40), length - 1); break;
    }
    if (ownsItsArray(operand)) start = 0;
    indices.first = static_cast<long>(firstUsed) - static_cast<long>(start);
    if (ownsItsArray(operand)) return array.elements;
    const std::size_t leastEnd = operand.access == Access::InView ? firstUsed + (slots + 1) * itemCount : start;
    return array.elements.subspan(start, dice_.position(leastEnd, length) - start);
  }

  /// The other entries of a list lead elsewhere in the same array.
  void hold(Holder holder, Node<T>& node, std::span<T> window, std::span<T> array, std::size_t& row) {
    const auto listOf = [&]<class Entry>(Entry wanted, Entry other) {
      std::vector<Entry> list(dice_.rowCount(), other);
      row = dice_.position(0, list.size() - 1);
      list[row] = wanted;
      return list;
    };
    const std::span<T> other = array.subspan(dice_.position(0, array.size() - 1), 1);
    switch (holder) {
      case Holder::Pointer: node.pointer = window.data(); break;
      case Holder::ConstPointer: node.constPointer = window.data(); break;
      case Holder::Untyped: node.untyped = window.data(); break;
      case Holder::Atomic: node.atomic = window.data(); break;
      case Holder::Reference: node.reference = *window.data(); break;
      case Holder::Table: {
        const std::vector<T*> list = listOf(window.data(), other.data());
        node.table = (outside<std::unique_ptr<T*[]>>() = std::make_unique<T*[]>(list.size())).get();
        std::ranges::copy(list, node.table);
        break;
      }
      case Holder::Pointers: node.pointers = listOf(window.data(), other.data()); break;
      case Holder::View: node.view = window; break;
      case Holder::ConstView: node.constView = window; break;
      case Holder::Views: node.views = listOf(window, other); break;
      case Holder::Letters:
        if constexpr (isText) node.letters = {window.data(), window.size()};
        break;
      default: break;
    }
  }

  /// No kernel changes these.
  std::vector<const void*> pointersInNodes() const {
    std::vector<const void*> all;
    for (const auto& [node, isOwned] : nodes_) {
      all.insert(all.end(), {node->pointer, node->constPointer, node->untyped, node->atomic.load(), node->table,
                             node->view.data(), node->constView.data(), node->letters.data(), node->values.data(),
                             node->unique.get(), node->shared.get(), node->text.data(), node->next});
      all.insert(all.end(), node->pointers.begin(), node->pointers.end());
    }
    return all;
  }

  const Recipe<T>& recipe_;
  Dice dice_;
  KernelBase<T>* kernel_ = nullptr;
  std::vector<NodeEntry> nodes_;
  std::vector<Array> arrays_;
  std::vector<std::size_t> arrayOfOperand_;
  std::vector<std::shared_ptr<void>> outside_;
  std::vector<const void*> pointersAtFirst_;
  std::string description_;
};

template <class T>
Graph<T>::Graph(const Recipe<T>& recipe, std::uint64_t seed) : builder_(std::make_unique<Builder>(recipe, seed)) {}

template <class T>
Graph<T>::~Graph() = default;

template <class T>
void Graph<T>::build(KernelBase<T>& kernel) {
  builder_->build(kernel);
}

template <class T>
std::size_t Graph<T>::itemCount() const {
  return builder_->itemCount;
}

template <class T>
std::span<T> Graph<T>::window(std::size_t operand) const {
  return builder_->windows[operand];
}

template <class T>
void Graph<T>::observe(Observation& observation) const {
  builder_->observe(observation);
}

// These are defined here, so that each generated file need not compile them again.
template <class T>
Node<T>::Node() = default;
template <class T>
Node<T>::~Node() = default;
template <class T>
KernelBase<T>::KernelBase() = default;
template <class T>
KernelBase<T>::~KernelBase() = default;

#define INSTANTIATE(T)           \
  template struct Node<T>;       \
  template struct KernelBase<T>; \
  template class Graph<T>

INSTANTIATE(char);
INSTANTIATE(float);
INSTANTIATE(std::uint64_t);
INSTANTIATE(Cell);
INSTANTIATE(Link);

}  // namespace random_kernels
