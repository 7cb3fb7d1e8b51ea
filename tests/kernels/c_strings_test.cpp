// <cstring> and <cwchar> against the host.
#include <array>
#include <cstring>
#include <cwchar>
#include <string_view>

#include "tests/kernels/mapping.hpp"

namespace rhizome::testing {
namespace {

using ShortText = std::array<char, 16>;

std::vector<std::array<ShortText, 2>> pairsOfTexts() {
  const std::vector<ShortText> texts{{""}, {"a"}, {"ab"}, {"abcab"}, {"b, a,,c"}, {", "}, {"\xe9t\xe9"}};
  std::vector<std::array<ShortText, 2>> pairs;
  for (const ShortText& first : texts)
    for (const ShortText& second : texts) pairs.push_back({first, second});
  return pairs;
}

TEST(CStrings, ComparingAndSearchingEqualTheHosts) {
  EXPECT_TRUE(MapsLikeHost(pairsOfTexts(), [](const auto& in) {
    const char* x = in[0].data();
    const char* y = in[1].data();
    const auto sign = [](int order) { return long{order > 0} - long{order < 0}; };
    const auto offset = [x](const void* found) { return found ? static_cast<const char*>(found) - x : -1; };
    return std::array<long, 12>{long(std::strlen(x)),          sign(std::strcmp(x, y)),
                                sign(std::strncmp(x, y, 2)),   sign(std::memcmp(x, y, std::strlen(y))),
                                offset(std::strchr(x, *y)),    offset(std::strrchr(x, *y)),
                                offset(std::memchr(x, *y, 4)), offset(std::strstr(x, y)),
                                offset(std::strpbrk(x, y)),    long(std::strspn(x, y)),
                                long(std::strcspn(x, y)),      long(std::string_view(x).rfind(y))};
  }));
}

TEST(CStrings, CopyingAndSplittingEqualTheHosts) {
  EXPECT_TRUE(MapsLikeHost(pairsOfTexts(), [](const auto& in) {
    std::array<char, 64> text{};
    text.fill('#');
    std::strncpy(&text[40], in[0].data(), 16);
    std::strncat(std::strcat(std::strcpy(text.data(), in[0].data()), in[1].data()), in[0].data(),
                 std::strlen(in[1].data()));
    std::memmove(&text[25], &text[20], 20 + std::strlen(in[1].data()));
    int tokens = 0;
    char* rest = nullptr;
    for (char* start = text.data(); strtok_r(start, ", ", &rest); start = nullptr) ++tokens;

    std::array<wchar_t, 17> wide{};
    std::wmemset(wide.data(), L'é', std::strlen(in[0].data()));
    return std::pair(text,
                     std::array<long, 3>{tokens, long(std::wcslen(wide.data())), std::wcscmp(wide.data(), L"éé") < 0});
  }));
}

}  // namespace
}  // namespace rhizome::testing
