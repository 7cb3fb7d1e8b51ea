// The standard's memory resources. The runtime knows the objects and classes in `rhizome::device` by name, and pairs
// them with the host's ("runtime/types/library_objects.hpp").
#include <algorithm>
#include <memory_resource>
#include <utility>

#include "format/memory_resources.hpp"
#include "stdlib-cl/allocator.hpp"

using std::size_t;
using std::pmr::memory_resource;

namespace rhizome::device {

class UniqueResource : public memory_resource {
  bool do_is_equal(const memory_resource& other) const noexcept final { return this == &other; }
};

class NewDeleteResource final : public UniqueResource {
  void* do_allocate(size_t size, size_t alignment) override;
  void do_deallocate(void* block, size_t /*size*/, size_t alignment) override {
    ::operator delete(block, std::align_val_t(alignment));
  }
};

class NullResource final : public UniqueResource {
  void* do_allocate(size_t size, size_t alignment) override;
  void do_deallocate(void* /*block*/, size_t /*size*/, size_t /*alignment*/) override {}
};

void* NewDeleteResource::do_allocate(size_t size, size_t alignment) {
  return ::operator new(size, std::align_val_t(alignment));
}
void* NullResource::do_allocate(size_t /*size*/, size_t /*alignment*/) { std::__throw_bad_alloc(); }

[[clang::no_destroy]] extern constinit const NewDeleteResource newDeleteResource{};
[[clang::no_destroy]] extern constinit const NullResource nullResource{};
/// A kernel that reads this is launched only while the host's default is `new_delete_resource()` too.
extern constinit const volatile bool usesDefaultResource = true;

/// Stands in for a resource that the host made, whose state stays there. Any number of work-items may share it.
class HostResource : public UniqueResource {
  void* do_allocate(size_t size, size_t alignment) final {
    return device::allocate(size, format::resourceForm, alignment);
  }
};

/// Its blocks may lie inside another object, and then have no header.
class HostBuffer : public HostResource {
  void do_deallocate(void* /*block*/, size_t /*size*/, size_t /*alignment*/) final {}
};

class HostPool : public HostResource {
  void do_deallocate(void* block, size_t /*size*/, size_t alignment) final {
    release(block, format::resourceForm, alignment);
  }
};

// Each of the host's classes needs a vtable of its own, so that its objects come back as they were.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are classes.
#define RHIZOME_STAND_IN(Class, Base) \
  struct Class final : Base {         \
    ~Class() override;                \
  };                                  \
  Class::~Class() = default;
// NOLINTEND(bugprone-macro-parentheses)

RHIZOME_STAND_IN(HostMonotonicBuffer, HostBuffer)
RHIZOME_STAND_IN(HostCopyResource, HostBuffer)
RHIZOME_STAND_IN(HostUnsynchronizedPool, HostPool)
RHIZOME_STAND_IN(HostSynchronizedPool, HostPool)

namespace {

/// Follows each piece of memory that a kernel's own resource takes from upstream.
struct Chunk {
  static size_t offsetFor(size_t size) { return (size + alignof(Chunk) - 1) & ~(alignof(Chunk) - 1); }

  static Chunk* make(memory_resource& upstream, size_t size, size_t alignment, Chunk* next) {
    alignment = std::max(alignment, alignof(Chunk));
    auto* start = static_cast<std::byte*>(upstream.allocate(offsetFor(size) + sizeof(Chunk), alignment));
    return new (start + offsetFor(size)) Chunk{next, nullptr, offsetFor(size), alignment};
  }

  std::byte* start() { return reinterpret_cast<std::byte*>(this) - size; }
  void free(memory_resource& upstream) { upstream.deallocate(start(), size + sizeof(Chunk), alignment); }

  static void freeAll(memory_resource& upstream, Chunk* chunk) {
    while (chunk) std::exchange(chunk, chunk->next)->free(upstream);
  }

  Chunk* next;
  Chunk* previous;
  size_t size;
  size_t alignment;
};

void requireOwn(const memory_resource& resource) {
  if (dynamic_cast<const HostResource*>(&resource))
    rhizomeFault("a kernel cannot release a memory resource that the host made");
}

}  // namespace
}  // namespace rhizome::device

namespace std::pmr {

using rhizome::device::Chunk;

memory_resource::~memory_resource() = default;

memory_resource* new_delete_resource() noexcept {
  return const_cast<rhizome::device::NewDeleteResource*>(&rhizome::device::newDeleteResource);
}

memory_resource* null_memory_resource() noexcept {
  return const_cast<rhizome::device::NullResource*>(&rhizome::device::nullResource);
}

memory_resource* get_default_resource() noexcept {
  std::ignore = bool{rhizome::device::usesDefaultResource};
  return new_delete_resource();
}

monotonic_buffer_resource::~monotonic_buffer_resource() { _M_release_buffers(); }

void monotonic_buffer_resource::_M_new_buffer(size_t size, size_t alignment) {
  Chunk* const chunk = Chunk::make(*_M_upstream, std::max(size, _M_next_bufsiz),
                                   std::max(alignment, alignof(max_align_t)), reinterpret_cast<Chunk*>(_M_head));
  _M_head = reinterpret_cast<_Chunk*>(chunk);
  _M_current_buf = chunk->start();
  _M_avail = chunk->size;
  _M_next_bufsiz += _M_next_bufsiz / 2;
}

void monotonic_buffer_resource::_M_release_buffers() noexcept {
  Chunk::freeAll(*_M_upstream, reinterpret_cast<Chunk*>(std::exchange(_M_head, nullptr)));
}

// A device's heap has free lists for each size already. So a pool takes each block from upstream, and only keeps a list
// of them for `release`.

struct __pool_resource::_BigBlock {
  Chunk* unused;
};

__pool_resource::__pool_resource(const pool_options& options, memory_resource* upstream)
    : _M_opts(options), _M_unpooled(upstream), _M_npools(0) {}
__pool_resource::~__pool_resource() = default;

unsynchronized_pool_resource::unsynchronized_pool_resource(const pool_options& options, memory_resource* upstream)
    : _M_impl(options, upstream) {}

unsynchronized_pool_resource::~unsynchronized_pool_resource() {
  Chunk::freeAll(*upstream_resource(), reinterpret_cast<Chunk*>(_M_pools));
}

void unsynchronized_pool_resource::release() {
  rhizome::device::requireOwn(*this);
  Chunk::freeAll(*upstream_resource(), reinterpret_cast<Chunk*>(std::exchange(_M_pools, nullptr)));
}

void* unsynchronized_pool_resource::do_allocate(size_t size, size_t alignment) {
  Chunk* const chunk = Chunk::make(*upstream_resource(), size, alignment, reinterpret_cast<Chunk*>(_M_pools));
  if (chunk->next) chunk->next->previous = chunk;
  _M_pools = reinterpret_cast<_Pool*>(chunk);
  return chunk->start();
}

void unsynchronized_pool_resource::do_deallocate(void* block, size_t size, size_t /*alignment*/) {
  auto* const chunk = reinterpret_cast<Chunk*>(static_cast<std::byte*>(block) + Chunk::offsetFor(size));
  if (chunk->next) chunk->next->previous = chunk->previous;
  if (chunk->previous)
    chunk->previous->next = chunk->next;
  else
    _M_pools = reinterpret_cast<_Pool*>(chunk->next);
  chunk->free(*upstream_resource());
}

}  // namespace std::pmr

namespace rhizome::device {

/// Replaces the inline `monotonic_buffer_resource::release`, which would reset a stale copy of the host's state.
void releaseMonotonic(std::pmr::monotonic_buffer_resource& resource) noexcept
    asm("_ZNSt3pmr25monotonic_buffer_resource7releaseEv");

void releaseMonotonic(std::pmr::monotonic_buffer_resource& resource) noexcept {
  requireOwn(resource);
  resource._M_release_buffers();
  resource._M_current_buf = resource._M_orig_buf;
  resource._M_avail = resource._M_orig_buf ? resource._M_orig_size : 0;
  resource._M_next_bufsiz = resource._M_orig_size + resource._M_avail / 2;
}

}  // namespace rhizome::device
