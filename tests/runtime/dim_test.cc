#include <cmath>
#include <random>

#include "opforge/core/dim_math.h"
#include "opforge/core/index_map.h"
#include "tests/runtime/support.h"

namespace opforge::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Dim D(std::string_view text) { return Ok(Dim::Parse(text)); }

TEST(Dim, SimplifiesToANormalForm) {
  const std::pair<const char*, const char*> cases[] = {
      {"2 * k // 2", "k"},
      {"(a + b) * (a - b)", "a * a - b * b"},
      {"n * 3 * (h + 1) // (h + 1)", "3 * n"},
      {"6 * n * c // (4 * c)", "n + n // 2"},
      {"(h - 1) // 2 + 1", "(h + 1) // 2"},
      {"(h // 2 + 1) // 3", "(h + 2) // 6"},
      {"(4 * k + 6) % 4", "2"},
      {"min(n, n + 1)", "n"},
      {"max(n, 0)", "n"},
      {"min(min(n, m), m)", "min(m, n)"},
      {"min(n, 9223372036854775807)", "n"},
      {"5 - n", "5 - n"},
      {"None * 0", "0"},
      {"? + 1", "None"},
      {"-7 // 2", "-4"},
      {"-9223372036854775808", "-9223372036854775808"},
  };
  for (const auto& [text, simplified] : cases) EXPECT_EQ(D(text).ToString(), simplified) << text;
}

TEST(Dim, ComparisonsAreDecidedOnlyWhenCertain) {
  EXPECT_EQ(dims::Less(D("n"), 0), Truth::kFalse);
  EXPECT_EQ(dims::Less(D("n"), D("n + 1")), Truth::kTrue);
  EXPECT_EQ(dims::Less(D("n"), 5), Truth::kUndecided);
  EXPECT_EQ(dims::Equal(D("2 * k"), 7), Truth::kFalse);
  EXPECT_EQ(dims::Equal(D("n"), D("m")), Truth::kUndecided);
  EXPECT_EQ(dims::Equal(Dim::Unknown(), Dim::Unknown()), Truth::kUndecided);
  EXPECT_EQ(dims::Unify(D("n"), 3), Dim(3));
  EXPECT_EQ(dims::Unify(Dim::Unknown(), D("n")), D("n"));
  EXPECT_EQ(dims::Unify(2, 3), std::nullopt);
}

TEST(Dim, RefusesWhatItCannotHold) {
  EXPECT_THAT(ErrorOf(dims::Mul(INT64_MAX, 2)), HasSubstr("overflows"));
  EXPECT_THAT(ErrorOf(dims::FloorDiv(INT64_MIN, -1)), HasSubstr("overflows"));
  EXPECT_THAT(ErrorOf(Dim::Parse("n % 0")), HasSubstr("division by zero"));
  EXPECT_THAT(ErrorOf(Dim::Parse("n / 2")), HasSubstr("divide with //"));
  EXPECT_THAT(ErrorOf(Dim::Parse("lambda")), HasSubstr("cannot name a size"));
  EXPECT_THAT(ErrorOf(Dim::Parse(std::string(100000, '('))), HasSubstr("nests"));
  std::string product = "1";
  for (int i = 0; i < 40; ++i) absl::StrAppend(&product, " * (a", i, " + b", i, ")");
  EXPECT_THAT(ErrorOf(Dim::Parse(product)), HasSubstr("terms and factors"));
}

// A random expression, with the value that it has for `numbers`.
struct Drawn {
  Dim dim;
  int64_t value;
};

Drawn Draw(std::mt19937& random, const DimBindings& numbers, int depth) {
  if (depth == 0) {
    const auto name = std::next(numbers.begin(), std::uniform_int_distribution(0, 2)(random));
    const int64_t number = std::uniform_int_distribution(-6, 8)(random);
    return random() % 2 == 0 ? Drawn{number, number} : Drawn{D(name->first), name->second.number()};
  }
  Drawn a = Draw(random, numbers, depth - 1);
  const Drawn b = Draw(random, numbers, static_cast<int>(random() % depth));
  const auto quotient = [&] {
    return static_cast<int64_t>(
        std::floor(static_cast<double>(a.value) / static_cast<double>(b.value)));
  };
  switch (random() % 8) {
    case 0:
      return {Ok(dims::Add(a.dim, b.dim)), a.value + b.value};
    case 1:
      return {Ok(dims::Sub(a.dim, b.dim)), a.value - b.value};
    case 2:
      return {Ok(dims::Mul(a.dim, b.dim)), a.value * b.value};
    case 3:
      return {Ok(dims::Min(a.dim, b.dim)), std::min(a.value, b.value)};
    case 4:
      return {Ok(dims::Max(a.dim, b.dim)), std::max(a.value, b.value)};
    case 5:
      return b.value == 0 ? a : Drawn{Ok(dims::Mod(a.dim, b.dim)), a.value - quotient() * b.value};
    default:
      return b.value == 0 ? a : Drawn{Ok(dims::FloorDiv(a.dim, b.dim)), quotient()};
  }
}

TEST(Dim, RandomExpressionsKeepTheirValuesAndReadBack) {
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    DimBindings numbers;
    for (const char* name : {"a", "b", "c"}) numbers[name] = static_cast<int64_t>(random() % 9);
    const Drawn x = Draw(random, numbers, 1 + round % 5);
    const Drawn y = Draw(random, numbers, 2);
    ASSERT_EQ(Ok(dims::Substitute(x.dim, numbers)), Dim(x.value)) << x.dim.ToString();
    ASSERT_EQ(D(x.dim.ToString()).ToString(), x.dim.ToString());
    ASSERT_EQ(D(x.dim.ToString()).Hash(), x.dim.Hash());
    ASSERT_NE(dims::Less(x.dim, y.dim), x.value < y.value ? Truth::kFalse : Truth::kTrue);
    ASSERT_NE(dims::Equal(x.dim, y.dim), x.value == y.value ? Truth::kFalse : Truth::kTrue);
  }
}

TEST(IndexMap, GivesShapesAndPositions) {
  const IndexMap map = Ok(IndexMap::Parse("lambda i, j: (i // 4, j, i % 4)"));
  EXPECT_EQ(Ok(IndexMap::Parse(map.ToString())), map);
  EXPECT_THAT(Ok(map.MapShape(std::vector<Dim>{9, D("n")})), ElementsAre(3, D("n"), 4));
  EXPECT_THAT(Ok(map.MapShape(std::vector<Dim>{D("4 * k"), 1})), ElementsAre(D("k"), 1, 4));
  const IndexMap swap = Ok(IndexMap::Parse("lambda i, j: [j, 1 - i]"));
  EXPECT_THAT(Ok(swap.MapPositions(std::vector<int64_t>{2, 2})), ElementsAre(1, 3, 0, 2));
  EXPECT_THAT(ErrorOf(swap.MapShape(std::vector<Dim>{3, 2})), HasSubstr("as low as -1"));
  EXPECT_THAT(ErrorOf(IndexMap::Parse("lambda i: (k,)")), HasSubstr("k is not one of"));
}

}  // namespace
}  // namespace opforge::testing
