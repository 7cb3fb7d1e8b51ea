// Describes an exception so that it can be sent to another rank, and thrown there.
#pragma once

#include <exception>
#include <string>

#include "rhizome/throw_site.hpp"
#include "runtime/split/part_request.hpp"
#include "runtime/types/module.hpp"

namespace rhizome::runtime::mpi {

struct Failure {
  std::string type;  ///< As C++ names it.
  std::string message;
  std::string file;  ///< These four are a `KernelFault`'s.
  unsigned line = 0;
  std::size_t workItem = 0;
  std::vector<StackFrame> trace = {};
  std::optional<ThrowSite> throwSite = {};  ///< For an exception of the kernel's own.

  /// Of the exception that is being handled.
  static Failure current();
  /// Whether `raise` keeps its type: it is one of Rhizome's, or of the standard library's.
  [[nodiscard]] bool isPortable() const;
  [[noreturn]] void raise() const;

  void serialize(auto& archive) { archive(type, message, file, line, workItem, trace, throwSite); }
};

/// Throws the kernel's own exception from the delta of the part that threw it, on a rank that lacks the host's objects.
[[noreturn]] void raiseThrown(const TypeHandle& handle, const split::Delta& delta, const Extent& size);

}  // namespace rhizome::runtime::mpi
