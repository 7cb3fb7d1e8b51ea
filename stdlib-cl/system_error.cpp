// Error categories, and `std::system_error`.
#include <system_error>

namespace std {
inline namespace _V2 {

error_category::~error_category() = default;

error_condition error_category::default_error_condition(int number) const noexcept { return {number, *this}; }

bool error_category::equivalent(int number, const error_condition& condition) const noexcept {
  return default_error_condition(number) == condition;
}

bool error_category::equivalent(const error_code& code, int number) const noexcept {
  return *this == code.category() && code.value() == number;
}

}  // namespace _V2

system_error::~system_error() noexcept = default;

}  // namespace std
