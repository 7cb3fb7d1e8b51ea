// Targets and hidden classes that only a static library knows.
#include <vector>

#include "targets.hpp"

namespace {

struct Entry {
  int amount;
};

struct Unequal {
#ifdef __RHIZOME_TRANSLATOR__
  int value = 0;
#else
  long value = 0;
#endif
};

}  // namespace

Callback fromLibrary() {
  return [inner = fromHeader(4), entry = Entry{5}](int x) { return inner(x) + entry.amount; };
}

Callback withOtherLayout() {
  return [unequal = Unequal()](int) { return static_cast<int>(unequal.value); };
}

struct Account::Owned {
  std::vector<Entry> entries;
};

struct Account::Shared {
  int total = 0;
};

struct Account::Raw {
  int total = 0;
};

Account::Account() : owned_(std::make_unique<Owned>()), shared_(std::make_shared<Shared>()), raw_(new Raw) {}

Account::~Account() { delete raw_; }

void Account::deposit(int amount) {
  owned_->entries.push_back({amount});
  shared_->total += amount;
  raw_->total += amount;
}

int Account::balances() const {
  int total = shared_->total + raw_->total;
  for (const Entry& entry : owned_->entries) total += entry.amount;
  return total;
}
