// Objects with pointers in arrays of bytes are refused, and all other uses of such arrays run.
#include <array>
#include <cstring>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing::storage {

using Ints = std::span<int>;

struct alignas(Ints) Slot {
  std::byte bytes[sizeof(Ints)]{};
  std::byte* data() { return bytes; }
};

template <class Kernel>
void expectRefusedResult(Kernel kernel) {
  SCOPED_TRACE(__PRETTY_FUNCTION__);
  const Image before = serialize(kernel);
  const auto isRefusal = AllOf(HasSubstr("'storage"), HasSubstr("the kernel left a pointer in these bytes"));
  EXPECT_THAT(messageOf<GraphError>([&] { testDevice().run(kernel); }), isRefusal);
  EXPECT_THAT(messageOf<GraphError>([&] { DeviceGroup{testDevice(), testDevice()}.run(kernel); }), isRefusal);
  Mirror mirror(testDevice());
  mirror.run(kernel);
  EXPECT_THAT(messageOf<GraphError>([&] { mirror.pull(); }), HasSubstr("the kernel left a pointer"));
  EXPECT_TRUE(std::ranges::equal(serialize(kernel).bytes(), before.bytes()));
}

template <class Storage>
struct RHIZOME_KERNEL Build {
  Storage storage;
  std::vector<int> values{4, 5};
  void gpuMethod() { ::new (static_cast<void*>(storage.data())) Ints(values); }
};

struct RHIZOME_KERNEL BuildInNewBlock {
  std::vector<char> storage = {};
  std::vector<int> values{4, 5};
  void gpuMethod() {
    storage.resize(sizeof(Ints));
    std::construct_at(reinterpret_cast<Ints*>(storage.data()), values);
  }
};

struct RHIZOME_KERNEL CopyIn {
  std::array<char, 20> storage{};
  std::vector<int> values{4, 5};
  void gpuMethod() {
    const Ints view = values;
    std::memcpy(&storage[3], &view, sizeof view);  // NOLINT(bugprone-sizeof-container): it copies the view itself.
  }
};

struct RHIZOME_KERNEL AssignLocal {
  std::optional<Slot> storage = {};
  std::vector<int> values{4, 5};
  void gpuMethod() {
    Slot local;
    new (local.bytes) Ints(values);
    storage = local;
  }
};

TEST(ByteStorage, IsRefusedIfTheKernelLeavesAPointerInIt) {
  expectRefusedResult(Build<Slot>{});
  expectRefusedResult(Build<std::vector<std::byte>>{std::vector<std::byte>(64)});
  expectRefusedResult(Build<std::vector<std::byte>>{std::vector<std::byte>(1 << 20)});
  expectRefusedResult(Build<std::array<std::uint64_t, 2>>{});
  expectRefusedResult(BuildInNewBlock{});
  expectRefusedResult(CopyIn{});
}

TEST(ByteStorage, IsRefusedIfTheKernelCopiesALocalOneOut) {
  EXPECT_THAT(messageOf<GraphError>([&] { testDevice().run(AssignLocal{}); }), HasSubstr("left a pointer"));
}

struct RHIZOME_KERNEL Read {
  Slot storage;
  int first = 0;
  void gpuMethod() {
    const Ints& view = reinterpret_cast<const Ints&>(storage);
    first = view.empty() ? -1 : view[0];
  }
};

TEST(ByteStorage, IsRefusedIfTheHostLeftAPointerInIt) {
  std::vector<int> values{4, 5};
  Read kernel;
  Mirror mirror(testDevice());
  mirror.run(kernel);
  testDevice().run(kernel);
  EXPECT_EQ(kernel.first, -1);

  new (kernel.storage.bytes) Ints(values);
  const auto isRefusal = AllOf(HasSubstr("storage.bytes[0]"), HasSubstr("these bytes hold a pointer"));
  EXPECT_THAT(messageOf<GraphError>([&] { testDevice().run(kernel); }), isRefusal);
  EXPECT_THAT(messageOf<GraphError>([&] { DeviceGroup{testDevice(), testDevice()}.run(kernel); }), isRefusal);
  EXPECT_THAT(messageOf<GraphError>([&] { Mirror(testDevice()).run(kernel); }), isRefusal);
  EXPECT_THAT(messageOf<GraphError>([&] { mirror.push(kernel); }), HasSubstr("these bytes hold a pointer"));
}

/// Its bytes hold a host's address before, and every small multiple of eight after.
struct RHIZOME_KERNEL Innocent {
  std::vector<std::byte> bytes = std::vector<std::byte>(8 * 1024);
  std::vector<int> values{4, 5};
  Ints view = values;
  void* context = &view;

  void gpuMethod() {
    Slot local;
    new (local.bytes) Ints(*static_cast<Ints*>(context));
    const std::size_t count = std::launder(reinterpret_cast<Ints*>(local.bytes))->size() + view.size();
    new (&bytes[8 * globalId()]) std::size_t(2 * count * globalId());
  }
};

TEST(ByteStorage, MayHoldNumbersThatLookLikePointers) {
  Innocent kernel;
  new (kernel.bytes.data()) void*(&kernel);
  Mirror mirror(testDevice());
  mirror.run(kernel, 1024);
  testDevice().run(kernel, 1024);
  EXPECT_EQ(*reinterpret_cast<std::size_t*>(&kernel.bytes[8 * 100]), 800U);
  std::ranges::fill(kernel.bytes, std::byte());
  mirror.pull();
  EXPECT_EQ(*reinterpret_cast<std::size_t*>(&kernel.bytes[8 * 100]), 800U);
}

struct RHIZOME_KERNEL Pool {
  struct Node {
    Node* next;
    std::size_t value;
  };
  alignas(Node) std::byte bytes[200 * sizeof(Node)]{};
  std::size_t used = 0;
  Node* head = nullptr;

  void gpuMethod() {
    for (int added = 0; added < 100; ++added, ++used) head = new (&bytes[used * sizeof(Node)]) Node{head, 16 * used};
  }
};

TEST(ByteStorage, MayBeAPoolThatTypedPointersReach) {
  Pool kernel;
  testDevice().run(kernel);
  testDevice().run(kernel);
  std::size_t count = 200;
  for (const Pool::Node* node = kernel.head; node; node = node->next) EXPECT_EQ(node->value, 16 * --count);
  EXPECT_EQ(count, 0U);
}

}  // namespace rhizome::testing::storage
