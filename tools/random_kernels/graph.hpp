// A random object graph that fits a kernel's recipe. The same seed gives an equal, independent copy.
#pragma once

#include <string>
#include <vector>

#include "recipe.hpp"

namespace random_kernels {

/// One array, or another part of a graph that a launch may change, in a form that is free of addresses.
struct Part {
  std::string name;
  std::size_t elementBytes;
  std::string bytes;
};

struct Observation {
  std::vector<Part> parts;
  std::string description;
  std::size_t itemCount = 0;
};

template <class T>
class Graph {
 public:
  Graph(const Recipe<T>& recipe, std::uint64_t seed);
  ~Graph();

  /// Builds the graph beneath `kernel`, which must outlive every other call.
  void build(KernelBase<T>& kernel);

  std::size_t itemCount() const;
  /// Where an operand points, and its length if it is a view.
  std::span<T> window(std::size_t operand) const;
  void observe(Observation& observation) const;

 private:
  class Builder;

  std::unique_ptr<Builder> builder_;
};

/// Lets the members that a generated class adds be initialised from the graph.
template <class T>
struct BuiltKernel : KernelBase<T> {
  explicit BuiltKernel(Graph<T>& graph) { graph.build(*this); }
};

}  // namespace random_kernels
