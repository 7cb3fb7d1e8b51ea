#include "runtime/backends/host/item.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <future>
#include <ranges>

#include "rhizome/errors.hpp"
#include "runtime/backends/host/handlers.hpp"

namespace rhizome::runtime::host {

constinit thread_local Item* Item::current = nullptr;

Item::Item(const ItemLaunch& launch, const ThreadLocals& threadLocals, const ThreadLocals::Values& threadsOwn)
    : launch_(launch), threadLocals_(threadLocals), threadsOwn_(threadsOwn), outer_(std::exchange(current, this)) {
  threadLocals_.restore(launch_.freshThreadLocals);
}

Item::~Item() {
  current = outer_;
  for (const Hold& hold : holds_ | std::views::reverse) hold.release(hold.lock);
  threadLocals_.restore(threadsOwn_);
}

void Item::runRow(void* launch, std::size_t first, std::size_t last) {
  const auto& shared = *static_cast<const ItemLaunch*>(launch);
  const ThreadLocals threadLocals(shared.listThreadLocals);
  const ThreadLocals::Values threadsOwn = threadLocals.save();
  // Items that can only exit have nothing of their own, so they keep the loop that the compiler has optimised.
  if (shared.program.itemState == format::ItemStateUse{.exits = true})
    return Item(shared, threadLocals, threadsOwn).run(first, last);
  for (; first < last; ++first) Item(shared, threadLocals, threadsOwn).run(first, first + 1);
}

void Item::run(std::size_t first, std::size_t last) {
  const Handlers handlers = Handlers::ofThread();
  if (setjmp(end_) == 0) {
    try {
      launch_.kernel.runRow(launch_.kernel.object, first, last);
    } catch (...) {
      failure_ = std::current_exception();
    }
    while (!destructors_.empty()) {
      const auto [destroy, object] = destructors_.back();
      destructors_.pop_back();
      destroy(object);
    }
    requireNoMutex("the work-item ended with a mutex locked");
  } else {
    while (Handlers::ofThread().caught != handlers.caught) abi::__cxa_end_catch();
    Handlers::ofThread() = handlers;
  }
  if (failure_) std::rethrow_exception(failure_);
}

void Item::fail(const char* message, int value) {
  if (!failure_)
    failure_ = std::make_exception_ptr(
        KernelFault(fmt::format("{} (work-item {} of {})", fmt::format(fmt::runtime(message), value), linearId(),
                                launch_.program.name),
                    "", 0, linearId()));
  std::longjmp(end_, 1);
}

void Item::requireNoMutex(const char* message) {
  if (std::ranges::any_of(holds_, [](const Hold& hold) { return hold.kind != Hold::Kind::NoMutex; })) fail(message);
}

bool Item::noteRelease(const void* lock) {
  const auto hold = std::ranges::find(holds_.rbegin(), holds_.rend(), lock, &Hold::lock);
  if (hold == holds_.rend()) return false;
  holds_.erase(std::next(hold).base());
  return true;
}

std::size_t Item::linearId() {
  const detail::WorkItem& item = detail::currentItem;
  return (item.id[2] * item.globalSize[1] + item.id[1]) * item.globalSize[0] + item.id[0];
}

Item::Pause::Pause() : item_(current) {
  if (!item_) return;
  item_->requireNoMutex("the work-item came to a barrier with a mutex locked");
  values_ = item_->threadLocals_.save();
  item_->threadLocals_.restore(item_->threadsOwn_);
  current = item_->outer_;
}

Item::Pause::~Pause() {
  if (item_) item_->threadLocals_.restore(values_);
  current = item_;
}

void withItemState(const detail::AnyKernel& kernel, const TypeHandle& handle, format::Environment& environment,
                   const std::function<void(const detail::AnyKernel&)>& run) {
  if (!handle.program || handle.program->itemState == format::ItemStateUse()) return run(kernel);
  ItemLaunch launch{kernel, *handle.program, environment, nullptr, {}};
  const detail::AnyKernel withState{kernel.root, &launch, &Item::runRow};
  if (!handle.program->itemState.hasThreadLocals) return run(withState);

  // The kernel's objects may point to this thread's own variables, so it must not lend those to an item.
  launch.listThreadLocals = handle.module->threadLocalLister();
  std::async(std::launch::async, [&] {
    launch.freshThreadLocals = ThreadLocals(launch.listThreadLocals).save();
    run(withState);
  }).get();
}

}  // namespace rhizome::runtime::host
