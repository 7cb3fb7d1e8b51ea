// Error categories, and `std::system_error`. The runtime knows the two standard categories by name, and pairs them
// with the host's ("runtime/types/library_objects.hpp").
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string>
#include <system_error>

#include "stdlib-cl/device.hpp"

namespace rhizome::device {
namespace {

/// Whether `std::errc` has the number, or it is 0.
bool isPortable(int number) {
  constexpr std::pair<int, int> ranges[] = {{0, EFAULT},
                                            {EBUSY, ELOOP},
                                            {ENOMSG, EIDRM},
                                            {ENOSTR, ENOSR},
                                            {ENOLINK, ENOLINK},
                                            {EPROTO, EPROTO},
                                            {EBADMSG, EOVERFLOW},
                                            {EILSEQ, EILSEQ},
                                            {ENOTSOCK, EPROTONOSUPPORT},
                                            {ENOTSUP, ENOTSUP},
                                            {EAFNOSUPPORT, ENOTCONN},
                                            {ETIMEDOUT, ECONNREFUSED},
                                            {EHOSTUNREACH, EINPROGRESS},
                                            {ECANCELED, ECANCELED},
                                            {EOWNERDEAD, ENOTRECOVERABLE}};
  return std::ranges::any_of(ranges, [&](auto range) { return range.first <= number && number <= range.second; });
}

}  // namespace

struct GenericCategory final : std::error_category {
  const char* name() const noexcept override;
  std::string message(int number) const override { return std::strerror(number); }
};

struct SystemCategory final : std::error_category {
  const char* name() const noexcept override;
  std::string message(int number) const override { return std::strerror(number); }
  std::error_condition default_error_condition(int number) const noexcept override {
    return {number, isPortable(number) ? std::generic_category() : *this};
  }
};

const char* GenericCategory::name() const noexcept { return "generic"; }
const char* SystemCategory::name() const noexcept { return "system"; }

[[clang::no_destroy]] extern constinit const GenericCategory genericCategory{};
[[clang::no_destroy]] extern constinit const SystemCategory systemCategory{};

}  // namespace rhizome::device

namespace std {
inline namespace _V2 {

const error_category& generic_category() noexcept { return rhizome::device::genericCategory; }
const error_category& system_category() noexcept { return rhizome::device::systemCategory; }

error_category::~error_category() = default;

__cow_string error_category::_M_message(int number) const {
  const string text = message(number);
  return {text.data(), text.size()};
}

error_condition error_category::default_error_condition(int number) const noexcept { return {number, *this}; }

bool error_category::equivalent(int number, const error_condition& condition) const noexcept {
  return default_error_condition(number) == condition;
}

bool error_category::equivalent(const error_code& code, int number) const noexcept {
  return *this == code.category() && code.value() == number;
}

}  // namespace _V2

error_condition error_code::default_error_condition() const noexcept {
  return category().default_error_condition(value());
}

system_error::~system_error() noexcept = default;

}  // namespace std
