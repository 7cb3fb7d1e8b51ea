// What targets.cpp shares with a static library.
#pragma once

#include <functional>
#include <memory>

using Callback = std::function<int(int)>;

inline Callback fromHeader(int value) {
  return [value](int) { return value; };
}

Callback fromLibrary();
Callback withOtherLayout();
Callback untranslated();

/// Only the library completes its classes.
class Account {
 public:
  Account();
  Account(const Account&) = delete;
  ~Account();

  void deposit(int amount);
  [[nodiscard]] int balances() const;

 private:
  struct Owned;
  struct Shared;
  struct Raw;

  std::unique_ptr<Owned> owned_;
  std::shared_ptr<Shared> shared_;
  Raw* raw_;
};
