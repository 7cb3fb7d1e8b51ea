// Finding residents by address, and what goes with them when they change.
#include "runtime/mirror/residency_map.hpp"

#include <gmock/gmock.h>

namespace rhizome::runtime::mirror {

using ::testing::ElementsAre;

TEST(ResidencyMaps, FindAResidentByItsBytesOrItsEnd) {
  ResidencyMap map;
  Resident& first = map.add({{100, 5000, 16}});
  Resident& second = map.add({{116, 4000, 8}});
  EXPECT_EQ(map.atHost(99), nullptr);
  EXPECT_EQ(map.atHost(115), &first);
  EXPECT_EQ(map.atHost(116), &second);
  EXPECT_EQ(map.atHost(124), &second);
  EXPECT_EQ(map.atDevice(5016), &first);
  EXPECT_EQ(map.atDevice(4009), nullptr);
  EXPECT_EQ(map.holding({110, 120}), nullptr);
  EXPECT_THAT(map.overlapping({110, 120}), ElementsAre(&first, &second));
  EXPECT_THAT(map.overlapping({116, 200}), ElementsAre(&second));
  EXPECT_EQ(5004 - map.mappingAt(5004)->shift(), 104U);
}

TEST(ResidencyMaps, KnowAnOrphanOnlyOnTheDevice) {
  ResidencyMap map;
  Resident& orphan = map.add({{100, 5000, 16}});
  map.setStatus(orphan, Resident::Status::Orphan);
  EXPECT_EQ(map.atHost(100), nullptr);
  EXPECT_EQ(map.atDevice(5000), &orphan);
  EXPECT_FALSE(map.mappingAt(5000));
  EXPECT_EQ(map.generation, 1U);
}

TEST(ResidencyMaps, MoveOrDropWhatTheyKnowOfAResidentsBytes) {
  ResidencyMap map;
  Resident& moved = map.add({{100, 5000, 16}, {4984, 5016}});
  Resident& removed = map.add({{200, 6000, 16}, {5984, 6016}});
  map.written.add({5004, 5008});
  map.written.add({6000, 6016});
  map.merge(moved, 2000);
  map.remove(removed);
  EXPECT_THAT(map.written.list(), ElementsAre(AddressRange{7004, 7008}));
  EXPECT_TRUE(map.listOnDevice().empty());
}

TEST(ResidencyMaps, SeeThatAContainerHasLeftItsArray) {
  std::vector<int> values(4);
  ResidencyMap map;
  map.add({{addressOf(&values), 1000, sizeof(std::vector<int>)}});
  Resident& array = map.add({{addressOf(values.data()), 2000, 16}});
  array.isArrayOfOwner = true;
  array.ownerSlot = addressOf(&values);
  EXPECT_FALSE(map.isAbandoned(array));
  values.resize(100);
  EXPECT_TRUE(map.isAbandoned(array));
}

TEST(ResidencyMaps, KeepAControlBlockReadableAfterItsObjectDies) {
  auto shared = std::make_shared<int>();
  const Address block = load(reinterpret_cast<const std::byte*>(&shared) + sizeof(Address));
  ResidencyMap map;
  const Resident& resident = map.add({{block, 1000, 24}, {}, {}, Ownership::Shared});
  EXPECT_EQ(hostCounts(resident), (Counts{1, 1}));
  shared.reset();
  EXPECT_EQ(hostCounts(resident), Counts());
}

}  // namespace rhizome::runtime::mirror
