// `std::function` and `std::any` as fields, captures and variables. Every target of a signature in this program becomes
// part of the kernels that hold one, so these tests have signatures of their own.
#include <any>
#include <fstream>
#include <functional>
#include <map>

#include "tests/kernels/every_way.hpp"

namespace rhizome::testing {
namespace {

struct Amount {
  long value;
};
using Rate = std::function<long(Amount)>;

long doubled(Amount amount) { return 2 * amount.value; }
long weighted(const long* weights, Amount amount) { return weights[2] * amount.value; }

struct Tariff {
  long base = 0;
  std::vector<long> steps = {};

  long operator()(Amount amount) const { return base + amount.value; }
  [[nodiscard]] long stepped(Amount amount) const { return steps.back() + amount.value; }
};

long surcharge = 1000;
Rate standardRate;

/// It cannot be copied, so no launch may take it along needlessly.
union {
  long number;
  long* pointer;
} untravelled{7};

struct RHIZOME_KERNEL ApplyRates {
  std::vector<Rate> rates;
  std::vector<long> results;
  std::size_t skipped = SIZE_MAX;

  void gpuMethod() {
    const std::size_t i = globalId();
    if (i != skipped) results[i] = rates[i] ? rates[i]({10}) : standardRate({10});
  }
};

ApplyRates applying(std::vector<Rate> rates) {
  const std::size_t count = rates.size();
  return {std::move(rates), std::vector<long>(count)};
}

using Holders = EveryWay;
INSTANTIATE_TEST_SUITE_P(, Holders, allWays, nameOfWay);

TEST_P(Holders, CallEveryKindOfTarget) {
  standardRate = [](Amount amount) { return -amount.value; };
  long gain = 3;
  const std::vector<long> weights{1, 2, 4};
  const Tariff tariff{5, {6, 7}};
  const Rate inner = tariff;
  Rate factorial = [&](Amount n) { return n.value < 2 ? 1 : n.value * factorial({n.value - 1}); };
  ApplyRates kernel = applying({
      {},
      doubled,
      &Amount::value,
      std::mem_fn(&Amount::value),
      [&gain](Amount amount) { return gain * amount.value; },
      [weights](auto amount) { return weights[1] + amount.value; },
      [first = weights.data()](Amount amount) { return first[2] + amount.value; },
      [calls = 0L](Amount) mutable { return ++calls; },
      [inner, share = std::make_shared<long>(100)](Amount amount) { return inner(amount) + *share; },
      [](Amount amount) { return surcharge + amount.value; },
      std::cref(tariff),
      std::bind(&Tariff::stepped, tariff, std::placeholders::_1),  // NOLINT(modernize-avoid-bind)
      std::bind(weighted, weights.data(), std::placeholders::_1),  // NOLINT(modernize-avoid-bind)
      std::not_fn(doubled),
      factorial,
  });
  launch(kernel, kernel.rates.size());
  EXPECT_THAT(kernel.results, ElementsAre(-10, 20, 10, 10, 30, 12, 14, 1, 115, 1010, 15, 17, 40, 0, 3628800));
  EXPECT_EQ(kernel.rates[7]({}), 2);
  EXPECT_TRUE(RunsLikeHost(kernel, kernel.rates.size()));
}

TEST_P(Holders, MayBeSoManyThatTheyArePacked) {
  std::vector<Rate> rates;
  for (long i = 0; i < 3000; ++i) {
    if (i % 2 == 0)
      rates.emplace_back([i](Amount) mutable { return i++; });
    else
      rates.emplace_back([row = std::vector{i}](Amount) mutable { return surcharge + row[0]++; });
  }
  ApplyRates kernel = applying(std::move(rates));
  launch(kernel, 3000);
  for (long i = 0; i < 3000; ++i) {
    ASSERT_EQ(kernel.results[i], i + i % 2 * surcharge);
    ASSERT_EQ(kernel.rates[i]({}), kernel.results[i] + 1);
  }
}

TEST_P(Holders, StopALaunchOnlyForTheTargetsThatItMeets) {
  ApplyRates kernel = applying({doubled, [](Amount) -> long { return std::ifstream("rates").get(); }});
  EXPECT_THAT(messageOf<KernelFault>([&] { launch(kernel, 2); }), HasSubstr("cannot run on a device"));
  kernel.skipped = 1;
  launch(kernel, 2);
  EXPECT_THAT(kernel.results, ElementsAre(20, 0));

  kernel.rates[1] = [](Amount) { return untravelled.number; };
  EXPECT_THAT(messageOf<GraphError>([&] { launch(kernel, 2); }), HasSubstr("untravelled'"));
  kernel.rates[1] = [copy = untravelled, text = std::string()](Amount) { return copy.number + std::ssize(text); };
  EXPECT_THAT(messageOf<GraphError>([&] { launch(kernel, 2); }), HasSubstr("'rates[1].copy'"));
  kernel.rates[1] = doubled;
  launch(kernel, 2);
}

struct Offer {
  std::function<long(Offer&)> price;
  std::any note;
};

struct FixedPrice {
  long value;
  long operator()(Offer&) const { return value; }
};

long discount = 1;

struct RHIZOME_KERNEL EditOffers {
  std::map<int, Offer> offers;
  std::any small;
  std::any large;
  std::any wrong;
  bool throws = false;

  void gpuMethod() {
    if (throws) throw Offer{[text = std::string(30, 'x')](Offer&) { return std::ssize(text); }, 5};
    offers[3] = offers[0];
    offers[0].price.swap(offers[1].price);
    offers[0].price.target<FixedPrice>()->value += 1;
    offers[4].price = std::move(offers[2].price);
    offers[2].price = [terms = std::vector{offers[3].price(offers[3])}](Offer&) { return terms[0] - discount; };
    offers[1].note.reset();
    offers[2].note.emplace<std::vector<int>>(3, 9);
    if (small.type() == typeid(int)) ++std::any_cast<int&>(small);
    std::any_cast<std::string&>(large) += '!';
    std::swap(small, large);
    if (wrong.has_value()) std::ignore = std::any_cast<int>(wrong);
  }
};

EditOffers offersSharing(const std::shared_ptr<long>& share) {
  EditOffers kernel;
  kernel.offers[0] = {[share](Offer&) { return *share; }, std::string(40, 'a')};
  kernel.offers[1] = {FixedPrice{7}, share};
  kernel.offers[2] = {[&self = kernel.offers[2].note](Offer&) { return self.has_value() ? 1L : 0L; }, {}};
  kernel.small = 1;
  kernel.large = std::string(40, 'b');
  return kernel;
}

TEST_P(Holders, AreCopiedMovedMadeAndDestroyedOnTheDevice) {
  const auto share = std::make_shared<long>(50);
  EditOffers kernel = offersSharing(share);
  launch(kernel);
  std::vector<long> prices;
  prices.reserve(kernel.offers.size());
  for (auto& [key, offer] : kernel.offers) prices.push_back(offer.price(offer));
  EXPECT_THAT(prices, ElementsAre(8, 50, 49, 50, 1));
  EXPECT_EQ(std::any_cast<std::string>(kernel.offers[3].note), std::string(40, 'a'));
  EXPECT_THAT(std::any_cast<std::vector<int>>(kernel.offers[2].note), ElementsAre(9, 9, 9));
  EXPECT_EQ(std::any_cast<std::string>(kernel.small), std::string(40, 'b') + '!');
  EXPECT_EQ(std::any_cast<int>(kernel.large), 2);
  EXPECT_EQ(share.use_count(), 3);
  kernel.offers.clear();
  EXPECT_EQ(share.use_count(), 1);
}

TEST(HoldersInLaunches, AreVerifiedAndThrown) {
  const auto share = std::make_shared<long>(50);
  EXPECT_TRUE(RunsLikeHost(offersSharing(share)));
  EditOffers kernel = offersSharing(share);
  kernel.wrong = 1.5;
  EXPECT_THROW(testDevice().run(kernel), std::bad_any_cast);
  kernel.throws = true;
  auto thrown = thrownBy<Offer>([&] { testDevice().run(kernel); });
  EXPECT_EQ(thrown.price(thrown), 30);
  EXPECT_EQ(std::any_cast<int>(thrown.note), 5);
}

TEST(HoldersOnMirrors, TakeAPushedTargetWithItsVariables) {
  Mirror mirror(testDevice());
  ApplyRates kernel = applying({doubled, Tariff{1}});
  mirror.run(kernel, 2);
  kernel.rates = {Tariff{2}, [](Amount amount) { return surcharge - amount.value; }};
  mirror.push(kernel);
  mirror.run(kernel, 2);
  mirror.pull(kernel);
  EXPECT_THAT(kernel.results, ElementsAre(12, 990));
}

TEST(HoldersOnMirrors, FollowTheHost) {
  Mirror mirror(testDevice());
  std::function<short(short)> step;
  short result = 0;
  const auto resultOfLaunch = [&] {
    mirror.run([&] { result = step(1); });
    return result;
  };
  short a = 1;
  short b = 2;
  short c = 3;
  step = [&a](short x) -> short { return x + a; };
  EXPECT_EQ(resultOfLaunch(), 2);
  a = 10;
  EXPECT_EQ(resultOfLaunch(), 11);
  step = [&](short x) -> short { return x + a + b + c; };
  EXPECT_EQ(resultOfLaunch(), 16);
  c = 30;
  EXPECT_EQ(resultOfLaunch(), 43);
  for (short i = 0; i < 3; ++i) {
    step = [terms = std::vector{i}](short x) -> short { return x + terms[0] + discount; };
    EXPECT_EQ(resultOfLaunch(), i + 2);
  }
  step = [calls = short{}, padding = std::array<long, 4>{}](short) mutable -> short { return ++calls + padding[0]; };
  EXPECT_EQ(resultOfLaunch(), 1);
  EXPECT_EQ(step(0), 2);
  EXPECT_EQ(resultOfLaunch(), 3);
  step = [calls = short{}](short) mutable { return ++calls; };
  EXPECT_EQ(resultOfLaunch(), 1);
  EXPECT_EQ(step(0), 2);
  EXPECT_EQ(resultOfLaunch(), 3);
  step = nullptr;
  EXPECT_THROW(resultOfLaunch(), std::bad_function_call);
}

TEST(HoldersOnMirrors, KeepATargetThatOneKernelMakesForAnother) {
  Mirror mirror(testDevice());
  std::vector<std::function<char(char)>> made(1);
  char result = 0;
  const auto call = [&] { result = made[0] ? made[0](1) : 'e'; };
  mirror.run(call);
  mirror.run([&] { made[0] = [offset = result](char x) -> char { return offset + x + discount; }; });
  mirror.run(call);
  EXPECT_EQ(result, 'g');
  mirror.pull();
  EXPECT_EQ(made[0](2), 'h');
}

}  // namespace
}  // namespace rhizome::testing
