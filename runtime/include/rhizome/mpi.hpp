// Launches that are shared by the ranks of an MPI communicator. Link `Rhizome::mpi`.
#pragma once

#include <mpi.h>

#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include "rhizome/detail/ranks.hpp"
#include "rhizome/rhizome.hpp"

namespace rhizome {

/// A `DeviceGroup` with one device on each rank. All ranks run the same build of the program, and make each call
/// together, with the same kernel class. Rank 0 holds the input and gets the result; the others' arguments are ignored.
/// Every rank gets the same `Stats`, or throws the same error. One thread at a time may use it.
class Cluster : public detail::Ranks {
 public:
  /// The ranks of a node take its devices of the best kind in turn.
  explicit Cluster(MPI_Comm communicator = MPI_COMM_WORLD);
  Cluster(MPI_Comm communicator, const Device& device);
  Cluster(Cluster&& other) noexcept;
  Cluster& operator=(Cluster&& other) noexcept;
  ~Cluster() override;

  int rank() const noexcept;
  int size() const noexcept;
  /// This rank's device.
  const Device& device() const noexcept;
  /// The fraction of the last launch that each rank ran.
  std::vector<double> shares() const;

  template <class Kernel>
  Stats run(Kernel&& kernel, const Range& range = 1, const Options& options = {}) {
    return launch(detail::anyKernel(std::addressof(kernel)), range, options);
  }

  template <class Kernels>
  Stats runEach(Kernels&& kernels, const Options& options = {}) {
    // Only rank 0 looks at the kernels, and not before it can tell the others of a null one.
    using Batch = detail::Batch<std::remove_reference_t<Kernels>>;
    std::optional<Batch> batch;
    return launchEach(Batch::root(), [&] { return batch.emplace(kernels).any(); }, options);
  }

 private:
  class State;

  Stats launch(const detail::AnyKernel& kernel, const Range& range, const Options& options) override;
  std::vector<std::byte> fromRoot(const std::function<std::vector<std::byte>()>& make) override;
  Report verify(const detail::Root& kernel, const std::function<detail::Verification()>& describe) override;
  Stats launchEach(const detail::Root& root, const std::function<detail::AnyBatch()>& batch, const Options& options);

  std::unique_ptr<State> state_;
};

}  // namespace rhizome
