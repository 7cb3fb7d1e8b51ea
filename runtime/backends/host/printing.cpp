#include "runtime/backends/host/printing.hpp"

#include <utility>

#include "runtime/support/thread_pool.hpp"
#include "runtime/types/module.hpp"

namespace rhizome::runtime::host {
namespace {

class Turns {
 public:
  /// The launch that this thread runs, if it prints.
  static inline thread_local const Turns* current = nullptr;

  explicit Turns(const detail::AnyKernel& kernel) : kernel_(kernel), outer_(std::exchange(current, this)) {}
  Turns(const Turns&) = delete;
  Turns& operator=(const Turns&) = delete;
  ~Turns() { current = outer_; }

  [[nodiscard]] const ConsoleFormats& initialFormats() const { return formats_.initial(); }

  static void runRow(void* object, std::size_t first, std::size_t last) {
    Turns& self = *static_cast<Turns*>(object);
    for (std::size_t x = first; x < last; ++x) {
      self.kernel_.runRow(self.kernel_.object, x, x + 1);
      self.formats_.endItem();
    }
  }

 private:
  const detail::AnyKernel& kernel_;
  ItemFormats formats_;
  const Turns* outer_;
};

}  // namespace

bool mayPrint(const detail::AnyKernel& kernel) {
  const std::optional<TypeHandle> handle = lookUpType(kernel.root);
  return handle && handle->program && handle->program->prints;
}

void runInTurn(const detail::AnyKernel& kernel, const std::function<void(const detail::AnyKernel&)>& runAll) {
  Turns turns(kernel);
  detail::AnyKernel inTurn = kernel;
  inTurn.object = &turns;
  inTurn.runRow = Turns::runRow;
  const SerialScope serial;
  runAll(inTurn);
}

WaitingFormats::WaitingFormats() {
  if (!Turns::current) return;
  saved_ = ConsoleFormats::current();
  Turns::current->initialFormats().apply();
}

WaitingFormats::~WaitingFormats() {
  if (saved_) saved_->apply();
}

}  // namespace rhizome::runtime::host
