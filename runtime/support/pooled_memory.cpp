#include "runtime/support/pooled_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <boost/container/static_vector.hpp>
#include <mutex>
#include <new>

#include "runtime/support/address.hpp"

namespace rhizome::runtime {
namespace {

/// `malloc` keeps smaller blocks well enough.
constexpr std::size_t smallestKept = 1 << 20;
constexpr std::size_t mostKept = 256 << 20;

/// Four sizes to each power of two, so that a graph that has changed a little finds its old blocks.
std::size_t sizeClassOf(std::size_t bytes) { return alignUp(bytes, std::bit_floor(bytes) / 4); }

class MemoryPool {
 public:
  /// Never destroyed: a launch may come from a static destructor.
  static MemoryPool& instance() {
    static auto* const pool = new MemoryPool;
    return *pool;
  }

  void* take(std::size_t size) {
    if (void* const kept = takeKept(size)) return kept;
    void* const block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) throw std::bad_alloc();
    expectHeavyUse(block, size);
    return block;
  }

  void keep(void* block, std::size_t size) noexcept {
    if (size > mostKept) return static_cast<void>(munmap(block, size));
    const std::scoped_lock lock(mutex_);
    for (keptBytes_ += size; keptBytes_ > mostKept; kept_.erase(kept_.begin())) {
      munmap(kept_.front().block, kept_.front().size);
      keptBytes_ -= kept_.front().size;
    }
    kept_.push_back({block, size});
  }

 private:
  struct Kept {
    void* block;
    std::size_t size;
  };

  void* takeKept(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(kept_, size, &Kept::size);
    if (found == kept_.end()) return nullptr;
    void* const block = found->block;
    kept_.erase(found);
    keptBytes_ -= size;
    return block;
  }

  std::mutex mutex_;
  boost::container::static_vector<Kept, mostKept / smallestKept> kept_;  ///< The oldest first.
  std::size_t keptBytes_ = 0;
};

}  // namespace

void expectHeavyUse(void* block, std::size_t bytes) noexcept {
  constexpr std::size_t largePage = 2 << 20;
  if (std::align(largePage, largePage, block, bytes)) madvise(block, bytes / largePage * largePage, MADV_HUGEPAGE);
}

void* takeFromPool(std::size_t bytes) {
  return bytes < smallestKept ? ::operator new(bytes) : MemoryPool::instance().take(sizeClassOf(bytes));
}

void returnToPool(void* block, std::size_t bytes) noexcept {
  if (bytes < smallestKept) return ::operator delete(block);
  MemoryPool::instance().keep(block, sizeClassOf(bytes));
}

}  // namespace rhizome::runtime
