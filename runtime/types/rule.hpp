// A rule says what one kind of pointer or container reaches. Writing, reading back and comparing all ask the same
// rule, whether the memory is the host's or a device's.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

#include "runtime/types/region.hpp"

namespace rhizome::runtime {

/// Why an object cannot be copied. The traversal that catches it adds the path.
class CopyError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr const char* keyedByAddress =
    "its keys hold addresses, which a copy would put out of order; give it the standard comparator or hash of a "
    "pointer or a tuple, or key it by an index or a name";

class CopyResource;
class KeyOrder;

/// A copy error that no live object could cause: the bytes are damaged, or were never initialized.
class InvalidObject : public CopyError {
 public:
  using CopyError::CopyError;
};

/// Receives what rules find.
class Tracer {
 public:
  virtual ~Tracer() = default;
  virtual void reach(const Region& region) = 0;
};

/// For packed rows: describes a container or smart pointer whose only pointers lead into its one block, the row.
struct RowForm {
  const Plan* element = nullptr;  ///< Null for any other rule.
  std::size_t wordCount = 0;
  bool isObject = false;  ///< The row is one object, perhaps of a derived class, and not an array.
};

/// For packed rows: describes a container of nodes, so that several threads can each walk a part of it. The functions
/// take the host's address of the container.
struct NodeChain {
  const Plan* node = nullptr;
  /// The number of nodes, if the container keeps it. Throws `CopyError` as `Rule::trace` does.
  std::function<std::optional<std::uint64_t>(Address at)> count;
  /// The node after `node`, or the first if that is 0. It is 0 after the last.
  std::function<Address(Address at, Address node)> next;
  /// Up to about `wanted` nodes from all over the container that can be found without a walk, in any order.
  std::function<std::vector<Address>(Address at, std::uint64_t wanted)> sample = {};
  /// What the container reaches besides its nodes.
  std::function<Region(Address at)> table = {};
};

class Rule {
 public:
  /// How the contents are compared and named.
  enum class Shape : std::uint8_t {
    Sequence,      ///< `x[3]`
    Map,           ///< `x["key"]`
    UnorderedSet,  ///< Like the first two, but equal in any order.
    UnorderedMap,
    Text,       ///< One value, with a terminator.
    Bits,       ///< `x[3]`, packed.
    Pointer,    ///< `*x`, `x->member`; one object or none.
    Optional,   ///< Likewise.
    Reference,  ///< `x`, `x.member`
    Variant,    ///< `std::get<1>(x)`
    Category,   ///< A `std::error_category`, which equals only itself.
    Holder,     ///< Like a reference, but to the target of a `std::function` or `std::any`, if it has one.
  };

  struct Traits {
    Shape shape;
    RowForm rowForm = {};
    std::optional<NodeChain> chain = {};
    /// Its contents may be compared, but would be out of order in a copy that the host goes on to search.
    bool breaksInImage = false;
    /// If set, the rule only marks where a transient member of this type lies, in a view that skips it.
    format::TypeId transientType = format::none;
    bool isKeyedByAddress = false;  ///< Its order says nothing about which elements of two containers correspond.
    /// For such a container: puts a copy back in order, if that can be done.
    std::shared_ptr<const KeyOrder> keyOrder = {};
    bool needsRestoring = false;  ///< It has a `Rule::restore`.
  };

  explicit Rule(Traits traits) : traits_(std::move(traits)) {}
  virtual ~Rule() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }
  [[nodiscard]] Shape shape() const { return traits_.shape; }
  [[nodiscard]] RowForm rowForm() const { return traits_.rowForm; }
  /// Null for any but a container of nodes.
  [[nodiscard]] const NodeChain* chain() const { return traits_.chain ? &*traits_.chain : nullptr; }
  /// Of the pointer or container itself. Null for the rule of a member array.
  [[nodiscard]] const Plan* plan() const { return plan_; }
  [[nodiscard]] bool breaksInImage() const { return traits_.breaksInImage; }
  [[nodiscard]] format::TypeId transientType() const { return traits_.transientType; }
  [[nodiscard]] const KeyOrder* keyOrder() const { return traits_.keyOrder.get(); }
  /// Unique among the rules that one traversal can meet.
  [[nodiscard]] std::uint32_t id() const { return id_; }

  /// Reports, in order, what the object at `at` reaches. Throws `CopyError`. An object of zeros, such as a local static
  /// that is not yet constructed, reaches nothing.
  virtual void trace(const Memory& memory, Address at, Tracer& tracer) const = 0;
  /// A variant's index, the number of bits, the host's address of a category, or a holder's `format::TargetId`.
  [[nodiscard]] virtual std::uint64_t selection(const Memory& /*memory*/, Address /*at*/) const { return 0; }
  /// What `restore` must know of the original at `at`, which may hold no address. Nothing if it need not be called.
  [[nodiscard]] virtual std::optional<std::uint64_t> describeForRestoring(Address /*at*/) const { return 0; }
  /// Finishes a copy on the host where copying bytes and relocating pointers is not enough.
  virtual void restore(Address /*at*/, std::uint64_t /*description*/, CopyResource& /*resource*/) const {}

 private:
  friend class PlanBuilder;

  Traits traits_;
  const Plan* plan_ = nullptr;
  std::uint32_t id_ = 0;
};

/// A rule made of a function that takes the arguments of `Rule::trace`.
template <class Trace>
std::unique_ptr<Rule> makeRule(const Rule::Traits& traits, const Trace& trace) {
  struct FunctionRule final : Rule {
    FunctionRule(const Traits& traits, const Trace& trace) : Rule(traits), function(trace) {}
    void trace(const Memory& memory, Address at, Tracer& tracer) const override { function(memory, at, tracer); }
    Trace function;
  };
  return std::make_unique<FunctionRule>(traits, trace);
}

/// The elements of one container or pointer, without its bookkeeping.
class Contents final : public Tracer {
 public:
  Contents() = default;
  Contents(const Rule& rule, const Memory& memory, Address at) { read(rule, memory, at); }

  void read(const Rule& rule, const Memory& memory, Address at) {
    regions_.clear();
    count_ = 0;
    isShared_ = false;
    rule.trace(memory, at, *this);
  }

  [[nodiscard]] std::span<Region> regions() { return regions_; }
  [[nodiscard]] std::span<const Region> regions() const { return regions_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  void reach(const Region& region) override {
    isShared_ = isShared_ || (region.ownership == Ownership::Shared && !region.isWeak);
    if (region.isBookkeeping || region.ownership == Ownership::UnusedView) return;
    regions_.push_back(region);
    regions_.back().isCoOwned = isShared_;
    count_ += region.count;
  }

  std::vector<Region> regions_;
  std::uint64_t count_ = 0;
  bool isShared_ = false;
};

}  // namespace rhizome::runtime
