#include "rhizome/offload.hpp"

#include "runtime/stdpar/threads.hpp"

namespace rhizome {

constinit thread_local const Offload* detail::stdpar::currentOffload = nullptr;

Offload::Offload(const Device& device)
    : device_(device), outer_(detail::stdpar::currentOffload), task_(runtime::stdpar::currentTask()) {
  detail::stdpar::currentOffload = this;
}

Offload::Offload(Mirror& mirror) : Offload(mirror.device()) { mirror_ = &mirror; }

Offload::~Offload() { detail::stdpar::currentOffload = outer_; }

}  // namespace rhizome
