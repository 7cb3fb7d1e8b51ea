// Where a mirror puts the nodes of maps and trees, and which calls leave them packed.
#include <unordered_map>

#include "rhizome/rhizome.hpp"
#include "runtime/mirror/eviction.hpp"
#include "runtime/mirror/headers.hpp"
#include "runtime/mirror/launch.hpp"
#include "runtime/mirror/pull.hpp"
#include "runtime/mirror/resident_roots.hpp"
#include "tests/mirror/fake_device.hpp"

namespace rhizome::runtime::testing {

struct Fork {
  std::unique_ptr<Fork> left, right;
  long value = 0;
};

struct RHIZOME_KERNEL Consult {
  std::unique_ptr<Fork> tree;
  std::unordered_map<int, int> table;
  std::vector<long> found{0};
  void gpuMethod() { found[0] = table.find(1)->second + tree->left->right->value; }
};

class PackedMirrorParts : public ::testing::Test {
 protected:
  static constexpr int count = 20'000;

  /// It numbers the nodes depth first.
  std::unique_ptr<Fork> grow(int size) {
    if (size == 0) return nullptr;
    auto fork = std::make_unique<Fork>();
    fork->value = forks++;
    fork->left = grow(size / 3);
    fork->right = grow(size - 1 - size / 3);
    return fork;
  }

  PackedMirrorParts() {
    std::ignore = findType(&detail::typeRoot<detail::HeapNotes>);  // As a `Mirror` does, to have frees noticed.
    kernel.tree = grow(count);
    for (int key = 0; key < count; ++key) kernel.table[key * 7919 % 100'003] = key;
    std::unique_lock lock(device.mutex());
    state.buffer.startCall(Phase::Serialize);
    Cancellation never({}, "");
    launchResident(state, cache, lock, {detail::anyKernel(&kernel), detail::MirroredKernel::Form::One, false}, 1, {},
                   never);
  }

  template <class T>
  T onDevice(const void* host) {
    return state.buffer.read<T>(addressOf(host) + state.residents.atHost(addressOf(host))->shift());
  }
  Region whole() {
    const TypeHandle type = findType(&detail::typeRoot<Consult>);
    return rootsOf(type.module->plans(nullptr), type.type, &kernel).front();
  }

  void expectNodesInOrder(std::uint64_t header) {
    ASSERT_EQ(state.residents.packed().size(), 2U);
    constexpr std::uint64_t firstNodeOffset = 16;
    auto node = onDevice<Address>(reinterpret_cast<std::byte*>(&kernel.table) + firstNodeOffset);
    for (auto entry = kernel.table.begin(); entry != kernel.table.end(); node += 16 + header) {
      ASSERT_EQ(state.buffer.read<int>(node + sizeof(Address)), entry->first);
      ASSERT_EQ(state.buffer.read<Address>(node), ++entry == kernel.table.end() ? 0 : node + 16 + header);
    }
    const std::uint64_t stride = header == 0 ? sizeof(Fork) : alignUp(sizeof(Fork), header) + header;
    const auto first = onDevice<Address>(&kernel.tree->left);
    for (long index = 1; index < count; ++index) {
      const Address fork = first + (index - 1) * stride;
      ASSERT_EQ(state.buffer.read<long>(fork + 2 * sizeof(Address)), index);
      if (const auto left = state.buffer.read<Address>(fork)) {
        ASSERT_EQ(left, fork + stride);
      }
    }
  }

  long forks = 0;
  Consult kernel;
  FakeDevice device;
  mirror::MirrorState state{findType(&detail::kernelRoot<Consult>).module, device};
  mirror::LaunchCache cache{state};
};

TEST_F(PackedMirrorParts, NodesLieInTheOrderOfAWalkWithAndWithoutHeaders) {
  expectNodesInOrder(0);
  mirror::addHeaders(state);
  expectNodesInOrder(sizeof(format::BlockHeader));
}

TEST_F(PackedMirrorParts, NodesStayPackedThroughPushPullAndForget) {
  const std::size_t few = state.residents.listOnDevice().size();
  EXPECT_LT(few, 10U);
  kernel.table[-1] = 0;
  mirror::push(state, heldRegionsOf(state, whole()));
  state.buffer.flush();
  for (const auto& array : state.residents.packed()) state.residents.written.add(array->allocation);
  kernel.table[-1] = 5;
  pullEverything(state);
  EXPECT_EQ(kernel.table[-1], 0);
  EXPECT_EQ(state.residents.listOnDevice().size(), few);
  expectNodesInOrder(0);

  mirror::forget(state, whole());
  EXPECT_TRUE(state.residents.packed().empty());
  EXPECT_LT(state.buffer.top(), 4096U);
}

}  // namespace rhizome::runtime::testing
