#include "runtime/mpi/failure.hpp"

#include <cxxabi.h>

#include <boost/core/demangle.hpp>

#include "rhizome/errors.hpp"
#include "runtime/graph/arena_copy.hpp"
#include "runtime/graph/symbols.hpp"
#include "runtime/graph/thrown.hpp"
#include "runtime/opencl/fault.hpp"
#include "runtime/split/delta.hpp"

namespace rhizome::mpi {
namespace {

/// Null for a type that only its own bytes can rebuild.
std::exception_ptr rebuilt(const Failure& failure) {
  const auto& [type, message, file, line, workItem] = failure;
  if (type == "rhizome::KernelFault") return std::make_exception_ptr(KernelFault(message, file, line, workItem));
  if (type == "rhizome::GraphError") return std::make_exception_ptr(GraphError(message));
  if (type == "rhizome::Error") return std::make_exception_ptr(Error(message));
  if (type == "rhizome::DeviceError" || type == "rhizome::opencl::TooLarge")
    return std::make_exception_ptr(DeviceError(message));
  return graph::libraryException(type, message);
}

/// The blocks that a part made, and the program's constants.
class ArenaAlone final : public graph::Aftermath {
 public:
  ArenaAlone(const graph::Subject& subject, const graph::Outcome& outcome) : subject_(subject), arena_(outcome) {}

  [[nodiscard]] graph::MadeBlock* madeAt(graph::Address address) const override { return arena_.find(address); }

  [[nodiscard]] graph::Address toHost(graph::Word::Kind kind, graph::Address value, graph::Address) const override {
    const auto host = graph::Symbols::isForeign(value) ? std::nullopt : subject_.module->symbols().toHost(kind, value);
    return host ? *host : throw elsewhere();
  }

  [[nodiscard]] const std::byte* at(graph::Address address, std::uint64_t size) const override {
    const graph::MadeBlock* block = madeAt(address);
    return block && size <= block->address + block->size - address ? arena_.at(address) : throw elsewhere();
  }

  [[nodiscard]] bool admit(graph::Region& region) const override {
    graph::MadeBlock* block = madeAt(region.address);
    return block && block->admit(region, *subject_.program);
  }

 private:
  static graph::Obstacle elsewhere() { return graph::Obstacle("it points to an object that only rank 0 has"); }

  const graph::Subject& subject_;
  mutable graph::ArenaCopy arena_;
};

}  // namespace

Failure Failure::current() {
  Failure failure;
  failure.type = boost::core::demangle(abi::__cxa_current_exception_type()->name());
  try {
    throw;
  } catch (const KernelFault& fault) {
    return {failure.type, fault.what(), fault.file(), fault.line(), fault.workItem()};
  } catch (const std::exception& error) {
    failure.message = error.what();
  } catch (...) {
    failure.message = "a '" + failure.type + "' was thrown";
  }
  return failure;
}

bool Failure::isPortable() const { return rebuilt(*this) != nullptr; }

void Failure::raise() const {
  if (const std::exception_ptr exception = rebuilt(*this)) std::rethrow_exception(exception);
  throw Error(message);
}

void raiseThrown(const graph::Subject& subject, const split::Delta& delta, const Extent& size) {
  std::vector<graph::Upload> constants;
  for (const format::Static& entry : subject.module->catalog().statics)
    if (entry.type == format::none && !entry.bytes.empty())
      constants.push_back({entry.address, std::as_bytes(std::span(entry.bytes))});
  const graph::Outcome outcome = split::outcomeOf(constants, delta);
  const auto exceptionAt = [&](graph::Address object) {
    return graph::copyException(subject.module->plans(subject.program), ArenaAlone(subject, outcome), outcome, object,
                                delta.end);
  };
  opencl::Fault(delta.fault, subject, size).raise(exceptionAt, outcome, delta.end);
}

}  // namespace rhizome::mpi
