// Chooses where the standard's parallel algorithms run, in a target that is built with STDPAR. See docs/stdpar.md.
#pragma once

#include "rhizome/device.hpp"
#include "rhizome/mirror.hpp"

namespace rhizome {

class Offload;

namespace detail::stdpar {

class Call;

/// The calling thread's innermost scope, if it has one.
extern constinit thread_local const Offload* currentOffload;

}  // namespace detail::stdpar

/// While it lives, its thread's calls under `std::execution::par` or `par_unseq` run in the given place, whatever their
/// size. A call that cannot still runs on the host. Scopes nest, and must end in the reverse order of their starts.
class [[nodiscard]] Offload {
 public:
  explicit Offload(const Device& device);
  /// The ranges then stay on the device until they are pulled. The mirror must outlive the scope.
  explicit Offload(Mirror& mirror);
  Offload(const Offload&) = delete;
  Offload& operator=(const Offload&) = delete;
  ~Offload();

 private:
  friend class detail::stdpar::Call;

  Device device_;
  Mirror* mirror_ = nullptr;
  const Offload* outer_;
  const void* task_;  ///< The oneTBB task group that the thread was working for.
};

}  // namespace rhizome
