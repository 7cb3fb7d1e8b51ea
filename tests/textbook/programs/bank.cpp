// An account that guards its balance, and tells its observers.
#include <functional>
#include <iostream>
#include <mutex>
#include <vector>

class Account {
 public:
  void observe(std::function<void(long)> observer) { observers.push_back(std::move(observer)); }

  bool change(long amount) {
    const std::lock_guard<std::mutex> lock(guard);
    if (balance + amount < 0) return false;
    balance += amount;
    for (const auto& observer : observers) observer(balance);
    return true;
  }

 private:
  std::mutex guard;
  long balance = 0;
  std::vector<std::function<void(long)>> observers;
};

int nextReceipt() {
  thread_local int receipts = 1000;
  return ++receipts;
}

int main() {
  Account account;
  account.observe([](long balance) { std::cout << "receipt " << nextReceipt() << ": " << balance << '\n'; });
  int refused = 0;
  for (long amount : {500, -120, -900, 45}) refused += !account.change(amount);
  std::cout << refused << " refused\n";
  return refused;
}
