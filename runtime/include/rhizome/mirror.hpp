// Keeps objects on a device from one launch to the next. A launch takes the host's changes to the variables that it
// refers to. Elements reach the device again only by `push`, and come back only by `pull`.
#pragma once

#include <memory>

#include "rhizome/detail/mirrored.hpp"
#include "rhizome/device.hpp"

namespace rhizome {

namespace detail {
class AnyTarget;
}

/// What a launch reaches stays on the device until it is forgotten or the host frees it. Every call waits. A value that
/// both sides have changed is a `GraphError`, which changes nothing. After a launch has thrown anything else, all calls
/// but `clear` throw an `Error`. On `Device::host()`, kernels work on the objects themselves.
class Mirror {
 public:
  explicit Mirror(const Device& device);
  Mirror(Mirror&& other) noexcept;
  Mirror& operator=(Mirror&& other) noexcept;
  /// Does not pull: results that are still on the device are lost.
  ~Mirror();

  const Device& device() const noexcept;

  /// Copies in only what the device lacks. A closure may be a temporary, and so may a kernel object that owns no memory
  /// and that `gpuMethod` does not write. The host may change, swap or resize the variables that these refer to, with
  /// no `push`. The numbers that a closure writes in such variables come back at once.
  template <class Kernel>
  Stats run(Kernel&& kernel, const Range& range = 1, const Options& options = {}) {
    return launch(detail::mirroredOne<Kernel>(kernel), range, options);
  }

  /// Runs one work-item for each element of a range of kernels, or of raw or smart pointers to them.
  template <class Kernels>
  Stats runEach(Kernels&& kernels, const Options& options = {}) {
    detail::Batch batch(kernels);
    return launch(detail::mirroredEach<Kernels>(batch.kernel()), batch.size(), options);
  }

  /// Host to device: a field or an object, and what it reaches. Follows resized containers and reseated pointers.
  template <class T>
  Stats push(const T& object) {
    return pushObject(detail::anyObject(object));
  }

  /// Device to host, likewise, where the device may have written.
  template <class T>
  Stats pull(const T& object) {
    return pullObject(detail::anyObject(object));
  }

  /// Pulls every object that is on the device.
  Stats pull();

  /// Drops an object, with what it owns. Needed before the end of a held kernel object or a large array outside the
  /// heap.
  template <class T>
  void forget(const T& object) {
    forgetObject(detail::anyObject(object));
  }

  /// Drops everything.
  void clear();

 private:
  friend class detail::AnyTarget;
  struct State;

  Stats launch(const detail::MirroredKernel& call, const Range& range, const Options& options);
  /// For an algorithm that will launch nothing, since its container is empty on the host.
  void followEmpty(const detail::AnyObject& container);
  Stats pushObject(const detail::AnyObject& object);
  Stats pullObject(const detail::AnyObject& object);
  void forgetObject(const detail::AnyObject& object);

  std::unique_ptr<State> state_;
};

}  // namespace rhizome
