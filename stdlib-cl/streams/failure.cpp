// `std::ios_base::failure`.
#include <ios>

namespace rhizome::device {

struct IostreamCategory final : std::error_category {
  const char* name() const noexcept override;
  std::string message(int number) const override {
    return number == static_cast<int>(std::io_errc::stream) ? "iostream error" : "Unknown error";
  }
};

const char* IostreamCategory::name() const noexcept { return "iostream"; }

[[clang::no_destroy]] extern constinit const IostreamCategory iostreamCategory{};

}  // namespace rhizome::device

namespace std {

const error_category& iostream_category() noexcept { return rhizome::device::iostreamCategory; }

ios_base::failure::failure(const string& message) : failure(message.c_str()) {}
ios_base::failure::failure(const string& message, const error_code& code) : failure(message.c_str(), code) {}
ios_base::failure::failure(const char* message, const error_code& code) : system_error(code, message) {}
ios_base::failure::~failure() noexcept = default;
const char* ios_base::failure::what() const noexcept { return system_error::what(); }

void __throw_ios_failure(const char* message) { throw ios_base::failure(message); }

}  // namespace std
