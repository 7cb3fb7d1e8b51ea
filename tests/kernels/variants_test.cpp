// What `std::bad_variant_access` says when it leaves a kernel.
#include <string>
#include <variant>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

struct Refusing {
  Refusing() = default;
  explicit Refusing(int code) { throw code; }
  std::string text;
};

enum class VariantUse { Get, Visit, VisitAs };

/// A kernel with a handler throws the exception itself. For any other, the host builds it.
template <bool hasHandler>
struct RHIZOME_KERNEL MisuseVariant {
  std::variant<int, Refusing> value;
  VariantUse use = VariantUse::Get;
  std::size_t size = 0;

  void misuse() {
    const auto sizeOf = [](const auto& held) { return sizeof held; };
    if (use == VariantUse::Get) size = std::get<Refusing>(value).text.size();
    if (use == VariantUse::Visit) size = std::visit(sizeOf, value);
    if (use == VariantUse::VisitAs) size = std::visit<std::size_t>(sizeOf, value);
  }

  void gpuMethod() {
    if constexpr (hasHandler) {
      try {
        misuse();
      } catch (int) {
        size = 0;
      }
    } else {
      misuse();
    }
  }
};

template <bool hasHandler>
void checkVariantMessages() {
  MisuseVariant<hasHandler> kernel;
  const auto check = [&](VariantUse use) {
    kernel.use = use;
    EXPECT_EQ(messageOf<std::bad_variant_access>([&] { testDevice().run(kernel); }),
              messageOf<std::bad_variant_access>([&] { kernel.gpuMethod(); }));
  };
  check(VariantUse::Get);
  EXPECT_THROW(kernel.value.template emplace<Refusing>(1), int);
  for (const VariantUse use : {VariantUse::Get, VariantUse::Visit, VariantUse::VisitAs}) check(use);
}

TEST(Variants, FailWithTheHostsMessage) { checkVariantMessages<false>(); }
TEST(Variants, FailWithTheHostsMessagePastAHandler) { checkVariantMessages<true>(); }

}  // namespace
}  // namespace rhizome::testing
