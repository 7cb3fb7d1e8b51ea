#include "runtime/backends/host/group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstring>
#include <utility>

#include "rhizome/errors.hpp"
#include "runtime/backends/host/handlers.hpp"
#include "runtime/backends/host/item.hpp"
#include "runtime/backends/host/printing.hpp"
#include "runtime/support/extents.hpp"
#include "runtime/support/text.hpp"

namespace rhizome::runtime::host {
namespace {

/// Unwinds an item whose group has failed.
struct Abandoned {};

bool isSameStop(const std::optional<detail::Site>& left, const std::optional<detail::Site>& right) {
  if (!left || !right) return !left && !right;
  return left->line == right->line && (left->file == right->file || std::strcmp(left->file, right->file) == 0);
}

/// The C++ ABI tracks active exceptions by thread. A barrier may be inside a handler, so each fiber saves its own.
class SavedHandlers {
 public:
  SavedHandlers() : saved_(std::exchange(Handlers::ofThread(), {})) {}
  SavedHandlers(const SavedHandlers&) = delete;
  SavedHandlers& operator=(const SavedHandlers&) = delete;
  ~SavedHandlers() { Handlers::ofThread() = saved_; }

 private:
  Handlers saved_;
};

void switchTo(boost::context::fiber& fiber) {
  const SavedHandlers saved;
  fiber = std::move(fiber).resume();
}

}  // namespace

constinit thread_local Cooperation cooperation;

GroupRunner::GroupRunner(const detail::AnyKernel& kernel, const Range& range, std::size_t stackBytes,
                         const Cancellation& cancellation)
    : kernel_(kernel),
      size_(range.size()),
      shape_(*range.group()),
      stackBytes_(stackBytes),
      cancellation_(cancellation) {}

void GroupRunner::run(std::size_t group) {
  origin_ = positionAt(group, groupsCovering(size_, shape_));
  for (std::size_t d = 0; d < origin_.size(); ++d) origin_[d] *= shape_[d];
  cooperates_ = false;
  runItem(0);
  if (cooperates_) {
    bringOthersTo(std::nullopt);
    for (std::size_t item = 1; item < stops_.size(); ++item)
      if (stops_[item]) resume(item);
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  if (!cooperates_) runPlainly();
}

void GroupRunner::wait(detail::Site site) {
  if (current_ != 0 && !cooperates_) std::rethrow_exception(mismatch(site, 0));
  const Item::Pause pause;
  const WaitingFormats formats;
  if (!failure_ && current_ == 0 && cancellation_.isDue())
    failure_ = std::make_exception_ptr(Cancelled(cancellation_.message()));
  if (!failure_ && current_ == 0) {
    cooperates_ = true;
    bringOthersTo(site);
  } else if (!failure_) {
    stops_[current_] = site;
    switchTo(firstItem_);
  }
  // A barrier in a destructor must not throw during unwinding.
  if (failure_ && std::uncaught_exceptions() == 0) throw Abandoned();
}

void GroupRunner::runPlainly() {
  current_ = 1;
  for (std::size_t z = 0; z < shape_[2]; ++z) {
    for (std::size_t y = 0; y < shape_[1]; ++y) {
      detail::currentItem.id[1] = origin_[1] + y;
      detail::currentItem.id[2] = origin_[2] + z;
      kernel_.runRow(kernel_.object, origin_[0] + (y + z == 0 ? 1 : 0), origin_[0] + shape_[0]);
    }
  }
}

void GroupRunner::runItem(std::size_t item) noexcept {
  select(item);
  try {
    kernel_.runRow(kernel_.object, detail::currentItem.id[0], detail::currentItem.id[0] + 1);
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
}

Extent GroupRunner::idOf(std::size_t item) const {
  const Extent local = item < shape_[0] ? Extent{item, 0, 0} : positionAt(item, shape_);
  return {origin_[0] + local[0], origin_[1] + local[1], origin_[2] + local[2]};
}

void GroupRunner::select(std::size_t item) {
  current_ = item;
  std::ranges::copy(idOf(item), detail::currentItem.id);
}

void GroupRunner::bringOthersTo(const Stop& stop) {
  fibers_.resize(volume(shape_));
  stops_.resize(fibers_.size());
  for (std::size_t item = 1; item < fibers_.size() && !failure_; ++item) {
    resume(item);
    if (!failure_ && !isSameStop(stops_[item], stop))
      failure_ = stop ? mismatch(*stop, item) : mismatch(*stops_[item], 0);
  }
}

void GroupRunner::resume(std::size_t item) {
  if (!fibers_[item]) fibers_[item] = startFiber(item);
  select(item);
  switchTo(fibers_[item]);
  select(0);
}

boost::context::fiber GroupRunner::startFiber(std::size_t item) {
  const auto serve = [this, item](boost::context::fiber&& caller) -> boost::context::fiber {
    for (;;) {
      firstItem_ = std::move(caller);
      runItem(item);
      stops_[item].reset();
      caller = std::move(firstItem_).resume();
    }
  };
  return {std::allocator_arg, boost::context::protected_fixedsize_stack(stackBytes_), serve};
}

std::exception_ptr GroupRunner::mismatch(detail::Site site, std::size_t absent) const {
  const std::size_t item = linearIndex(idOf(absent), size_);
  return std::make_exception_ptr(
      KernelFault(fmt::format("{}:{}: only part of a work-group reached a barrier; work-item {} did not", site.file,
                              site.line, item),
                  site.file, site.line, item));
}

}  // namespace rhizome::runtime::host

void rhizome::detail::waitForGroup(const char* file, unsigned line) {
  if (runtime::host::cooperation.runner) return runtime::host::cooperation.runner->wait({file, line});
  if (runtime::host::cooperation.inLaunch)
    throw DeviceError(runtime::missingGroupText(fmt::format("{}:{}: the kernel", file, line)));
}
