// What the host may do to the nodes of a container that a mirror holds packed.
#include <map>
#include <string>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing::packed_nodes_on_the_host {

struct Record {
  long count = 0;
  std::vector<int> terms;
  std::string text;
  bool operator==(const Record&) const = default;
};
using Records = std::map<int, Record>;

Records someRecords() {
  Records records;
  for (int key = 0; key < 1500; ++key)
    records[key] = {key, std::vector(1 + key % 4, key), std::string(key % 3 * 10, 'a')};
  return records;
}

auto addingUp(Records& records) {
  return [&records] {
    for (auto& [key, record] : records)
      for (const int term : record.terms) record.count += term + static_cast<long>(record.text.size());
  };
}

TEST(PackedNodes, MayBeErasedAndPushed) {
  Records records = someRecords(), expected = records;
  Mirror mirror(testDevice());
  for (const int key : {7, 5, 6}) {
    mirror.run(addingUp(records));
    addingUp(expected)();
    mirror.pull();
    for (Records* one : {&records, &expected}) one->erase(key);
    mirror.push(records);
  }
  mirror.pull();
  EXPECT_TRUE(records == expected);
}

TEST(PackedNodes, KeepNewVectorsThoughOneTakesTheBlockOfAnother) {
  Records records = someRecords();
  Mirror mirror(testDevice());
  mirror.run(addingUp(records));
  records[6].terms = std::vector(2, 56);
  records[1].terms = std::vector(1, 51);
  mirror.run(addingUp(records));
  mirror.pull();
  EXPECT_THAT(records[6].terms, ElementsAre(56, 56));
  EXPECT_THAT(records[1].terms, ElementsAre(51));
  EXPECT_EQ(records[6].count, 6 + 3 * 6 + 2 * 56);
}

TEST(PackedNodes, AreMissedThoughAnotherMirrorWatchesTheirAddress) {
  Records records = someRecords();
  Mirror mirror(testDevice()), other(testDevice());
  mirror.run(addingUp(records));
  records[6].terms = std::vector<int>();
  std::vector<int> reuser(3, 1);
  other.run([&reuser] { ++reuser[0]; });
  mirror.run(addingUp(records));
  mirror.pull();
  EXPECT_THAT(records[6].terms, ElementsAre());
  EXPECT_EQ(records[6].count, 6 + 3 * 6);
}

}  // namespace rhizome::testing::packed_nodes_on_the_host
