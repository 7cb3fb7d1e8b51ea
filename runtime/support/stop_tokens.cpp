// Keeps the `std::stop_token`s that `StopToken`s stand for. Of one whose answer is final, only that bit remains.
#include <map>
#include <mutex>
#include <vector>

#include "rhizome/options.hpp"

namespace rhizome {
namespace {

struct TokenTable {
  static constexpr std::uint64_t neverStopped = 0;
  static constexpr std::uint64_t alreadyStopped = 1;

  TokenTable() { stopped.request_stop(); }

  void dropDecided() {
    std::erase_if(undecided, [&](const auto& entry) {
      const bool isPossible = entry.second.stop_possible();
      wasStopped[entry.first] = entry.second.stop_requested();
      return wasStopped[entry.first] || !isPossible;
    });
  }

  std::mutex mutex;
  std::map<std::uint64_t, std::stop_token> undecided;
  std::vector<bool> wasStopped{false, true};  ///< By number.
  std::stop_source stopped;
};

/// It is never destroyed, since a static's destructor may launch.
TokenTable& tokenTable() {
  static auto* const table = new TokenTable;
  return *table;
}

}  // namespace

StopToken::StopToken(const std::stop_token& token) {
  if (!token.stop_possible()) return;
  number_ = TokenTable::alreadyStopped;
  if (token.stop_requested()) return;
  TokenTable& table = tokenTable();
  const std::scoped_lock lock(table.mutex);
  for (const auto& [number, known] : table.undecided) {
    if (known != token) continue;
    number_ = number;
    return;
  }
  table.dropDecided();
  number_ = table.wasStopped.size();
  table.wasStopped.push_back(false);
  table.undecided.emplace(number_, token);
}

StopToken::operator std::stop_token() const {
  if (number_ == TokenTable::neverStopped) return {};
  TokenTable& table = tokenTable();
  const std::scoped_lock lock(table.mutex);
  if (const auto found = table.undecided.find(number_); found != table.undecided.end()) return found->second;
  return number_ < table.wasStopped.size() && table.wasStopped[number_] ? table.stopped.get_token() : std::stop_token();
}

}  // namespace rhizome
