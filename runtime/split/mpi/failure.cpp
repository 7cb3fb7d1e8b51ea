#include "runtime/split/mpi/failure.hpp"

#include <cxxabi.h>

#include <boost/core/demangle.hpp>

#include "rhizome/errors.hpp"
#include "runtime/launch/fault.hpp"
#include "runtime/launch/last_throw.hpp"
#include "runtime/marshal/thrown.hpp"
#include "runtime/split/delta.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime::mpi {
namespace {

/// Null for a type that only its own bytes can rebuild.
std::exception_ptr rebuilt(const Failure& failure) {
  const auto& [type, message, file, line, workItem, trace, throwSite] = failure;
  if (type == "rhizome::KernelFault") return std::make_exception_ptr(KernelFault(message, file, line, workItem, trace));
  if (type == "rhizome::GraphError") return std::make_exception_ptr(GraphError(message));
  if (type == "rhizome::Cancelled") return std::make_exception_ptr(Cancelled(message));
  if (type == "rhizome::Error") return std::make_exception_ptr(Error(message));
  if (type == "rhizome::DeviceError") return std::make_exception_ptr(DeviceError(message));
  return libraryException(type, message);
}

/// What a rank without the host's objects can read: the blocks that a part made, and the program's constants.
class ArenaOnlyView final : private AddressMap, public DeviceView {
 public:
  ArenaOnlyView(const Plans& plans, BufferCache& cache) : DeviceView(plans, *this, cache) {}

  [[nodiscard]] std::optional<Mapping> mappingAt(Address /*device*/) const override { return std::nullopt; }

  [[nodiscard]] Address toHost(Word::Kind kind, Address value, Address /*anchor*/) const override {
    const auto host = Symbols::isForeign(value) ? std::nullopt : plans().module().symbols().toHost(kind, value);
    return host ? *host : throw elsewhere();
  }

  [[nodiscard]] const std::byte* at(Address address, std::uint64_t size) const override {
    const KernelBlock* block = kernelBlockAt(address);
    return block && size <= block->address + block->size - address ? DeviceView::at(address, size) : throw elsewhere();
  }

 private:
  static CopyError elsewhere() { return CopyError("it points to an object that only rank 0 has"); }
};

}  // namespace

Failure Failure::current() {
  const std::string type = boost::core::demangle(abi::__cxa_current_exception_type()->name());
  try {
    throw;
  } catch (const KernelFault& fault) {
    return {type, fault.what(), fault.file(), fault.line(), fault.workItem(), fault.trace()};
  } catch (const DeviceError& error) {
    return {"rhizome::DeviceError", error.what(), {}};
  } catch (const std::exception& error) {
    return {.type = type, .message = error.what(), .file = {}, .throwSite = lastThrow()};
  } catch (...) {
    return {type, "a '" + type + "' was thrown", {}};
  }
}

bool Failure::isPortable() const { return rebuilt(*this) != nullptr; }

void Failure::raise() const {
  if (throwSite) LastThrow::note("the kernel", *throwSite);
  if (const std::exception_ptr exception = rebuilt(*this)) std::rethrow_exception(exception);
  throw Error(message);
}

void raiseThrown(const TypeHandle& handle, const split::Delta& delta, const Extent& size) {
  std::vector<Upload> constants;
  for (const format::Static& entry : handle.module->catalog().statics)
    if (entry.type == format::none && !entry.bytes.empty())
      constants.push_back({entry.address, std::as_bytes(std::span(entry.bytes))});
  split::DeltaSource buffer(constants, delta);
  const Completion& completion = delta.completion;
  BufferCache cache(buffer);
  cache.setEnd(completion.end);
  ArenaOnlyView device(handle.module->plans(handle.program), cache);
  if (!completion.arena.empty()) device.addArena(completion.arena.start);
  Fault(completion.fault, handle, size).raise(device, completion, [](Address, PathEnd) { return std::nullopt; });
}

}  // namespace rhizome::runtime::mpi
